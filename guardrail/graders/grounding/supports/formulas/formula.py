"""Operands and formulas. They are searched as floats, whose error lies far below any digit that an answer shows."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from .....evidence.facts import Fact
from .....figures import Figure
from ...claims import Claim

ANY, MONEY, PERCENT, COUNT = "any", "money", "percent", "count"
"""What a value measures. Any other kind is the name of a unit."""

_ID_DIGITS = 9


class Operand(NamedTuple):
    value: float
    """Its magnitude. A percentage keeps its face value."""
    kind: str
    text: str
    """Empty for a step of a longer formula."""
    cost: float = 0.0
    """About minus the logarithm of how likely it is to be meant."""
    fact: Fact | None = None
    claim: Claim | None = None
    formula: "Formula | None" = None
    field: Hashable = None
    group: Hashable = None
    """Its record, or the rows that it sums. Operands with the same field or the same group go together."""
    is_negative: bool = False

    def facts(self) -> Iterator[Fact]:
        if self.formula:
            for operand in self.formula.operands:
                yield from operand.facts()
        elif self.fact:
            yield self.fact


class Formula(NamedTuple):
    value: float
    cost: float
    operation: str
    template: str
    """With a `{}` for each operand."""
    operands: tuple[Operand, ...]

    @property
    def shape(self) -> tuple[object, ...]:
        """What the formulas down one column of a table have in common."""
        parts = [each.formula.shape if each.formula and not each.text else each.field for each in self.operands[:3]]
        return (self.operation, *(parts if self.operation in ("change", "share") else sorted(parts, key=str)))

    @property
    def has_unquoted(self) -> bool:
        """Whether it uses a value that the answer does not give."""
        return any(
            each.formula.has_unquoted if each.formula and not each.text else not each.claim for each in self.operands
        )

    def claims(self) -> Iterator[Claim]:
        """The answer's figures that it uses."""
        for operand in self.operands:
            if operand.claim:
                yield operand.claim
            elif operand.formula and not operand.text:
                yield from operand.formula.claims()

    def __str__(self) -> str:
        return self.template.format(*(operand.text or f"({operand.formula})" for operand in self.operands))


class Goal(NamedTuple):
    """What a search looks for: results of one kind, with a magnitude in a range, at no more than a cost."""

    kind: str
    low: float
    high: float
    ceiling: float
    costs: dict[str, float]
    """Of each operation, given the words around the figure."""


def kind_of(figure: Figure) -> str:
    if figure.kind in ("money", "percent"):
        return figure.kind
    return ANY if not figure.unit else PERCENT if figure.unit.dimension == "ratio" else figure.unit.name


def is_a_reference(figure: Figure) -> bool:
    """Whether its digits are padded, or too many to go without separators, so that it is no amount to compute with."""
    return (figure.code.startswith("0") and len(figure.code) > 1) or len(figure.code) >= _ID_DIGITS


def percent_factor(figure: Figure) -> Decimal | int:
    """Rates are worked with as percentages, so 49 basis points are 0.49. Any other figure has a factor of 1."""
    unit = figure.unit
    return unit.factor * 100 if unit and unit.dimension == "ratio" and unit.factor else 1


def in_percent(figure: Figure) -> Figure:
    if (factor := percent_factor(figure)) == 1:
        return figure
    return replace(figure, value=figure.value * factor, step=figure.step * factor, alternatives=())


def kind_of_fact(fact: Fact) -> str:
    held = fact.measure.certain
    if held.currencies:
        return MONEY
    is_written = fact.figure is not None and fact.figure.unit is not None
    if held.unit and (is_written or not fact.name.is_a("money") or held.unit.name == "percent"):
        return PERCENT if held.unit.name in ("percent", "points") else held.unit.name
    return COUNT if fact.is_count or (fact.figure and fact.figure.spelled) else ANY


def are_alike(one: str, other: str) -> bool:
    """Whether two values can be added or compared."""
    if one == other:
        return True
    return PERCENT not in (one, other) and (
        ANY in (one, other) or (COUNT in (one, other) and MONEY not in (one, other))
    )


def shown(value: float) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".")
