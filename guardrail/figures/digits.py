"""Tell what a run of digits is the start or a part of."""

import re
import string

from .asides import marker_end
from .compounds import read_height
from .context import read_in_context
from .dates import read_numeric_date
from .figure import Figure
from .identifiers import identifier, read_digit_groups
from .lettered import after_letters, before_letters
from .numerals import MAX_LENGTH, read_numeral
from .ordinary import read_ordinary
from .scan import Scan
from .times import read_clock

_MORE_GROUPS = re.compile(r"[0-9]++(?:(?:[-/:. ]|\) ?| ?h ?)[0-9]| ?h(?:eures?)?\b|[- ]?q[1-4]|[年月])")
_ENDS_OF_LETTERS = string.ascii_lowercase + "-_"


def read_digits(scan: Scan, start: int, token: str, last: Figure | None) -> Figure:
    """The figure that holds this match of `NUMERAL`. `last` is the figure before it."""
    if token in scan.lexicon.names and (name := _name(scan, token, start)):
        return name
    if figure := read_ordinary(scan, start, token, last):
        return figure
    if len(token) > MAX_LENGTH:
        return identifier(scan, start, start + len(token))
    lead = scan.char(start - 1)
    if lead in _ENDS_OF_LETTERS and (figure := after_letters(scan, start, token, last)):
        return figure
    if end := marker_end(scan, start):
        return Figure("identifier", start, end, claim=False)
    if (lead == "+" or _MORE_GROUPS.match(scan.lower, start)) and (figure := _grouped(scan, start)):
        return figure
    if figure := read_height(scan, start):
        return figure
    number = read_numeral(scan, start, token)
    return before_letters(scan, number) or read_in_context(scan, number, last)


def _name(scan: Scan, token: str, start: int) -> Figure | None:
    span = scan.name_at(token, start)
    if not span or scan.before(span[0])[0].currencies or scan.after(span[1])[0].currencies:
        return None  # $4K is money
    return identifier(scan, max(span[0], scan.floor), span[1], claim=False)


def _grouped(scan: Scan, start: int) -> Figure | None:
    return read_numeric_date(scan, start) or read_clock(scan, start) or read_digit_groups(scan, start)
