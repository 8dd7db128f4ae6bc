"""Check words such as "highest" and "cheapest" against the column that they speak of."""

from collections.abc import Iterator
from typing import NamedTuple

from ...evidence.cells import Cell
from ...evidence.names import name_of
from ...evidence.tree import Node
from ...evidence.words import listed, phrase
from . import report
from .answer import Answer, Claim
from .binding import Binder
from .mentions import Name
from .report import Fault

_MIN_SERIES = 12
"""A dated column of this length has peaks of its own, which need only top their neighbours."""
_NEIGHBOURS = 3
_MAX_CHECKED = 50
_REACH = 14
_MAX_QUESTION_CHARS = 2_000


class Superlative(NamedTuple):
    first: int
    last: int
    sign: int
    """1 for the highest, -1 for the lowest."""
    is_about_price: bool


def find(answer: Answer) -> list[Superlative]:
    words, found = answer.words, []
    openers = listed("highest", "lowest", "most", "least", "high", "low")
    for at in answer.positions(openers)[:_MAX_CHECKED]:
        word, following = words[at], words[at + 1] if at + 1 < len(words) else ""
        is_qualified = listed("runners_up").intersection(words[max(0, at - 3) : at]) or listed(
            "restrictors"
        ).intersection(words[at : at + 4])
        if is_qualified or at in answer.in_figure:
            continue
        if word in listed("highest", "lowest"):
            sign = 1 if word in listed("highest") else -1
            found.append(Superlative(at, at + 1, sign, word in listed("price_superlatives")))
        elif word in listed("high", "low"):
            if following in listed("partitives") and words[at - 1] in listed("articles"):
                found.append(Superlative(at, at + 1, 1 if word in listed("high") else -1, False))
        elif following in listed("dear", "cheap"):
            found.append(
                Superlative(at, at + 2, 1 if (word in listed("most")) == (following in listed("dear")) else -1, True)
            )
    return found


def faults(binder: Binder, superlatives: list[Superlative], cited: dict[Claim, Cell]) -> Iterator[Fault]:
    if superlatives and not listed("restrictors").isdisjoint(phrase(binder.question[:_MAX_QUESTION_CHARS])):
        superlatives = [each for each in superlatives if not each.is_about_price]  # the user has narrowed the field
    for superlative in superlatives:
        words = _clause(binder.answer, superlative, superlatives)
        names = binder.mentions.within(words)
        claim, cells = _subject(binder, superlative, words, names, cited)
        if cells and (winner := _winner(binder, superlative, cells, names, cited)):
            place = report.span(claim) if claim else binder.answer.span(superlative.first, superlative.last)
            yield report.not_extreme(place, cells[0], winner, superlative.sign)


def _clause(answer: Answer, superlative: Superlative, others: list[Superlative]) -> range:
    """The words around a superlative, up to the next conjunction or superlative on each side."""
    sentence, words = answer.sentence_at(superlative.first), answer.words
    stops = {other.first for other in others}

    def is_edge(at: int) -> bool:
        is_apposition = words[at] == "," and not listed("appositions").isdisjoint(words[at + 1 : at + 2])
        if is_apposition and superlative.is_about_price and at >= superlative.last:
            return False  # "the cheapest, at $173"
        return at in stops or ((words[at] in listed("separators") or words[at] in ",;") and at not in answer.in_figure)

    start, stop = superlative.first, superlative.last
    while start > max(sentence.first, superlative.first - _REACH) and not is_edge(start - 1):
        start -= 1
    while stop < min(sentence.last, superlative.last + 2 * _REACH) and not is_edge(stop):
        stop += 1
    return range(start, stop)


