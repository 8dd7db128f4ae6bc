"""Tell what a run of digits is the start or a part of."""

import re

from .amounts import complete
from .asides import is_aside, marker_end
from .dates import read_named_date, read_numeric_date, read_quarter, read_spelled_quarter
from .figure import ONE, Figure
from .identifiers import as_identifier, code_start, identifier, is_labelled, read_code, read_digit_groups
from .moments import Moment, year_readings
from .numerals import MAX_LENGTH, read_numeral
from .scan import Scan
from .times import CUES, read_clock, read_hour, read_iso_duration

_FIRST_RUN = re.compile(r"[0-9]++")
_MORE_GROUPS = re.compile(r"[0-9]++(?:(?:[-/:. ]|\) ?| ?h ?)[0-9]| ?h\b|[- ]?q[1-4])")
_LETTERS = re.compile(r"[a-z]++(?![0-9_]|-[a-z]*+[0-9])")
_MIXED = re.compile(r"[a-z_]|-[a-z]{1,4}+-?[0-9]")
_MEASURES = re.compile(r"(?:(?:[dhms]|min|ft|x)[0-9][0-9.]*+)++[a-z]{0,3}+\b|[a-z]++[23]\b|[a-z]++-[0-9]")
_DAY_MONTH_YEAR = re.compile(r"-?[a-z]{3}-?[0-9]{2}")
_DECADE = re.compile(r"0'?s\b")


def read_digits(scan: Scan, start: int, token: str, last: Figure | None) -> Figure:
    """The figure that holds this match of `NUMERAL`. `last` is the figure before it."""
    end, before = start + len(token), scan.char(start - 1)
    if len(token) > MAX_LENGTH:
        return identifier(scan, start, end)
    first_run = token if token.isdigit() else _FIRST_RUN.findall(token)[0]
    if first_run in scan.lexicon.names and (name := scan.name_at(first_run, start)):
        if not scan.before(name[0])[0].currencies and not scan.after(name[1])[0].currencies:
            return identifier(scan, max(name[0], scan.floor), name[1], claim=False)
    if before != " " and (lettered := _after_letters(scan, start, token, last)):
        return lettered
    if (
        len(first_run) < 4
        and _may_be_marker(scan, start, end)
        and (marker := marker_end(scan, start, start + len(first_run)))
    ):
        if not _is_ordinal_day(scan, end):
            return Figure("identifier", start, marker, claim=False)
    if _MORE_GROUPS.match(scan.lower, start) or before == "+":
        if shaped := read_numeric_date(scan, start) or read_clock(scan, start) or read_digit_groups(scan, start):
            return shaped
    number = read_numeral(scan, start, token)
    if scan.char(number.end) != " " and (lettered := _before_letters(scan, number)):
        return lettered
    return read_in_context(scan, number, last)


def read_in_context(scan: Scan, number: Figure, last: Figure | None) -> Figure:
    """Make a date, a time or an amount of a number, by the words on either side of it."""
    previous, previous_start = scan.before(number.start)
    if number.step == ONE and number.value < 3000 and number.end > number.start and not previous.currencies:
        following, following_end = scan.after(number.end)
        if "ordinal_suffix" in following.roles and (
            scan.char(number.end) != " " or not scan.char(following_end - 1).isascii()
        ):
            number.kind, number.end = "ordinal", following_end
        if (
            previous.roles
            or following.roles
            or previous.month
            or following.month
            or scan.char(number.start - 2) in ", "
            or scan.char(number.start - 1) == "-"
            or scan.char(number.end) == "."
        ):
            if number.value <= 24 and (previous.roles | following.roles) & CUES:
                if time := read_hour(scan, number, previous, previous_start, following):
                    return time
            if date := read_named_date(scan, number, previous, previous_start):
                return date
    if number.kind == "ordinal":
        if quarter := read_spelled_quarter(scan, number, previous, previous_start):
            return quarter
        number.moments = (Moment(day=int(number.value)),) if 1 <= number.value <= 31 else ()
        return number
    span = number.start, number.end
    complete(scan, number, previous, previous_start)
    if number.kind == "quantity" and not number.unit:
        if (
            span == (number.start, number.end)
            and number.step == ONE
            and number.end - number.start > 2
            and not number.spelled
        ):
            if scan.lower[number.start : number.end].isdigit() and (code := as_identifier(scan, number, previous)):
                return code
        if (previous.roles or last) and is_aside(scan, number, previous, last):
            number.claim = False
    return number


