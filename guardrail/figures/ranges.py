"""Two neighbouring figures as the ends of a range, which share what only one of them states."""

from collections.abc import Iterable

from .amounts import negate, widen
from .figure import ONE, ZERO, Figure, Unit
from .loose import is_small_integer
from .measures import UNITS
from .moments import Moment
from .scan import Scan
from .words import multiply

_DASHES = ("-", "–", "—", "−", "‒", "~", "--", "..")
_AMOUNTS = ("quantity", "money", "percent")
_LONGEST_GAP = 12


def ranged(scan: Scan, left: Figure, right: Figure) -> Figure | None:
    """The range from one figure to the next, if the words between them make one."""
    gap = scan.lower[left.end : right.start] if right.start - left.end < _LONGEST_GAP else "\n"
    joiner = gap.strip(" ").removeprefix(". ").lstrip(".") or gap.strip(" ")
    if joiner not in _DASHES and not _is_range_word(scan, left, right, joiner.strip("- ")):
        return None
    is_tight = gap in _DASHES
    if _is_hour(left) and _is_hour(right) and _follows_opening(scan, left):
        _make_hour(right, (int(right.value), int(right.value) + 12)[: 1 + (right.value < 12)])
    if "()" in (left.sign, right.sign):
        return None
    if left.kind in _AMOUNTS and right.kind in _AMOUNTS:
        is_range = _share_measure(scan, left, right, is_tight, is_spaced_dash=joiner in _DASHES and not is_tight)
    elif right.kind == "time":
        is_range = _share_half_of_day(
            left, right, is_24_hour=len(right.moments) == 1 and scan.char(right.end - 1) in "0123456789h"
        )
    else:
        is_range = right.kind == "date" and _share_month(left, right, is_day_first=scan.char(right.start).isdigit())
    if not is_range:
        return None
    if left.kind == "quantity" and _is_rating_scale(scan, left, right):
        left.claim = right.claim = False
    elif left.kind != "time" or left.spelled == right.spelled:
        left.claim = right.claim = left.claim or right.claim
    figure = Figure(
        "range", left.start, right.end, ends=(left, right), hedge=left.hedge, claim=left.claim or right.claim
    )
    figure.currencies, figure.unit, figure.spelled = right.currencies, right.unit, left.spelled and right.spelled
    return figure


def _is_range_word(scan: Scan, left: Figure, right: Figure, word: str) -> bool:
    term = scan.lexicon.terms.get(word)
    if term and "to" in term.roles:
        return True
    if "and" in term.roles if term else not word and scan.after(right.start)[0].is_joined:
        return "between" in scan.before(left.start, past_floor=True)[0].roles
    return False


def _share_measure(scan: Scan, left: Figure, right: Figure, is_tight: bool, *, is_spaced_dash: bool) -> bool:
    is_bare = not (left.currencies or left.unit)
    if not left.claim and not left.spelled:
        return False
    if len(left.code) == 4 and left.moments and not (is_tight and (right.unit or right.currencies)):
        return _share_century(left, right, is_tight)
    if is_bare and (right.currencies or right.unit):
        if (right.currencies and not scan.char(right.start).isdigit() and not right.spelled) or right.sign == "()":
            return False  # "Room 2 - $50"
        if is_spaced_dash and not left.value < right.value / right.scale <= 10 * abs(left.value):
            return False
        left.kind, left.currencies, left.unit = right.kind, right.currencies, right.unit
        left.moments, left.code = (), ""
    elif not is_bare and not (right.currencies or right.unit):
        if not is_tight and (right.scale == ONE or is_spaced_dash):
            return False
        right.kind, right.currencies, right.unit = left.kind, left.currencies, left.unit
        right.moments, right.code = (), ""
    elif left.kind != right.kind or (left.unit and right.unit and not _are_alike(left.unit, right.unit)):
        return False
    if left.scale == ONE < right.scale:
        _share_scale(left, right, is_tight)
    if (
        right.sign == "-"
        and not left.sign
        and not scan.char(right.end - 1).isdigit()
        and scan.char(right.start).isdigit()
    ):
        negate(left)  # "5 to 10 below zero"
    if (left.hedge or right.hedge) and not (left.hedge and right.hedge):
        for end in (left, right):
            end.hedge = end.hedge or "about"
            widen(end)
    return True


