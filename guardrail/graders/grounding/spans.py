"""Check what "from A to B" says beyond its two figures: the way that a value moved, or how far a series runs."""

from collections.abc import Iterator
from itertools import pairwise

from ...evidence.cells import Cell
from ...evidence.words import listed
from . import report, signs
from .answer import Answer, Claim
from .binding import Binder
from .report import Fault

_MIN_SERIES = 12
_REACH = 3


def faults(binder: Binder, cited: dict[Claim, Cell]) -> Iterator[Fault]:
    answer = binder.answer
    for sentence in dict.fromkeys(map(answer.sentence_at, answer.positions(listed("from")))):
        for start, end in pairwise(sentence.claims):
            if start in cited and end in cited and _is_span(answer, start, end):
                if start.is_name:
                    yield from _beyond_series(binder, (start, end), cited)
                else:
                    yield from _against_direction(answer, start, end, cited[end])
                    yield from _short_of_extremes(binder, (start, end), cited)


def _is_span(answer: Answer, start: Claim, end: Claim) -> bool:
    opens = listed("from").intersection(answer.words[max(0, start.first - 1) : start.first + 1])
    joins = start.first == end.first or (end.first - start.last <= 2 and answer.words[end.first - 1] in listed("to"))
    is_list = not listed("separators").isdisjoint(answer.words[start.first : end.last])
    return bool(opens) and joins and not is_list and start.is_name == end.is_name


def _against_direction(answer: Answer, start: Claim, end: Claim, cell: Cell) -> Iterator[Fault]:
    """Such as "rose from 500 to 400"."""
    said = signs.plain_direction(answer.before(start, _REACH))
    if (
        said
        and said * (end.figure.value - start.figure.value) < 0
        and start.figure.value >= 0
        and end.figure.value >= 0
    ):
        yield report.wrong_way(end, cell, said)


def _short_of_extremes(binder: Binder, ends: tuple[Claim, Claim], cited: dict[Claim, Cell]) -> Iterator[Fault]:
    """A series that "ranges from A to B" over no stated period has A and B as its extremes."""
    start, end = ends
    if listed("ranges").isdisjoint(binder.answer.before(start, _REACH)) or any(
        claim.is_name for claim in start.sentence.claims
    ):
        return
    if cited[start].field == cited[end].field and len(rows := binder.columns.beside(cited[start])) >= _MIN_SERIES:
        if binder.mentions.within(range(start.sentence.first, start.sentence.last)):
            return
        for claim, sign in zip(sorted(ends, key=lambda claim: claim.figure.value), (-1, 1), strict=True):
            winner = max(rows, key=lambda row: sign * row.value)
            if all(match.cell.value != winner.value for match in claim.matches):
                yield report.not_extreme(report.span(claim), cited[claim], winner, sign)


def _beyond_series(binder: Binder, ends: tuple[Claim, Claim], cited: dict[Claim, Cell]) -> Iterator[Fault]:
    """A sentence that only says what the data covers names its first and last dates."""
    sentence, words = ends[0].sentence, binder.answer.words
    lead, whole = words[sentence.first : ends[0].first], words[sentence.first : sentence.last]
    if listed("data_sets").isdisjoint(lead) or not listed("rises", "falls", "steady").isdisjoint(whole):
        return
    if any(
        not claim.is_name and claim in cited and cited[claim].node.parent is cited[ends[0]].node.parent
        for claim in sentence.claims
    ):
        return
    rows = binder.columns.beside(cited[ends[0]])
    if len(rows) >= _MIN_SERIES and all(claim.figure.moments for claim in ends):
        for claim, edge in zip(ends, (min(rows, key=_when), max(rows, key=_when)), strict=True):
            if all(match.cell.node is not edge.node for match in claim.matches):
                yield report.not_the_edge(claim, edge)


def _when(cell: Cell) -> list[int]:
    moments = cell.figure.moments if cell.figure else ()
    return [part or 0 for part in moments[0][:3]] if moments else [int(cell.value), 0, 0]