def _subject(
    binder: Binder, superlative: Superlative, words: range, names: list[Name], cited: dict[Claim, Cell]
) -> tuple[Claim | None, list[Cell]]:
    """The cells that are said to be the extreme: those of the figure given, or else of the record named."""
    answer = binder.answer
    claims = [claim for claim in answer.sentence_at(superlative.first).claims if claim.first in words]
    named = [
        field
        for word in answer.words[superlative.last : superlative.last + 3]
        for field in binder.fields.with_word(word)
    ]
    if stated := [claim for claim in claims if not claim.is_name]:
        claim = min(stated, key=lambda claim: (claim.first < superlative.first, abs(claim.first - superlative.first)))
        cell = cited.get(claim)
        if not cell or cell.in_prose or claim.in_range or (named and cell.field not in named):
            return None, []
        if superlative.is_about_price and claim.figure.kind != "money" and not cell.name.is_money:
            return None, []
        return claim, [match.cell for match in claim.matches if match.cell.field == cell.field]
    if not all(claim.is_name for claim in answer.sentence_at(superlative.first).claims) and superlative.is_about_price:
        return None, []
    for name in (name for name in names if name.is_proper):
        fields = {cell.field: None for record in list(name.records)[:1] for cell in binder.columns.amounts_of(record)}
        if superlative.is_about_price:
            wanted = [field for field in fields if name_of(field).is_money]
        else:
            wanted = [field for field in fields if field in named or (name.moment and len(fields) == 1)]
        if (
            len(wanted) == 1
            and sum(other.is_proper and len(other.records) <= len(name.records) for other in names) == 1
        ):
            dated = [claim for claim in claims if claim.figure.moments[:1] == (name.moment,)]
            return next(iter(dated), None), binder.columns.named(wanted[0], name)
    return None, []


def _winner(
    binder: Binder, superlative: Superlative, cells: list[Cell], names: list[Name], cited: dict[Claim, Cell]
) -> Cell | None:
    """A cell that beats the subject in every set of rows that the answer can have meant."""
    sign = superlative.sign
    cell = max(cells, key=lambda cell: sign * cell.value)
    rows = binder.columns.beside(cell)
    is_limit = binder.answer.words[superlative.first] in listed("limits")
    if len(rows) < 2 or (is_limit and not _is_series(rows)):
        return None
    winners = [
        max(some, key=lambda row: sign * row.value) for some in _readings(binder, superlative, cell, cells, rows, cited)
    ]
    return None if any(sign * winner.value <= sign * cell.value for winner in winners) else winners[0]


def _readings(
    binder: Binder, superlative: Superlative, cell: Cell, cells: list[Cell], rows: list[Cell], cited: dict[Claim, Cell]
) -> Iterator[list[Cell]]:
    """The whole list, and the parts of it that the answer may be speaking of."""
    answer = binder.answer
    yield rows
    own = {each.node for each in cells}
    sentence = answer.sentence_at(superlative.first)
    kept = rows = [row for row in rows if _flags(cell.node) <= _flags(row.node)]
    for name in binder.mentions.within(range(sentence.first, sentence.last)):
        is_period = name.moment is not None and name.moment.month is not None and len(rows) >= _MIN_SERIES
        if name.covers(cell) and not is_period and any(name.covers(row) and row.node not in own for row in kept):
            kept = [row for row in kept if name.covers(row)]
    yield kept
    if _is_series(rows):
        is_one_of_several = not listed("articles").isdisjoint(
            answer.words[max(0, superlative.first - 2) : superlative.first]
        )
        if is_one_of_several or answer.written[superlative.first].lower() not in answer.words[superlative.first]:
            places = [at for at, row in enumerate(rows) if row.node in own]
            yield from (
                rows[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1] for at in places if rows[at].value == cell.value
            )
    else:
        quoted = {other.node for other in cited.values() if other.field == cell.field}
        if len(listed_rows := [row for row in rows if row.node in quoted]) > 1:
            yield listed_rows


def _flags(node: Node) -> set[object]:
    """A record's true fields, such as `available`: the cheapest is usually the cheapest that can be had."""
    return {key for key, value in node.record.entries() if value is True}


def _is_series(rows: list[Cell]) -> bool:
    cell = rows[0]
    record = cell.lineage[0]
    return len(rows) >= _MIN_SERIES and any(
        other.figure.moments if other.figure else other.is_year
        for key, _ in record.entries()
        for other in cell.document.cells_at(record, key)
    )
