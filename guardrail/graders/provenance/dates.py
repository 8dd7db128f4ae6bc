"""As-of dates: what a tool's value means, and whether the one that an answer gives has a source."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from ...conversation import Conversation
from ...evidence.decoding import decode
from ...figures import Figure, Moment, find_figures
from ..results import Memory, walk
from .faults import Fault
from .prose import Prose
from .vocabulary import pattern

_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_BEFORE_DATE = re.compile(r"[\s:*_,]*+(?:[^\W\d]{2,9},? ){0,3}")
_DATE_CHARS = 60


def days_of(value: str) -> tuple[date, date] | None:
    """The first and last day that an as-of value can mean, or None if it is no date."""
    if _ISO_DAY.match(value) and "1800" < value[:4] < "2200" and value.isascii():
        try:
            day = date.fromisoformat(value[:10])
        except ValueError:
            return None
        return day, day
    periods = [period for moment in _moments_in(value) if (period := _period(moment))]
    return (min(first for first, _ in periods), max(last for _, last in periods)) if periods else None


def _moments_in(text: str) -> Iterator[Moment]:
    if unix := _UNIX_TIME.fullmatch(text):
        yield Moment(*datetime.fromtimestamp(int(unix[1]), UTC).timetuple()[:3])
    elif len(text) == 8 and text.isdecimal():
        yield Moment(int(text[:4]), int(text[4:6]), int(text[6:]))
    else:
        for figure in find_figures(text):
            yield from (moment for part in figure.ends or (figure,) for moment in part.moments)


def _period(moment: Moment) -> tuple[date, date] | None:
    if moment.year is None:
        return None
    first_month = moment.month or (3 * moment.quarter - 2 if moment.quarter else 1)
    last_month = moment.month or (3 * moment.quarter if moment.quarter else 12)
    try:
        first = _gregorian(moment.calendar, moment.year, first_month, moment.day or 1)
        following = _gregorian(moment.calendar, moment.year + last_month // 12, last_month % 12 + 1, 1)
    except (ValueError, OverflowError):
        return None
    return first, first if moment.day else following - timedelta(days=1)


def _gregorian(calendar: str, year: int, month: int, day: int) -> date:
    if calendar == "hijri":
        from hijridate import Hijri

        return Hijri(year, month, day).to_gregorian()
    if calendar == "jalali":
        import jdatetime

        converted: date = jdatetime.date(year, month, day).togregorian()
        return converted
    return date(year, month, day)


def check_dates(prose: Prose, conversation: Conversation) -> Iterator[Fault]:
    if not prose.may_have("as_of_triggers"):
        return
    cited = {at for citation in conversation.citations or () for at in range(citation.start, citation.end)}
    for lead in pattern("as_of_leads").finditer(prose.plain.text):
        offset = prose.plain.span(*lead.span())[1]
        if figure := _opening_date(prose.text[offset : offset + _DATE_CHARS]):
            span = (offset + figure.start, offset + figure.end)
            if cited.isdisjoint(range(*span)) and not _is_held(figure, conversation):
                advice = "Give the date that the result gives, or none."
                yield Fault("unknown_date", "No source has this as-of date.", span, help=advice, is_absence=True)


def _opening_date(text: str) -> Figure | None:
    figure = next(iter(find_figures(text)), None)
    is_date = figure is not None and figure.kind != "time" and bool(figure.moments)
    return figure if figure and is_date and _BEFORE_DATE.fullmatch(text, 0, figure.start) else None


def _is_held(figure: Figure, conversation: Conversation) -> bool:
    for source in reversed(conversation.sources):
        held = _moments_of(source.text)
        if any(moment.within(claim) for claim in figure.moments for moment in held):
            return True
        # A table's heading may say "June 30" above a column for each year.
        halves = [(Moment(year=claim.year), claim._replace(year=None)) for claim in figure.moments]
        if any(held.issuperset(pair) for pair in halves):
            return True
    return False


@Memory
def _moments_of(text: str) -> frozenset[Moment]:
    texts = set()
    for keys, value in walk(decode(text)):
        texts.update(keys[-1:] if keys and isinstance(keys[-1], str) else ())
        if isinstance(value, str) or (isinstance(value, int) and len(str(value)) in (4, 8, 10, 13)):
            texts.add(value)
    return frozenset(moment for text in texts for moment in _moments_in(str(text)))
