"""Times of day, on either clock, and ISO 8601 durations."""

import re
from decimal import Decimal

from ..amounts.compounds import added
from ..figure import ONE, Figure
from ..lexicon.terms import Term
from ..measures import UNITS
from ..moments import Moment
from ..scan import Neighbour, Scan
from ..zones import offset_at, zone_after

_CLOCK = re.compile(r"([0-9]{1,2}+):([0-5][0-9]|0)(?::([0-5][0-9])(?:[.,][0-9]{1,9}+)?)?(?![0-9]|:[0-9])")
_AFTER_AN_ISO_DATE = re.compile(r"(?<=[0-9]{4}-[0-9]{2}-[0-9]{2} )")
_DOTTED = re.compile(r"([0-9]{1,2}+)\.([0-5][0-9])(?![0-9])")
_HOUR_LETTER = re.compile(r"([0-9]{1,2}+) ?h(?:eures?)?(?: ?([0-5][0-9])(?![0-9]))?(?![^\W\d]| ?m(?:in|n)?\b)")
_MINUTES = re.compile(r" ?([0-5]?[0-9])(?![0-9:])")
_PART = r"(?:([0-9]{1,9}+(?:\.[0-9]{1,9}+)?)%s)?"
_DURATION = re.compile(
    "P" + "".join(_PART % mark for mark in "YMWD") + "(?:T" + "".join(_PART % mark for mark in "HMS") + r")?(?!\w)"
)
_DURATION_UNITS = ("year", "month", "week", "day", "h", "min", "s")
_HALVES = frozenset(("am", "pm", "night"))
_MINUTES_AFTER = {"and_a_half": 30, "and_a_third": 20, "and_a_quarter": 15, "less_a_quarter": -15}
_MINUTES_BEFORE = {"half_past": 30, "quarter_past": 15, "quarter_to": -15}
_ANNOUNCERS = frozenset(("clock", *_MINUTES_BEFORE))
CUES = _HALVES | _ANNOUNCERS | {"oclock"}
"""The roles of the words beside which a bare number is an hour."""


def read_clock(scan: Scan, start: int) -> Figure | None:
    """A time whose minutes are in digits."""
    if found := _CLOCK.match(scan.lower, start):
        end = found.end()
        is_stamp = found[3] or scan.char(start - 1) == "t"
        is_offset = is_stamp or scan.char(end) == "z" or scan.char(end) == "+"  # a minus may make a range
        zone, end = (is_offset and offset_at(scan.lower, end)) or ("", end)
        if int(found[1]) > 24 and len(found[2]) == 2 and not found[3]:  # 52:05, on a stopwatch
            parts = zip((1, 2), ("min", "s"), strict=True)
            return added(
                [Figure("quantity", *found.span(at), Decimal(found[at]), unit=UNITS[name]) for at, name in parts]
            )
        is_by_a_program = len(found[1]) == 2 and (is_stamp or _AFTER_AN_ISO_DATE.match(scan.lower, start))
        is_24_hour = bool(found[1][0] == "0" or scan.char(start - 1) == "t" or is_by_a_program)
        second = int(found[3]) if found[3] else None
        figure = _timed(scan, start, end, int(found[1]), int(found[2]), second, is_24_hour or bool(zone))
        if figure and zone:
            figure.zone = zone
        return figure
    if "hour_letter" in scan.lexicon.habits and (found := _HOUR_LETTER.match(scan.lower, start)):
        is_late = found[2] and (int(found[1]) > 12 or found[1][0] == "0")
        if is_late or (scan.language and scan.before(start)[0].roles & {"at"}):
            return _timed(scan, start, found.end(), int(found[1]), int(found[2] or 0), None, True)
    return None


