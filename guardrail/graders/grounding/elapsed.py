"""Arithmetic on dates and times: the time between two of them, and a date moved by a stated time."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import combinations

from ...evidence.cells import YEARS, Cell, Document
from ...evidence.words import Tokens, listed
from ...figures import Figure, Moment, find_figures
from .answer import Answer, Claim
from .binding import Binding
from .formulas import Formula, Term

_DAY = 86_400
_LONGEST_MONTH = 31 * _DAY
_LEAP_YEAR = 2000
_MAX_MOMENTS = 6
_MAX_REQUESTS = 12
_MAX_REQUEST_CHARS = 2_000
_MAX_DATES_IN_MONTH = 8
"""With more dates than this in the month, some date plus some offset gives any day."""


def in_answer(binding: Binding) -> Iterator[Formula]:
    """The time between each two dates, or times of day, that the answer gives near a claim."""
    answer, claim = binding.binder.answer, binding.claim
    if unit := _unit_of(binding):
        sentences = answer.sentences[max(0, claim.sentence.position - _MAX_MOMENTS) : claim.sentence.position + 2]
        near = (other for sentence in sentences for other in sentence.claims if other.is_name and other.matches)
        yield from _between([other.matches[0].cell for other in near][-_MAX_MOMENTS:], unit)


def in_evidence(binding: Binding) -> Iterator[Formula]:
    """The same for the evidence, if it has only a few."""
    documents = binding.binder.documents
    if (unit := _unit_of(binding)) and sum(document.index.moment_count for document in documents) <= _MAX_MOMENTS:
        cells = [cell for document in documents for cell in document.cells(document.index.moments(Moment()))]
        years = (
            cell for document in documents for cell in document.numbers(document.index.between(*YEARS)[:_MAX_MOMENTS])
        )
        yield from _between([*cells, *(cell for cell in years if cell.is_year and not cell.figure)], unit)


def _unit_of(binding: Binding) -> Decimal | None:
    """The seconds in a claim's unit, if it is a length of time."""
    unit = binding.claim.figure.unit
    if unit:
        return unit.factor if unit.dimension == "duration" else None
    return Decimal(_DAY) if listed("nights").intersection(binding.binder.answer.after(binding.claim, 1)) else None


def _between(cells: list[Cell], unit: Decimal) -> Iterator[Formula]:
    dated = [(cell, moment) for cell in cells if (moment := _moment_of(cell))]
    for (one, start), (other, end) in combinations(dated, 2):
        terms = [Term(Decimal(0), cell.shown, "number", cell) for cell in (other, one)]
        first, last = _seconds(start), _seconds(end)
        if unit > _LONGEST_MONTH and start.year and end.year:
            yield Formula(Decimal(abs(end.year - start.year)), "{} - {}", terms)
        elif first is not None and last is not None and (start.hour is None) == (end.hour is None):
            yield Formula((abs(last - first) if start.hour is None else (last - first) % _DAY) / unit, "{} - {}", terms)


def _moment_of(cell: Cell) -> Moment | None:
    if cell.figure:
        return next(iter(cell.figure.moments), None)
    return Moment(int(cell.value)) if cell.is_year else None


def moved_date(answer: Answer, claim: Claim, documents: list[Document]) -> Formula | None:
    """A source's date, moved as the user asked or as the sentence says: "by two days", "tomorrow"."""
    moment = claim.figure.moments[0]
    if (seconds := _seconds(moment)) is None or moment.calendar != "gregorian":
        return None
    requests = [document.source.text for document in documents if document.source.role == "user"][:_MAX_REQUESTS]
    unit = answer.units[claim.sentence.unit]
    texts = [answer.text[unit.start : unit.end], *requests]
    for days in dict.fromkeys(days for text in texts for days in _offsets(text[:_MAX_REQUEST_CHARS])):
        if not 0 < (ordinal := seconds // _DAY - days) <= date.max.toordinal():
            continue
        day = date.fromordinal(ordinal)
        base = Moment(day.year if moment.year else None, day.month, day.day)
        for document in documents:
            month = {spot.text[:10] for spot in document.index.moments(base._replace(day=None))}
            cell = next(iter(document.cells(document.index.moments(base)[:1])), None)
            if cell and len(month) <= _MAX_DATES_IN_MONTH:
                moved = f"{'+' if days > 0 else '-'} {abs(days)} {'day' if abs(days) == 1 else 'days'}"
                return Formula(Decimal(0), "{} " + moved, [Term(Decimal(0), cell.shown, "number", cell)])
    return None


def _offsets(text: str) -> list[int]:
    words = set(Tokens(text).words)
    days = [count for figure in find_figures(text) if (count := _whole_days(figure))]
    if words & listed("next_day"):
        days.append(1)
    return [*days, *(-count for count in days or [1])] if words & listed("earlier") else days


def _whole_days(figure: Figure) -> int:
    unit = figure.unit
    return int(figure.value * unit.factor / _DAY) if unit and unit.factor and unit.name in ("day", "week") else 0


def _seconds(moment: Moment) -> int | None:
    if moment.hour is not None:
        return (moment.hour * 60 + (moment.minute or 0)) * 60
    try:
        return date(moment.year or _LEAP_YEAR, moment.month or 0, moment.day or 0).toordinal() * _DAY
    except ValueError:
        return None
