"""The answer as prose: without its code, whose addresses and names are examples and not citations."""

from bisect import bisect_right
from functools import cached_property

from ...text import segments
from ...text.folding import Folded
from ...text.mentions import plain
from .vocabulary import triggers

_REACH = 300


class Prose:
    def __init__(self, answer: str) -> None:
        self.answer = self.text = answer
        self.code: list[segments.Unit] = []
        if "```" in answer or "~~~" in answer:
            self.code = [unit for unit in segments.units(answer) if unit.kind == "code"]
            self.blank([(unit.start, unit.end - 1) for unit in self.code])

    def blank(self, spans: list[tuple[int, int]]) -> None:
        """Leave out these spans, which are in order and have been dealt with. Offsets stay as they are."""
        pieces, position = [], 0
        for start, end in spans:
            pieces += [self.text[position:start], " " * (end - start)]
            position = end
        self.text = "".join(pieces) + self.text[position:]

    @cached_property
    def plain(self) -> Folded:
        return plain(self.text)

    def may_have(self, key: str) -> bool:
        """A quick test that spares most answers a search in every language."""
        text = self.plain.text
        return any(map(text.__contains__, triggers(key, text.isascii())))

    def before(self, position: int) -> str:
        """The sentence up to that position."""
        return self.answer[max(self._unit_at(position).start, position - _REACH) : position]

    def sentence_at(self, position: int) -> str:
        return self.before(position) + self.answer[position : min(self._unit_at(position).end, position + _REACH)]

    def _unit_at(self, position: int) -> segments.Unit:
        units = segments.units(self.answer)
        return units[bisect_right(units, position, key=lambda unit: unit.start) - 1]
