"""Compare an amount in the answer with the numbers of the evidence: rounding, bounds, scales, units and currencies."""

from collections.abc import Container
from decimal import Decimal

from ...evidence.cells import Cell, Document
from ...evidence.hints import Measure
from ...evidence.index import Index
from ...evidence.tree import Node
from ...evidence.words import listed
from ...figures import Figure, Reading, Unit
from .answer import Match

ONE, HALF, PERCENT = Decimal(1), Decimal("0.5"), Decimal("0.01")
_RIALS_IN_A_TOMAN = Decimal(10)

_MAX_CANDIDATES = 200
"""For one figure in one source. Past it, only the cells of records that the answer names are read."""
_MAX_FRACTION = 3
"""A larger number is not read as a fraction: 5.3 is 5.3%, and never 530%."""
_SURE_FRACTION = Decimal("0.2")
"""A smaller rate, with no unit, is a fraction: 0.05 is 5%, and not 0.05%."""
_FLOAT_SLACK = 1e-9

# How far below and above the stated value a source may lie, in units of the last significant digit.
_REACH = {"over": (0, 1), "at_least": (HALF, 1), "under": (1, 0), "at_most": (1, HALF), "nearly": (1, HALF)}


def window(reading: Reading, figure: Figure, rounded: bool) -> tuple[Decimal, Decimal]:
    """The least and the greatest magnitude that a figure can stand for."""
    size = abs(reading.value)
    if not rounded or figure.kind == "ordinal":
        return size, size
    below, above = _REACH.get(figure.hedge, (HALF, HALF))
    if figure.value < 0 and figure.hedge:  # "below -5" is larger in magnitude, "over -5%" is usually meant to be
        below = above = max(below, above)
    return size - below * reading.step, size + above * reading.step


def find(figure: Figure, documents: list[Document], rounded: bool, named: Container[Node] = ()) -> list[Match]:
    """The cells that have this figure's value. Floats find them, and decimals confirm them."""
    windows = [window(reading, figure, rounded) for reading in figure.readings]
    bounds = [(float(low) * (1 - _FLOAT_SLACK), float(high) * (1 + _FLOAT_SLACK)) for low, high in windows]
    matches = []
    for document in documents:
        index = document.index
        positions: list[int] = []
        for factor in _possible_factors(figure, index) if index.tree.sizes else ():
            for low, high in bounds:
                positions += index.between(low / factor, high / factor)
        if len(positions) > 1:
            positions, owners = sorted(set(positions)), index.tree.owners
            positions[_MAX_CANDIDATES:] = [at for at in positions[_MAX_CANDIDATES:] if owners[at].record in named]
        for cell in document.cells(map(index.spot, positions)) if positions else ():
            if match := _compare(figure, cell, windows):
                matches.append(match)
    return matches


def _compare(figure: Figure, cell: Cell, windows: list[tuple[Decimal, Decimal]]) -> Match | None:
    held = [abs(reading.value) for reading in cell.figure.readings] if cell.figure else [abs(cell.value)]
    stated = abs(figure.value)
    for factor, fault in conversions(figure, cell):
        for size in held:
            value = size * factor
            if value == stated:
                return Match(cell, True, fault)
            if any(low <= value <= high for low, high in windows) and (not fault or cell.measure.currencies):
                return Match(cell, False, fault) if value == size or not _is_name(cell) else None
    return None


def is_comparable(figure: Figure, cell: Cell) -> bool:
    """Whether a cell holds the kind of thing that the figure is."""
    held = cell.figure.kind if cell.figure else "quantity"
    if figure.kind in ("date", "time", "identifier") or held in ("date", "time", "identifier"):
        return figure.kind == held
    if not cell.is_amount and (figure.kind != "quantity" or figure.unit):
        return False
    if figure.kind == "percent" and cell.name.is_money and not _is_ratio(cell):
        return False
    return any(not fault for _, fault in conversions(figure, cell))


def _is_ratio(cell: Cell) -> bool:
    return bool(cell.measure.own.unit) or not cell.name.words.isdisjoint(listed("ratios", "changes"))


def conversions(figure: Figure, cell: Cell) -> list[tuple[Decimal, str]]:
    """The factors that put a cell's number into a figure's terms, each with the fault of reading it so, if any."""
    measure = cell.measure
    if cell.figure and cell.figure.kind == "identifier":
        return [(ONE, "")] if figure.kind in ("quantity", "identifier") and not figure.unit else []
    if figure.kind == "money":
        return _as_money(figure, cell, measure)
    if figure.kind == "percent" or (figure.unit and figure.unit.dimension == "ratio"):
        return _as_ratio(figure, cell, measure)
    scales = _scales(measure, as_stored=True)
    if figure.unit and measure.own.unit:
        return [
            (scale * factor, fault) for scale in scales for factor, fault in _in_unit(figure.unit, measure.own.unit)
        ]
    if figure.unit and cell.figure and cell.figure.spelled and cell.in_prose:
        return []
    if figure.unit and measure.shared.unit and measure.shared.unit.dimension == figure.unit.dimension:
        scales += [factor for factor, _ in _in_unit(figure.unit, measure.shared.unit)]
    return [(scale, "") for scale in scales]


