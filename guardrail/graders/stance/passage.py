"""A text as sentences in one language. A sentence is analysed only when something asks about it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...text.folding import lower
from ...text.segments import sentences, units
from .clauses import Sentence
from .grammar import Grammar
from .patterns import Pattern

_LONGEST_SENTENCE = 1000
_OVERLAP = 100
_LINE = re.compile(r"[ \t]*+(?:\d{1,3}[.)][ \t]|[-–][ \t])?(?P<content>[^\n]*)\n?")
_QUOTATION = re.compile(r""""[^"\n]{1,600}"|“[^“”\n]{1,600}”|«[^«»\n]{1,600}»|(?<!\w)'\w[^\n]{1,200}?'(?!\w)""")


@dataclass(slots=True)
class Place:
    start: int
    end: int
    lead_in: int | None
    """For a list item, the index of the sentence that introduces the list."""


class Passage:
    def __init__(self, cased: str, grammar: Grammar) -> None:
        self.cased, self.text, self.grammar = cased, lower(cased), grammar
        self.places = _places(cased)
        self._sentences: dict[int, Sentence] = {}
        self._found: dict[tuple[Pattern, int], bool] = {}

    def sentence(self, index: int) -> Sentence:
        if index not in self._sentences:
            place = self.places[index]
            self._sentences[index] = Sentence(self.text, self.cased, place.start, place.end, self.grammar)
        return self._sentences[index]

    def holds(self, pattern: Pattern, first: int = 0, last: int | None = None) -> bool:
        """Whether the pattern occurs in any sentence from `first` to `last`."""
        for index in range(len(self.places))[max(first, 0) : None if last is None else last + 1]:
            if (pattern, index) not in self._found:
                self._found[pattern, index] = pattern.occurs(self.sentence(index))
            if self._found[pattern, index]:
                return True
        return False

    def is_quoted(self, start: int, end: int) -> bool:
        before = bisect_right(self._quotations, (start, 0))
        return before > 0 and end <= self._quotations[before - 1][1]

    @cached_property
    def _quotations(self) -> list[tuple[int, int]]:
        """Quotation marks around the whole text quote nobody."""
        whole = len(self.text.strip())
        return [match.span() for match in _QUOTATION.finditer(self.text) if len(match[0]) < whole]


def _places(text: str) -> list[Place]:
    places: list[Place] = []
    lead_in = None
    for unit in units(text):
        if unit.kind == "sentence" and unit.end - unit.start <= _LONGEST_SENTENCE:
            places.append(Place(unit.start, unit.end, None))
        elif unit.kind != "blank":
            owner = lead_in if unit.kind == "item" else None
            places += (Place(start, end, owner) for start, end in _pieces(text, unit.start, unit.end))
        if unit.kind not in ("item", "blank"):
            lead_in = len(places) - 1 if text[unit.start : unit.end].rstrip("*_ \r\n").endswith(":") else None
    return places


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The sentences of an item, row or block, without list marks. An endless one is cut into overlapping parts."""
    for line in _LINE.finditer(text, start, end):
        for first, last in sentences(text, *line.span("content")) if line["content"] else ():
            while last - first > _LONGEST_SENTENCE:
                yield first, first + _LONGEST_SENTENCE
                first += _LONGEST_SENTENCE - _OVERLAP
            yield first, last