def _are_alike(first: Unit, second: Unit) -> bool:
    """A rise "by 25 bp to 4.75%" is no range."""
    return first == second or first.dimension == second.dimension != "ratio"


def _share_scale(left: Figure, right: Figure, is_tight: bool) -> None:
    """In "5 to 7 million" both are millions. In "900 to 1.2 million" the first is more likely as written."""
    plain = left.readings
    is_shared = left.value * right.scale <= right.value * (1 if is_tight else 10)
    multiply(left, right.scale, left.end)
    if not is_shared:
        (left.value, left.step), left.alternatives, left.scale = plain[0], (*plain[1:], *left.readings), ONE
    elif not is_tight or right.alternatives:
        left.alternatives += plain


def _share_century(left: Figure, right: Figure, is_tight: bool) -> bool:
    """Years, of which the second may be short, as in "2023-24"."""
    if right.currencies or right.unit or right.scale != ONE:
        return False
    if is_tight and right.end - right.start == 2 and right.value > left.value % 100:
        right.alternatives = right.readings
        right.value += left.value // 100 * 100
        right.moments = tuple(moment._replace(year=int(right.value)) for moment in left.moments)
    return is_tight or bool(right.moments)


def _share_half_of_day(left: Figure, right: Figure, *, is_24_hour: bool) -> bool:
    """In "9-11 am" the first is an hour too, and no later than the second."""
    if left.kind == "time":
        left.moments = left.moments[:1] if is_24_hour else left.moments
        return True
    if left.parts and left.moments:  # de 9h30 à 18h
        left.kind, left.value, left.unit, left.parts, left.moments = "time", ZERO, None, (), left.moments[:1]
        return True
    if not _is_hour(left) or (left.unit and not is_24_hour):
        return False
    hour, last = int(left.value), right.moments[0].hour or 24
    hours = [hour] if hour > 12 or is_24_hour else [hour % 12 + 12, hour % 12]
    if len(right.moments) == 1:
        hours = [each for each in hours if each <= last][:1] or hours
    _make_hour(left, hours)
    return True


def _make_hour(figure: Figure, hours: Iterable[int]) -> None:
    figure.kind, figure.value, figure.code, figure.unit = "time", ZERO, "", None
    figure.moments = tuple(Moment(hour=hour % 24, minute=0) for hour in hours)


def _follows_opening(scan: Scan, figure: Figure) -> bool:
    term, start = scan.before(figure.start, past_floor=True)
    if "between" in term.roles:
        term = scan.before(start, past_floor=True)[0]
    return "opening" in term.roles


def _share_month(left: Figure, right: Figure, *, is_day_first: bool) -> bool:
    """In "5-7 March" the first is a day too."""
    if left.kind == "date":
        return True
    last = right.moments[0].day
    if not last or not (is_day_first or right.spelled or left.kind == "ordinal") or not _is_plain(left, last):
        return False
    left.moments = tuple(moment._replace(day=int(left.value)) for moment in right.moments)
    left.kind, left.value, left.code = "date", ZERO, ""
    return True


def _is_plain(figure: Figure, limit: int) -> bool:
    return is_small_integer(figure, limit) and (figure.claim or figure.spelled)


def _is_hour(figure: Figure) -> bool:
    return _is_plain(figure, 24) or (figure.unit is UNITS["h"] and figure.step == ONE and 0 < figure.value <= 24)


def _is_rating_scale(scan: Scan, left: Figure, right: Figure) -> bool:
    """As in "from 1 to 5 stars"."""
    return left.value <= 1 and right.value in (5, 10) and "rating" in scan.after(right.end)[0].roles
