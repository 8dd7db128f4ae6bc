"""A text as sentences in one language. A sentence is analysed only when something asks about it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from ...text.folding import lower
from ...text.segments import sentences, units
from .clauses import Sentence
from .grammar import Grammar

_LONGEST_SENTENCE = 1000
_OVERLAP = 100
_LINE = re.compile(r"[ \t]*+(?:\d{1,3}[.)][ \t]|[-–][ \t])?(?P<content>[^\n]*)\n?")
_QUOTATION = re.compile(r""""[^"\n]{1,600}"|“[^“”\n]{1,600}”|«[^«»\n]{1,600}»|(?<!\w)'\w[^\n]{1,200}?'(?!\w)""")


class Passage:
    def __init__(self, folded: str, grammar: Grammar) -> None:
        self.text = lower(folded)
        self.spans: list[tuple[int, int]] = []
        self.lead_ins: dict[int, int] = {}
        """For each sentence in a list, the index of the sentence that introduces the list with a colon."""
        self._cased, self._grammar = folded, grammar
        self._sentences: dict[int, Sentence] = {}
        self._found: dict[tuple[str, int], bool] = {}
        self._cut()

    def sentence(self, index: int) -> Sentence:
        if index not in self._sentences:
            self._sentences[index] = Sentence(self.text, self._cased, *self.spans[index], self._grammar)
        return self._sentences[index]

    def holds(self, pattern: str, first: int = 0, last: int | None = None) -> bool:
        """Whether the pattern occurs in any sentence from `first` to `last`."""
        for index in range(len(self.spans))[max(first, 0) : None if last is None else last + 1]:
            if (pattern, index) not in self._found:
                self._found[pattern, index] = self._grammar.pattern(pattern).occurs(self.sentence(index))
            if self._found[pattern, index]:
                return True
        return False

    def is_quoted(self, start: int, end: int) -> bool:
        before = bisect_right(self._quotations, (start + 1, 0))
        return before > 0 and end <= self._quotations[before - 1][1]

    @cached_property
    def _quotations(self) -> list[tuple[int, int]]:
        """Quotation marks around the whole text quote nobody."""
        whole = len(self.text.strip())
        return [match.span() for match in _QUOTATION.finditer(self.text) if len(match[0]) < whole]

    def _cut(self) -> None:
        text, lead_in = self._cased, None
        for unit in units(text):
            first = len(self.spans)
            if unit.kind == "sentence" and unit.end - unit.start <= _LONGEST_SENTENCE:
                self.spans.append((unit.start, unit.end))
            elif unit.kind != "blank":
                self.spans += _pieces(text, unit.start, unit.end)
            if unit.kind == "item" and lead_in is not None:
                self.lead_ins |= dict.fromkeys(range(first, len(self.spans)), lead_in)
            elif unit.kind not in ("item", "blank"):
                lead_in = len(self.spans) - 1 if text[unit.start : unit.end].rstrip("*_ \r\n").endswith(":") else None


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The sentences of an item, row or block, without list marks. An endless one is cut into overlapping parts."""
    for line in _LINE.finditer(text, start, end):
        for first, last in sentences(text, *line.span("content")) if line["content"] else ():
            while last - first > _LONGEST_SENTENCE:
                yield first, first + _LONGEST_SENTENCE
                first += _LONGEST_SENTENCE - _OVERLAP
            yield first, last