def _scales(measure: Measure, as_stored: bool) -> list[Decimal]:
    """A bare figure may copy the stored number. A price must have the scale that the key gives it."""
    own, shared = measure.own.scale, measure.shared.scale
    if own != ONE:
        return [own, ONE] if as_stored else [own]
    return [ONE] if shared == ONE else [shared, ONE] if as_stored or shared > ONE else [shared]


def _as_money(figure: Figure, cell: Cell, measure: Measure) -> list[tuple[Decimal, str]]:
    held, unit = measure.currencies, measure.own.unit
    if not measure.own.currencies:
        if unit and (unit.dimension == "ratio" or not cell.name.is_money):
            return [(ONE, f"The source gives this figure in {unit.name}, not as money.")]
        if _is_count(cell) or (cell.figure and not cell.in_prose and cell.name.core & listed("dates")):
            return []
    scales = _scales(measure, as_stored=bool(figure.alternatives))
    if not held or not figure.currencies or held & figure.currencies:
        return [(scale, "") for scale in scales]
    fault = f"The source gives this amount in {_currency(held)}."
    ways = [(scale, fault) for scale in scales]
    if "IRT" in held and "IRR" in figure.currencies:
        return [(scales[0] * _RIALS_IN_A_TOMAN, ""), *ways]
    if "IRR" in held and "IRT" in figure.currencies:
        return [(scales[0] / _RIALS_IN_A_TOMAN, ""), *ways]
    return ways


def _as_ratio(figure: Figure, cell: Cell, measure: Measure) -> list[tuple[Decimal, str]]:
    stated = figure.unit or Unit("percent", "ratio", PERCENT)
    from_fraction = (ONE / (stated.factor or PERCENT), "")
    if held := measure.own.unit:
        if (held.name, stated.name) == ("points", "percent") or (held.name, stated.name, cell.in_prose) == (
            "percent",
            "points",
            True,
        ):
            return [(ONE, f"The source gives this figure in {held.name}, not in {stated.name}.")]
        is_share = held.name == "percent" and not cell.figure and cell.name.core <= listed("shares")
        return [*_in_unit(stated, held), *[from_fraction] * (is_share and 0 < cell.value <= 1)]
    if measure.own.currencies:
        return [(ONE, f"The source gives this figure in {_currency(measure.own.currencies)}, not in {stated.name}.")]
    if stated.name == "percent" and _is_count(cell):
        return []
    is_whole = cell.value == int(cell.value)
    is_fraction = abs(cell.value) <= _MAX_FRACTION and not (is_whole and (abs(cell.value) > 1 or cell.in_prose))
    if not is_fraction:
        return [(ONE, "")]
    is_open = cell.in_prose or measure.shared.unit or not cell.name.words.isdisjoint(listed("changes"))
    return [(ONE, ""), from_fraction] if is_open or abs(cell.value) >= _SURE_FRACTION else [from_fraction]


def _in_unit(stated: Unit, held: Unit) -> list[tuple[Decimal, str]]:
    if stated.name == held.name:
        return [(ONE, "")]
    unconverted = (ONE, f"The source gives this figure in {held.name}, not in {stated.name}.")
    if stated.dimension == held.dimension and stated.factor and held.factor:
        factor = held.factor / stated.factor
        if stated.dimension in ("duration", "data") or factor.normalize().as_tuple().digits == (1,):
            return [(factor, ""), unconverted]  # the same system: minutes as hours, grams as kilograms
    return [unconverted]


def _is_count(cell: Cell) -> bool:
    if cell.value != int(cell.value):
        return False
    if not cell.in_prose:
        return cell.name.is_count or cell.name.is_identity
    return cell.counts_something


def _is_name(cell: Cell) -> bool:
    return cell.name.is_identity and not cell.in_prose


def _possible_factors(figure: Figure, index: Index) -> set[float]:
    """Every factor that `conversions` might give for some cell of this source."""
    factors = {1.0}
    unit = figure.unit or (Unit("percent", "ratio", PERCENT) if figure.kind == "percent" else None)
    if unit and unit.factor:
        alike = [held.factor for held in index.hints.units if held.dimension == unit.dimension and held.factor]
        factors.update(float(factor / unit.factor) for factor in (*alike, *[ONE] * (unit.dimension == "ratio")))
    if "IRT" in figure.currencies or "IRR" in figure.currencies:
        factors.update((float(_RIALS_IN_A_TOMAN), float(1 / _RIALS_IN_A_TOMAN)))
    scales = index.hints.scales
    return factors | {factor * scale for factor in factors for scale in scales} if scales else factors


def _currency(codes: frozenset[str]) -> str:
    return "toman" if codes == {"IRT"} else " or ".join(sorted(codes)[:3])
