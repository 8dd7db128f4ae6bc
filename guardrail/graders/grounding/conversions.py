"""A source's value in another system of units: kilometres as miles, Fahrenheit as Celsius."""

from decimal import Decimal

from ...evidence.cells import Document
from ...figures import Figure, Unit
from . import amounts
from .formulas import Formula, Term

_FREEZING, _DEGREE = Decimal(32), Decimal("1.8")


def converted(figure: Figure, documents: list[Document], rounded: bool) -> Formula | None:
    if not (unit := figure.unit):
        return None
    low, high = amounts.window(figure, rounded)
    if figure.value < 0:
        low, high = -high, -low
    for document in documents:
        for held in document.index.hints.units:
            if held.dimension == unit.dimension and held != unit and (unit.factor or unit.dimension == "temperature"):
                least, most = _convert(low, unit, held), _convert(high, unit, held)
                sizes = sorted((abs(float(least)), abs(float(most))))
                positions = document.index.between(0 if least < 0 < most else sizes[0], sizes[1])
                for cell in document.numbers(positions):
                    if cell.measure.own.unit == held and least <= cell.value <= most:
                        term = Term(cell.value, f"{cell.value} {held.name}", "number", cell)
                        return Formula(abs(_convert(cell.value, held, unit)), "{} in " + unit.name, [term])
    return None


def _convert(value: Decimal, source: Unit, target: Unit) -> Decimal:
    if source.factor and target.factor:
        return value * source.factor / target.factor
    return value * _DEGREE + _FREEZING if target.name == "fahrenheit" else (value - _FREEZING) / _DEGREE
