"""A short path for the commonest figures: a plain number between words, a price, or a percentage.

It gives what the general readers would, and leaves to them whatever a neighbouring word may change.
"""

import re
import string
from decimal import Decimal

from .context import read_in_context
from .figure import Figure
from .measures import UNITS
from .numerals import STEPS
from .scan import Scan

_ORDINARY = re.compile(
    r"(?:(?<=[^\W\d] )|(?<= [$€£₹]))(?:0|[1-9][0-9]{0,2}+((?:,[0-9]{3})++)|[1-9][0-9]{0,14}+)"
    r"(?:\.([0-9]{1,2}+(?![0-9])|[0-9]{4,15}+))?"
    r"(?=(%)?(?:(?P<stop>[.,;!?](?:\s|\Z)|\n|\Z)| (?![hx]\b|heures?\b|q[1-4]|x1)[a-z\u0621-\u064a]))"
)
_PERCENT = UNITS["percent"]
_LAST_DAY = 31
_ENDS_OF_CODES = string.ascii_uppercase + "x"  # TQ 168, xxx 168


def read_ordinary(scan: Scan, start: int, end: int, last: Figure | None) -> Figure | None:
    found = _ORDINARY.match(scan.lower, start)
    if not found or found.end() != end:
        return None
    groups, decimals, percent, stop = found.groups()
    if (groups or decimals) and scan.decimal_mark != ".":
        return None
    token = found[0]
    figure = Figure("quantity", start, end, Decimal(token.replace(",", "")), STEPS[len(decimals or "")])
    is_integer = not groups and not decimals
    if is_integer and end - start > 3:
        figure.code = token
    may_be_date = is_integer and (end - start > 3 or int(token) <= _LAST_DAY)
    if may_be_date or (stop is None and not scan.after(end + bool(percent))[0].is_idle_after):
        return read_in_context(scan, figure, last)
    previous, previous_start = scan.before(start)
    if previous.currencies and not percent and _is_plain_price(scan, previous_start, start) and not previous.is_coin:
        figure.kind, figure.start, figure.currencies = "money", previous_start, previous.currencies
    elif not previous.is_idle_before or (is_integer and scan.text[start - 2] in _ENDS_OF_CODES):
        return read_in_context(scan, figure, last)
    elif percent:
        figure.kind, figure.end, figure.unit = "percent", end + 1, _PERCENT
    return figure


def _is_plain_price(scan: Scan, start: int, digits: int) -> bool:
    """Whether a symbol or a code leads, with no sign or hedge before it."""
    is_code = digits - start in (1, 4) and scan.lower[start - 1 : start] == " " and scan.lower[start] < "\u0600"
    return is_code and scan.before(start)[0].is_idle_before
