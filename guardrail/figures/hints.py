"""What a key, a header or a caption says about the values under it."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..text.folding import lower
from .figure import ONE, Unit
from .lexicon import lexicon
from .measures import UNITS
from .spelling import plain
from .terms import Term

_LONGEST_LABEL, _LONGEST_PHRASE = 300, 3
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-zA-Z])|(?<=[a-z]{3})(?=[A-Z]\b)")
_TOKEN = re.compile(
    r"[0-9][0-9.,]*+|(?:°|(?:us|ca|au|nz|hk|[acsr])(?=\$))?(?:[^\W\d_]++[23]?(?![0-9])|\$)|[^\w\s().,:'\[\]-]"
)
_IN_THOUSANDS = re.compile(r"(?<![0-9,.])000(?:s|'s)?\b")
_HUNDREDTH = Decimal("0.01")


class Hint(NamedTuple):
    scale: Decimal = ONE
    """What to multiply the stored value by: 0.01 for `amount_cents`, a million for `Revenue (in millions)`."""
    currencies: frozenset[str] = frozenset()
    unit: Unit | None = None
    """`yoy_pct` has the unit `percent`, of the dimension `ratio`."""


def read_hint(label: str) -> Hint:
    """The hint in a key, a header, a caption, or the value of a sibling field such as `currency` or `unit`."""
    return _read_hint(label[:_LONGEST_LABEL])


def month_of(word: str) -> int | None:
    """The number of the Gregorian month that a word names, in any language."""
    term = lexicon("").terms.get(lower(plain(word).text))
    is_month = term and term.month and term.month[0] == "gregorian" and (not term.cased or word in term.cased)
    return term.month[1] if is_month and term and term.month else None


@lru_cache(maxsize=4096)
def _read_hint(label: str) -> Hint:
    text = lower(_CAMEL.sub(" ", plain(label).text))
    phrases = _phrases(_TOKEN.findall(text), label)
    roles = {role for _, term in phrases for role in term.roles}
    scale, unit = Decimal(1000) if _IN_THOUSANDS.search(text) else ONE, None
    currencies = next((term.currencies for _, term in phrases if term.currencies and not term.is_coin), frozenset())
    is_money = bool(currencies) or "financial" in roles
    for index, (phrase, term) in enumerate(phrases):
        previous, previous_term = phrases[index - 1] if index else ("", Term())
        is_last = index == len(phrases) - 1
        if "per" in previous_term.roles or previous == "/" or previous[:1].isdigit():
            continue  # it measures something else, as in `price_per_sqft` and `sales_30_days`
        if len(phrase) == 1 and phrase.isalpha() and not (is_last and index):
            continue
        if (term.is_coin and len(phrase) > 1) or "minor_units" in term.roles:
            scale = _HUNDREDTH
        elif term.scale and term.scale >= 1000 and (is_money or not (term.unit or len(phrase) == 1) or phrase == "k"):
            scale = term.scale
        elif term.unit and not (unit and unit.dimension == "ratio"):
            is_minimum = "minimum" in term.roles and not (is_last and "temporal" in roles)
            if not is_minimum and _is_unit_in_label(phrase, term.unit, is_last and index > 0):
                unit = term.unit
    if unit and currencies and unit.dimension != "ratio":
        unit = None
    return Hint(scale, frozenset() if unit else currencies, unit)


def _phrases(tokens: list[str], label: str) -> list[tuple[str, Term]]:
    """The tokens, joined into the longest known phrases."""
    terms, phrases, index = lexicon("").terms, [], 0
    while index < len(tokens):
        runs = [tokens[index : index + size] for size in range(_LONGEST_PHRASE, 0, -1)]
        spelled = ((run, joiner.join(run)) for run in runs for joiner in (" ", "/", *([""] if "/" in run else [])))
        run, phrase = next(((run, phrase) for run, phrase in spelled if phrase in terms), (runs[-1], tokens[index]))
        term = terms.get(phrase, Term())
        is_known = not term.cased or any(spelling in label for spelling in term.cased)
        phrases.append((phrase, term if is_known and (not term.count or term.scale) else Term()))
        index += len(run)
    return phrases


def _is_unit_in_label(phrase: str, unit: Unit, is_suffix: bool) -> bool:
    """`wait_days` counts days, but `last_month` and `year_built` name a period."""
    if unit is UNITS["times"] or unit is UNITS["volt"] or phrase in ("us", "d", "w", "y", "t", "foot", "tag", "mo"):
        return False
    if unit.dimension != "duration":
        return True
    return phrase.isascii() and (
        phrase.endswith("s") or (is_suffix and len(phrase) <= 4 and phrase not in ("day", "week", "year", "hour"))
    )
