"""Pick, from a sentence's words alone, the few patterns that could match it."""

import string
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import Generic, TypeVar

from .patterns import Need
from .words import TOKEN, Morphology, each

Item = TypeVar("Item")

_SLOTS = 4
_NOT_LETTERS = str.maketrans(dict.fromkeys(string.digits + string.punctuation.replace("'", ""), " "))


class Gate(Generic[Item]):
    """Holds a bit for each need of each item. A word sets the bits that it meets, and an item needs all of its own."""

    def __init__(self, items: Sequence[tuple[Item, Sequence[Need]]], morphology: Morphology) -> None:
        self._items = [item for item, _ in items]
        self._morphology = morphology
        self._spare = 0
        by_need: defaultdict[Need, int] = defaultdict(int)
        for index, (_, needs) in enumerate(items):
            for slot in range(_SLOTS):
                bit = 1 << (slot * len(items) + index)
                if slot < len(needs):
                    by_need[needs[slot]] |= bit
                else:
                    self._spare |= bit
        self._by_form: dict[str, int] = {}
        for need, bits in by_need.items():
            for form in need:
                self._by_form[form] = self._by_form.get(form, 0) | bits
        self._bits = lru_cache(maxsize=4096)(self._bits_of)

    def candidates(self, sentence: str) -> list[Item]:
        met = reduce(or_, map(self._bits, sentence.translate(_NOT_LETTERS).split()), self._spare)
        passed = met
        for slot in range(1, _SLOTS):
            passed &= met >> slot * len(self._items)
        return [self._items[bit.bit_length() - 1] for bit in each(passed)]

    def _bits_of(self, word: str) -> int:
        forms = [form for token in TOKEN.findall(word) for form in self._morphology.forms(token)]
        return reduce(or_, [self._by_form.get(form, 0) for form in forms], 0)
