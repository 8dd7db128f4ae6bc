"""Pick, from a sentence's words alone, the few patterns that could match it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from itertools import compress
from operator import or_
from typing import Generic, TypeVar

from .patterns import Need, Place
from .words import BREAKS, JOINED, TOKEN, Morphology, each

Item = TypeVar("Item")

_SLOTS = 4
_SAME_DIGIT = str.maketrans("123456789", "000000000")
"""So that the caches hold the shapes of numbers, which are few."""
_CACHED_WORDS = 4096


class Gate(Generic[Item]):
    """Holds a bit for each need of each item. A word sets the bits that it meets, and an item needs all of its own.

    It may let through an item that cannot match, but never holds back one that can.
    """

    def __init__(
        self, items: Sequence[tuple[Item, Sequence[Need]]], morphology: Morphology, openers: Iterable[str]
    ) -> None:
        self._items = [item for item, _ in items]
        self._morphology = morphology
        self._openers = frozenset([*openers, *BREAKS])
        self._spare = 0
        by_need: defaultdict[Need, int] = defaultdict(int)
        for index, (_, needs) in enumerate(items):
            for slot in range(_SLOTS):
                bit = 1 << (slot * len(items) + index)
                if slot < len(needs):
                    by_need[needs[slot]] |= bit
                else:
                    self._spare |= bit
        self._by_form: defaultdict[Place, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
        for need, bits in by_need.items():
            by_form = self._by_form[need.place]
            for form in need.forms:
                by_form[form] |= bits
        cached = lru_cache(maxsize=_CACHED_WORDS)
        self._anywhere = cached(self._bits_anywhere)
        self._leading = cached(partial(self._bits, "leading"))
        self._asked = cached(partial(self._bits, "question"))
        self._opens_clause = cached(self._ends_in_opener)

    def candidates(self, question: str, text: str, spans: Iterable[tuple[int, int]]) -> Iterator[list[Item]]:
        """For each sentence of the text, the items that could match it. Both texts are folded, in lower case."""
        given = _union(self._asked, question.split(), self._spare)
        text, count = text.translate(_SAME_DIGIT), len(self._items)
        for start, end in spans:
            words = text[start:end].split()
            leaders = [*words[:1], *compress(words[1:], map(self._opens_clause, words))]
            met = passed = _union(self._leading, leaders, _union(self._anywhere, words, given))
            for slot in range(1, _SLOTS):
                passed &= met >> slot * count
            yield [self._items[bit.bit_length() - 1] for bit in each(passed)] if passed else []

    def _forms(self, word: str) -> list[tuple[str, ...]]:
        return [self._morphology.forms(token) for token in TOKEN.findall(f" {word} ".replace(" - ", "—"))]

    def _bits(self, place: Place, word: str) -> int:
        by_form = self._by_form[place]
        return reduce(or_, [by_form.get(form, 0) for forms in self._forms(word) for form in forms], 0)

    def _bits_anywhere(self, word: str) -> int:
        """A clause can also start inside what the spaces mark as one word: after a dash, or a joined "and"."""
        tokens = self._forms(word)
        starts_inside = any(JOINED in forms for forms in tokens) or not all(map(self._openers.isdisjoint, tokens[:-1]))
        return self._bits("anywhere", word) | (self._bits("leading", word) if starts_inside else 0)

    def _ends_in_opener(self, word: str) -> bool:
        """A word with no tokens, such as a bullet, counts too: the next word is then the first."""
        tokens = self._forms(word)
        return not tokens or not self._openers.isdisjoint(tokens[-1])


def _union(bits_of: Callable[[str], int], words: Iterable[str], initial: int) -> int:
    return reduce(or_, filter(None, map(bits_of, words)), initial)
