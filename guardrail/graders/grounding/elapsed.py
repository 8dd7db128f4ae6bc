"""Arithmetic on dates and times: the time between two of them, and a date moved by a stated time."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import combinations

from ...evidence.cells import Document
from ...evidence.words import Tokens, listed
from ...figures import Figure, Moment, find_figures
from .answer import Answer, Claim
from .formulas import Formula, Term

_DAY = 86_400
_LEAP_YEAR = 2000
_MAX_MOMENTS = 6
_MAX_REQUESTS = 12
_MAX_REQUEST_CHARS = 2_000
_MAX_DATES_IN_MONTH = 8
"""With more dates than this in the month, some date plus some offset gives any day."""


def durations(answer: Answer, claim: Claim) -> Iterator[Formula]:
    """The time between each two dates, or times of day, that the answer gives near a claim."""
    unit = claim.figure.unit
    if not unit or not unit.factor or unit.dimension != "duration":
        return
    moments = [other for other in answer.claims if other.figure.kind in ("date", "time") and other.matches]
    nearest = sorted(moments, key=lambda other: abs(other.first - claim.first))[:_MAX_MOMENTS]
    for one, other in combinations(sorted(nearest, key=lambda other: other.first), 2):
        start, end = _seconds(one.figure.moments[0]), _seconds(other.figure.moments[0])
        if one.figure.kind == other.figure.kind and start is not None and end is not None:
            elapsed = (end - start) % _DAY if one.figure.kind == "time" else abs(end - start)
            terms = [Term(Decimal(0), each.text, "number", each.matches[0].cell) for each in (other, one)]
            yield Formula(elapsed / unit.factor, "{} - {}", terms)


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
