"""How a stored number reads as the kind of figure that an answer gives: its scale, unit and currency."""

import re
from decimal import Decimal
from functools import lru_cache

from ...evidence.cells import Cell
from ...evidence.hints import NO_HINT, Measure
from ...evidence.index import Index
from ...evidence.names import name_of
from ...evidence.words import listed, phrase, split_key, stem
from ...figures import Figure, Unit, read_hint
from ...figures.measures import UNITS

ONE = Decimal(1)

_PERCENT = UNITS["percent"]
_PERCENT_SIGN = re.compile("[%٪]")
_RIALS_IN_A_TOMAN = Decimal(10)
_RARE_COUNT = 10_000
_USUAL_DURATIONS = [UNITS[name] for name in ("ms", "s", "min")]
_MAX_FRACTION = 3
"""A larger number is not read as a fraction: 5.3 is 5.3%, and never 530%."""
_SURE_FRACTION = Decimal("0.2")
"""A smaller rate, with no unit, is a fraction: 0.05 is 5%, and not 0.05%."""

Way = tuple[Decimal, str]
"""A factor that puts a stored number into a figure's terms, and the fault of reading it so, if there is one."""

_AS_STORED: Way = (ONE, "")


def ways(figure: Figure, cell: Cell) -> list[Way]:
    held = cell.figure
    if held and held.kind == "identifier":
        return [_AS_STORED] if figure.kind in ("quantity", "identifier") and not figure.unit else []
    measure, unit = cell.measure, figure.unit
    if figure.kind == "money":
        return _as_money(figure, cell, measure)
    if figure.kind == "percent" or (unit and unit.dimension == "ratio"):
        return _as_ratio(unit or _PERCENT, cell, measure)
    scales = _scales(measure, may_copy=True)
    if unit and measure.own.unit:
        return [(scale * factor, fault) for scale in scales for factor, fault in _in_unit(unit, measure.own.unit)]
    if unit and held and cell.in_prose and (held.spelled or cell.counts_something):
        return []  # the number in "two eyes" or "3 boxes" is no length
    if unit and measure.shared.unit and measure.shared.unit.dimension == unit.dimension:
        scales += [factor for factor, _ in _in_unit(unit, measure.shared.unit)]
    elif unit and unit.dimension == "duration" and not cell.name.core.isdisjoint(listed("timed")):
        scales += [factor for usual in _USUAL_DURATIONS for factor, fault in _in_unit(unit, usual) if not fault]
    return [(scale, "") for scale in scales]


def possible_factors(figure: Figure, index: Index) -> list[float]:
    """Every factor that `ways` might give for some cell of this source."""
    factors = [1.0]
    unit = figure.unit or (_PERCENT if figure.kind == "percent" else None)
    if unit and unit.factor:
        is_timed = unit.dimension == "duration" and not index.names.fields.keys().isdisjoint(listed("timed"))
        factors += _conversions(unit, *index.hints.units, *(_USUAL_DURATIONS if is_timed else ()))
    if "IRT" in figure.currencies or "IRR" in figure.currencies:
        factors += [float(_RIALS_IN_A_TOMAN), float(1 / _RIALS_IN_A_TOMAN)]
    if scales := index.hints.scales:
        factors += [factor * scale for factor in factors for scale in scales]
    return factors


@lru_cache(maxsize=256)
def _conversions(stated: Unit, *held: Unit) -> list[float]:
    alike = [unit.factor for unit in held if unit.dimension == stated.dimension] + [ONE] * (stated.dimension == "ratio")
    return [float(factor / stated.factor) for factor in alike if factor and stated.factor and factor != stated.factor]


def is_comparable(figure: Figure, cell: Cell) -> bool:
    """Whether a cell holds the kind of thing that the figure is."""
    held = cell.figure.kind if cell.figure else "quantity"
    if figure.kind in ("date", "time", "identifier") or held in ("date", "time", "identifier"):
        return figure.kind == held
    if not cell.is_amount and (figure.kind != "quantity" or figure.unit):
        return False
    is_rate = any(hint.unit for hint in cell.measure) or not cell.name.words.isdisjoint(listed("ratios", "changes"))
    if figure.kind == "percent" and cell.name.is_money and not is_rate and not 0 < cell.value < _SURE_FRACTION:
        return False
    return any(not fault for _, fault in ways(figure, cell))


def may_count(noun: str, cell: Cell) -> bool:
    """Whether a cell may say how many there are of something. A price or a percentage does not."""
    own = cell.measure.own
    is_measured = own.currencies or (own.unit and own.unit.name == "percent")
    return not is_measured or not name_of((noun,)).is_count or stem(noun) in cell.name.words


def may_be_spent_on(cell: Cell, label: set[str]) -> bool:
    """Whether what looks like a count, by its plural key alone, is money: it is large, or named beside a price."""
    name = cell.name
    is_plain = not name.is_identity and name.words.isdisjoint(listed("counts")) and cell.measure.own == NO_HINT
    namesakes = (field for word in name.core for field in cell.document.index.names.fields.get(word, ()))
    is_plain = is_plain and not any(name_of(field).is_money for field in namesakes)  # `seats.x` beside `prices.x`
    return is_plain and not cell.in_prose and (abs(cell.value) >= _RARE_COUNT or not name.core.isdisjoint(label))


