"""The time between two dates, and a date that is another moved by some time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import permutations

from .....figures import UNITS, Figure, Moment
from .....text.words import stems
from ...claims import Context
from .formula import ANY, COUNT, Formula, Operand

_DAY = 86_400
_MONTHS = {"month": 1, "year": 12}
_DAYS = frozenset(stems("day night"))
_MAX_DATES, _MAX_SPANS = 14, 10

Dated = tuple[Operand, datetime, Moment]


def elapsed(
    figure: Figure, operands: Sequence[Operand], today: datetime, cost: float, counts_nights: bool
) -> Iterator[Formula]:
    unit = figure.unit or UNITS["day"]
    if unit.dimension != "duration" or not unit.factor or figure.kind != "quantity":
        return
    cost += -1 if counts_nights else 0 if figure.unit else 1.5
    for (a, late, one), (b, early, other) in permutations(_dated(operands, today), 2):
        pair = cost + a.cost + b.cost - (a.group is not None and a.group == b.group)
        if one.hour is not None and other.hour is not None and unit.factor < _DAY:
            seconds = (late - early).total_seconds()
            if (seconds := seconds if one.day and other.day else seconds % _DAY) > 0:
                yield Formula(seconds / float(unit.factor), pair, "elapsed", "the time from {1} to {0}", (a, b))
        elif (
            (one.month or one.year) and (other.month or other.year) and (days := (late.date() - early.date()).days) > 0
        ):
            size = days * _DAY / float(unit.factor)
            readings = [(size, 0.0), (size + 1, 1.0)] if unit.name == "day" else [(size, 0.0), (size // 1, 0.5)]
            for value, doubt in readings if (one.day and other.day) or unit.factor > 28 * _DAY else ():
                yield Formula(value, pair + doubt, "elapsed", "the time from {1} to {0}", (a, b))


def stays(operands: Sequence[Operand], today: datetime) -> Iterator[Operand]:
    """The days between two dates that go together, by which a daily price is multiplied."""
    for (a, late, one), (b, early, other) in permutations(_dated(operands, today), 2):
        is_pair = (a.group is not None and a.group == b.group) or bool(
            a.claim and b.claim and a.claim.sentence == b.claim.sentence
        )
        if is_pair and one.day and other.day and 1 < (days := (late.date() - early.date()).days) <= 90:
            formula = Formula(days, 0, "elapsed", "the time from {1} to {0}", (a, b))
            yield Operand(days, "day", f"{days} days", min(a.cost, b.cost) + 0.5, formula=formula)


def moved(
    figure: Figure, operands: Sequence[Operand], today: datetime, cost: float, context: Context
) -> Iterator[Formula]:
    """Each result's value is how many days, or for a time how many minutes, it lies from the figure."""
    spans = [each for each in operands if each.kind in UNITS and UNITS[each.kind].dimension == "duration"][:_MAX_SPANS]
    spans += [each._replace(kind="day", cost=each.cost + 1) for each in operands if _counts_days(context, each)][:3]
    is_cued = not context.cues.isdisjoint(("later", "earlier"))
    # Most wrong dates lie a day from a right one, so a span that nobody states needs a word that calls for it.
    if is_cued or not context.cues.isdisjoint(("period", "modal", "until")):
        spans.append(Operand(1, "day", "1 day", 1.0 if is_cued else 2.5))
    if is_cued or not context.cues.isdisjoint(("period", "modal")):
        spans += [Operand(1, unit, f"1 {unit}", 2.5) for unit in ("week", *_MONTHS)]
    for a, start, held in _dated(operands, today):
        if figure.kind == "date" and start == today:
            first = _shifted(start.replace(day=1), Operand(1, "month", ""), 1)
            yield Formula(_gap(figure, first, today), cost + 2, "moved", "the first of the month after {}", (a,))
        for span in spans:
            is_time = float(UNITS[span.kind].factor or 0) < _DAY
            if (figure.kind == "time") != is_time or (held.hour if is_time else held.day) is None:
                continue
            for way, template in ((1, "{} + {}"), (-1, "{} − {}")):
                with suppress(OverflowError, ValueError):
                    gap = _gap(figure, _shifted(start, span, way), today)
                    yield Formula(gap, cost + a.cost + span.cost + (way < 0) / 2, "moved", template, (a, span))


def _counts_days(context: Context, operand: Operand) -> bool:
    """As "7 nights" does, and "3 pallets" does not."""
    if operand.kind not in (ANY, COUNT) or not operand.claim:
        return False
    noun = {word.stem for word in context.passage.words[operand.claim.last : operand.claim.last + 2]}
    return not _DAYS.isdisjoint(noun.union(operand.fact.name.words if operand.fact else ()))


def _shifted(start: datetime, span: Operand, way: int) -> datetime:
    if span.kind in _MONTHS:
        year, month = divmod(start.year * 12 + start.month - 1 + way * int(span.value * _MONTHS[span.kind]), 12)
        return start.replace(year=year, month=month + 1, day=1) + timedelta(start.day - 1)
    return start + timedelta(seconds=way * span.value * float(UNITS[span.kind].factor or 0))


def _gap(figure: Figure, result: datetime, today: datetime) -> float:
    if any(map(Moment(*result.timetuple()[:5]).within, figure.moments)):
        return 0
    stated = _as_datetime(figure.moments[0], result) or today
    seconds = abs((stated - result).total_seconds())
    return max(1.0, (seconds % _DAY) / 600 if figure.kind == "time" else seconds / _DAY)


def _dated(operands: Sequence[Operand], today: datetime) -> list[Dated]:
    found: dict[tuple[datetime, bool], Dated] = {}
    for operand in [each for each in operands if each.kind == "date"]:
        held = operand.fact.figure if operand.fact else None
        figure = operand.claim.figure if operand.claim and not (held and held.moments) else held
        moments = figure.moments if figure else (Moment(int(operand.fact.value)),) if operand.fact else ()
        if moments and len(found) < _MAX_DATES and (when := _as_datetime(moments[0], today)):
            found.setdefault((when, moments[0].day is None), (operand, when, moments[0]))
    found.setdefault(
        (today, False), (Operand(0, "date", "today", 1.5), today, Moment(today.year, today.month, today.day))
    )
    return list(found.values())


def _as_datetime(moment: Moment, today: datetime) -> datetime | None:
    moment = next(iter(moment.in_calendar("gregorian")), moment)
    day = (
        (moment.month or 1, moment.day or 1) if moment.year or moment.month else (today.month, moment.day or today.day)
    )
    try:
        return datetime(moment.year or today.year, *day, moment.hour or 0, moment.minute or 0)
    except ValueError:
        return None
