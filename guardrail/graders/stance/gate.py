"""Pick, from a sentence's words alone, the few patterns that could match it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from .patterns import Need
from .words import BREAKS, JOINED, TOKEN, Morphology

Item = TypeVar("Item")

_SLOTS = 4
_SAME_DIGIT = str.maketrans("123456789", "000000000")
"""So that the cache holds the shapes of numbers, which are few."""


class _Entry(NamedTuple):
    """What the gate knows of one word, with the punctuation that touches it."""

    anywhere: int
    """The needs that it meets."""
    leading: int
    """The needs that it meets at the start of a clause."""
    opens: bool
    """Whether a clause can start after it."""
    fills: bool
    """Whether, at the start of a clause, it leaves the clause still to begin."""


class Gate(Generic[Item]):
    """Holds a bit for each need of each item. A word sets the bits that it meets, and an item needs all of its own.

    It may let through an item that cannot match, but never holds back one that can.
    """

    def __init__(
        self,
        items: Sequence[tuple[Item, Sequence[Need]]],
        morphology: Morphology,
        openers: frozenset[str],
        fillers: frozenset[str],
    ) -> None:
        self.items = [item for item, _ in items]
        self._morphology, self._openers, self._fillers = morphology, openers.union(BREAKS), fillers
        self._spare = 0
        by_need: defaultdict[Need, int] = defaultdict(int)
        for index, (_, needs) in enumerate(items):
            for slot in range(_SLOTS):
                bit = 1 << (slot * len(items) + index)
                if slot < len(needs):
                    by_need[needs[slot]] |= bit
                else:
                    self._spare |= bit
        self._anywhere: dict[str, int] = {}
        self._leading: dict[str, int] = {}
        for need, bits in by_need.items():
            by_form = self._leading if need.leading else self._anywhere
            for form in need.forms:
                by_form[form] = by_form.get(form, 0) | bits
        self._cached_entry = lru_cache(maxsize=8192)(self._entry)

    def candidates(self, text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, Item]]:
        """The items that could match a folded, lower-case text, each after the index of its sentence."""
        text, count, found = text.translate(_SAME_DIGIT), len(self.items), []
        for index, (start, end) in enumerate(spans):
            met, at_start = self._spare, True
            for anywhere, leading, opens, fills in map(self._cached_entry, text[start:end].split()):
                met |= leading if at_start else anywhere
                at_start = opens or (at_start and fills)
            passed = met
            for slot in range(1, _SLOTS):
                passed &= met >> slot * count
            while passed:
                found.append((index, self.items[passed.bit_length() - 1]))
                passed ^= 1 << passed.bit_length() - 1
        return found

    def _entry(self, word: str) -> _Entry:
        tokens = [self._morphology.forms(token) for token in TOKEN.findall("—" if word in ("-", "--") else word)]
        forms = {form for token in tokens for form in token}
        anywhere = leading = 0
        for form in forms:
            anywhere |= self._anywhere.get(form, 0)
            leading |= self._leading.get(form, 0)
        # A clause can start inside what the spaces mark as one word: after a dash, or a joined "and".
        starts_inside = JOINED in forms or not all(map(self._openers.isdisjoint, tokens[:-1]))
        fills = not tokens or not self._fillers.isdisjoint(tokens[-1])
        opens = bool(tokens) and (not self._openers.isdisjoint(tokens[-1]) or (starts_inside and fills))
        return _Entry(anywhere | leading if starts_inside else anywhere, anywhere | leading, opens, fills)