def _scales(measure: Measure, may_copy: bool) -> list[Decimal]:
    """A bare figure may copy the stored number. A price must have the scale that the key gives it."""
    own, shared = measure.own.scale, measure.shared.scale
    if own != ONE:
        return [own, ONE] if may_copy else [own]
    if shared == ONE:
        return [ONE]
    return [shared, ONE] if may_copy or shared > ONE else [shared]


def _as_money(figure: Figure, cell: Cell, measure: Measure) -> list[Way]:
    held, unit = measure.currencies, measure.own.unit
    if not measure.own.currencies:
        is_price = cell.name.is_money or measure.own.scale < ONE  # cents for each unit
        if unit and (unit.dimension == "ratio" or not (is_price or _is_price_of_a_unit(cell))):
            return [_wrong_unit(unit.name, "money")]
        if _is_count(cell) or (cell.figure and _is_a_label(cell, cell.figure)):
            return []
    scales = _scales(measure, may_copy=bool(figure.alternatives))
    if not held or not figure.currencies or held & figure.currencies:
        return [(scale, "") for scale in scales]
    unconverted = [(scale, f"The source gives this amount in {_currency(held)}.") for scale in scales]
    if "IRT" in held and "IRR" in figure.currencies:
        return [(scales[0] * _RIALS_IN_A_TOMAN, ""), *unconverted]
    if "IRR" in held and "IRT" in figure.currencies:
        return [(scales[0] / _RIALS_IN_A_TOMAN, ""), *unconverted]
    return unconverted


def _as_ratio(stated: Unit, cell: Cell, measure: Measure) -> list[Way]:
    as_fraction = (ONE / (stated.factor or ONE), "")
    size = abs(cell.value)
    if held := measure.own.unit:
        # A key such as `change_pct` may well hold points, but a text that says "percent" does not.
        if {held.name, stated.name} == {"points", "percent"} and (held.name == "points" or cell.in_prose):
            return [_wrong_unit(held.name, stated.name)]
        if held.name == "percent" and size <= 1 and not cell.figure and cell.name.core <= listed("shares"):
            return [*_in_unit(stated, held), as_fraction]
        return _in_unit(stated, held)
    if cell.figure and cell.figure.code[-1:].isalpha():  # 612G
        return []
    if measure.own.currencies and cell.name.words.isdisjoint(listed("changes", "ratios")):
        return [_wrong_unit(_currency(measure.own.currencies), stated.name)]
    if stated.name == "percent" and (_is_count(cell) or _is_plain_prose(cell) or _is_a_level(cell)):
        return []
    if size > _MAX_FRACTION or (size == int(size) and (size > 1 or cell.in_prose)):
        return [_AS_STORED]
    is_open = cell.in_prose or measure.shared.unit or not cell.name.words.isdisjoint(listed("changes"))
    return [_AS_STORED, as_fraction] if is_open or size >= _SURE_FRACTION else [as_fraction]


def _in_unit(stated: Unit, held: Unit) -> list[Way]:
    if stated.name == held.name:
        return [_AS_STORED]
    unconverted = _wrong_unit(held.name, stated.name)
    if stated.dimension == held.dimension and stated.factor and held.factor:
        factor = held.factor / stated.factor
        if stated.dimension in ("duration", "data") or factor.normalize().as_tuple().digits == (1,):
            return [(factor, ""), unconverted]  # the same system: minutes as hours, grams as kilograms
    return [unconverted]


def _is_count(cell: Cell) -> bool:
    counts = cell.counts_something if cell.in_prose else cell.name.is_count or cell.name.is_identity
    if not counts or cell.value != int(cell.value):
        return False
    return bool(cell.figure) or type(cell.node.data[cell.key]) is int or not cell.node.outer  # `deductions.tax: 96.00`


def _is_price_of_a_unit(cell: Cell) -> bool:
    """Whether a unit only opens its key, in a record that has a currency: `gram_24k`."""
    words = split_key(str(cell.key))
    return bool(cell.measure.shared.currencies and not cell.figure and words[1:] and read_hint(words[0]).unit)


def _is_a_label(cell: Cell, figure: Figure) -> bool:
    """Whether a string's digits are a serial number, stand under a date's key, or are a stray one in prose."""
    if figure.code.startswith("0"):
        return True
    if cell.in_prose:
        is_digit = figure.value in range(10) and cell.is_embedded
        return is_digit and listed("money").isdisjoint(phrase(cell.sentence()))
    return not cell.name.core.isdisjoint(listed("dates")) and not any(map(str.isdigit, cell.name.words))


def _is_a_level(cell: Cell) -> bool:
    """Whether a number above a hundred is named only by its period, as `last_month` is."""
    words = cell.name.words
    return (
        abs(cell.value) > 100 and bool(words) and words <= listed("periods", "moments") and not cell.measure.shared.unit
    )


def _is_plain_prose(cell: Cell) -> bool:
    """Whether a whole number stands in a sentence that speaks of no rate."""
    if not cell.in_prose or cell.is_key or cell.value != int(cell.value) or not cell.is_embedded:
        return False
    return not _PERCENT_SIGN.search(text := cell.sentence()) and listed("ratios", "shares").isdisjoint(phrase(text))


def _wrong_unit(held: str, stated: str) -> Way:
    return ONE, f"The source gives this figure in {held}, not in {stated}."


def _currency(codes: frozenset[str]) -> str:
    return "toman" if codes == {"IRT"} else " or ".join(sorted(codes)[:3])