def _may_be_marker(scan: Scan, start: int, end: int) -> bool:
    return not scan.char(start - 2).isalpha() or scan.char(start - 1) != " " or scan.char(end) in ")\ufe0f\u20e3"


def _is_ordinal_day(scan: Scan, end: int) -> bool:
    """Whether this is the day in "14. August"."""
    return scan.char(end) == "." and scan.decimal_mark != "." and scan.after(end + 1)[0].month is not None


def _after_letters(scan: Scan, start: int, token: str, last: Figure | None) -> Figure | None:
    """Digits that follow Latin letters are part of a code, unless the letters are a currency or a prefix."""
    head = code_start(scan, start)
    if head == start:
        return None
    letters = scan.lower[head:start]
    if last and head == last.end:  # the T of a timestamp, the x of 1920x1080, the "to" of 5-to-7
        if letters == "t" and last.kind == "date":
            return read_clock(scan, start)
        if letters == "x":
            return None
    term = scan.lexicon.terms.get(letters.rpartition("-")[0].rpartition("-")[2] or letters)
    if term and "fiscal_year" in term.roles and token.isdigit() and len(token) in (2, 4):
        year = int(token) if len(token) == 4 else 2000 + int(token)
        return Figure("date", head, start + len(token), moments=year_readings(year) or (Moment(year),))
    is_hyphenated = letters.endswith("-")
    if term and (
        term.month
        or (
            "prefix" in term.roles and scan.text[head + 1].islower()
            if is_hyphenated
            else term.currencies and not term.is_coin and (not term.cased or scan.text[head:start] in term.cased)
        )
    ):
        if not _MIXED.match(scan.lower, start + len(token)) or _LETTERS.match(scan.lower, start + len(token)):
            return None
    return read_quarter(scan, head) or read_iso_duration(scan, head) or read_code(scan, head)


def _before_letters(scan: Scan, number: Figure) -> Figure | None:
    """Digits that Latin letters follow are part of a code, unless the letters are a unit or a word."""
    text, start, end = scan.lower, number.start, number.end
    if (
        number.value >= 20
        and (decade := _DECADE.match(text, end - 1))
        and (len(number.code) == 4 or "'" in decade[0] or _is_age(scan, start))
    ):
        return identifier(scan, start, decade.end(), claim=False)
    if not _MIXED.match(text, end):
        is_code = scan.char(end) == "-" and scan.text[end + 1 : end + 3].isupper() and not scan.after(end)[0].unit
        return read_code(scan, start) if is_code and number.code and not number.moments else None
    term = scan.after(end)[0]
    if term.month and _DAY_MONTH_YEAR.match(text, end):
        return None
    letters = _LETTERS.match(text, end)
    is_whole = text[start:end].isdigit()
    if not letters:
        return (
            None
            if not is_whole or (_MEASURES.match(text, end) and (term.unit or term.roles))
            else read_code(scan, start)
        )
    if is_whole and len(letters[0]) < 3 and scan.text[end].isupper() and is_labelled(scan, start):
        return read_code(scan, start)
    if term.scale or term.unit or term.currencies or term.month or term.roles & (CUES | {"ordinal_suffix"}):
        if is_whole and len(letters[0]) == 1 and scan.text[end].isupper() and not scan.before(start)[0].currencies:
            return _with_code(read_in_context(scan, number, None), scan.text[start : letters.end()])
        return None
    is_word = len(letters[0]) > 3 or scan.text[end].islower() or not is_whole
    if is_word:
        return None
    return read_code(scan, start)


def _with_code(figure: Figure, code: str) -> Figure:
    """14F is a seat as well as a temperature."""
    figure.code = code
    return figure


def _is_age(scan: Scan, start: int) -> bool:
    return bool(
        re.search(
            r"\b(?:his|her|their|your|my|the|mid|low|high|upper|early|late)[ -]\Z",
            scan.lower[max(0, start - 8) : start],
        )
    )