def read_hour(scan: Scan, number: Figure, before: Neighbour, after: Neighbour, last: Figure | None) -> Figure | None:
    """A number that the words beside it make a time: "8 pm", "half past six", "14.30 Uhr"."""
    start, end = number.start, number.end
    is_announced = before[0].roles & _ANNOUNCERS or _ends_a_span(scan, number, before, after[0], last)
    is_hour = number.value < 25 and not (number.spelled and number.value < 1)
    if not is_hour or not (is_announced or _names_an_hour(after[0])):
        return None
    if number.step != ONE and scan.char(end - 1).isdigit():
        dotted = _DOTTED.fullmatch(scan.lower, start, end)
        return dotted and _timed(scan, start, end, int(dotted[1]), int(dotted[2]))
    minutes = round(number.value * 60)
    for role in before[0].roles & _MINUTES_BEFORE.keys():
        start, minutes = before[1], minutes + _MINUTES_BEFORE[role]
    for role in after[0].roles & _MINUTES_AFTER.keys():
        end, minutes = after[1], minutes + _MINUTES_AFTER[role]
    if "and" in after[0].roles and (added_minutes := _MINUTES.match(scan.lower, after[1])):
        term, term_end = scan.after(added_minutes.end())
        if term.unit is UNITS["min"]:
            end, minutes = term_end, minutes + int(added_minutes[1])
    figure = _timed(scan, start, end, *divmod(minutes, 60))
    if figure:
        figure.spelled = number.spelled
    return figure


def _ends_a_span(scan: Scan, number: Figure, before: Neighbour, following: Term, last: Figure | None) -> bool:
    """As the 5 of "9 am to 5" does."""
    if not last or last.kind != "time" or following.unit or following.currencies or following.month:
        return False
    if scan.lower[last.end : number.start] in ("-", "–"):
        return True
    is_last_word = following.roles & _HALVES or not scan.char(number.end + 1).isalpha() or not scan.text.isascii()
    return "to" in before[0].roles and before[1] - last.end < 2 and bool(is_last_word)


def _names_an_hour(term: Term) -> bool:
    return bool(term.roles & (_HALVES | {"oclock"})) and "after_time" not in term.roles


def read_named_time(scan: Scan, start: int) -> Figure | None:
    """Noon or midnight, which is a claim only as a time of something."""
    term, end = scan.after(start)
    if not term.roles & {"noon", "midnight"}:
        return None
    moment = Moment(hour=12 if "noon" in term.roles else 0, minute=0)
    zone, end = zone_after(scan.text, end)
    is_claim = bool(zone) or "at" in scan.before(start)[0].roles
    return Figure("time", start, end, moments=(moment,), spelled=True, claim=is_claim, zone=zone)


def read_iso_duration(scan: Scan, start: int) -> Figure | None:
    """Such as `PT2H45M`, as a count of its smallest unit."""
    found = _DURATION.match(scan.text, start)
    if not found or not found.lastindex:
        return None
    parts = [
        Figure("quantity", *found.span(group), Decimal(found[group]), unit=UNITS[name])
        for group, name in enumerate(_DURATION_UNITS, 1)
        if found[group]
    ]
    total = added(parts)
    total.start, total.end = found.span()
    return total


def _timed(
    scan: Scan, start: int, end: int, hour: int, minute: int, second: int | None = None, is_24_hour: bool = False
) -> Figure | None:
    if not 0 <= hour <= 24:
        return None
    term, term_end = scan.after(end)
    if "oclock" in term.roles:
        end = term_end
        term, term_end = scan.after(end)
    hours = (hour % 24,) if is_24_hour or not 1 <= hour <= 12 else (hour, (hour + 12) % 24)
    if term.roles & (_HALVES | {"noon", "midnight"}):
        end = term_end
        is_late = "pm" in term.roles or "noon" in term.roles or ("night" in term.roles and 5 < hour < 12)
        hours = (hour % 12 + 12 * is_late,) if 1 <= hour <= 12 else hours
    moments = tuple(Moment(None, None, None, each, minute, second) for each in hours)
    zone, end = zone_after(scan.text, end)
    return Figure("time", start, end, moments=moments, zone=zone)
