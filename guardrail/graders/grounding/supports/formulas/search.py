"""Find the likeliest formula for a figure, and measure how likely such a hit is by chance."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from itertools import islice
from math import inf, isclose
from operator import attrgetter
from typing import NamedTuple

from .....evidence.facts import Fact
from .....evidence.library import Library
from .....figures import Figure
from .....model.locks import cached_property
from ...claims import Claim, Context
from ...weights import LIMIT, OPERATION
from ..support import Conflict
from ..windows import is_a_count, windows
from .aggregates import Aggregates
from .checks import formula_conflict
from .combinations import bills, first_steps, for_a_period, in_unit, pairs, period_factors, singles, sums_of_four
from .elapsed import elapsed, moved, stays
from .formula import ANY, COUNT, MONEY, PERCENT, Formula, Goal, Operand, are_alike, in_percent, kind_of
from .operands import Known, fact_operands, tables_in_play
from .operations import operation_costs
from .order import formula_way
from .rates import Rate, at_rates, rates_in_play
from .runs import listed_items, runs, subtotals, written_out

_BAND = 0.3
"""Results within this share of the figure show how crowded its neighbourhood is."""
_DAYS_IN_BAND = 15.0
_MULTIPLIERS, _MOST_OF_A_THING = 4, 60
_SLACK = 1e-9
_MAX_CHECKED = 8
_OWN_OPERANDS, _ALL_OPERANDS, _IN_TWO_STEPS, _FIRST_STEPS, _IN_SUMS = 14, 48, 10, 220, 9


class Hit(NamedTuple):
    formula: Formula
    conflict: Conflict | None
    way: int
    """Which way it goes, if it is a change."""
    is_cued: bool
    """Whether a word calls for its operation."""
    width: float
    band: float
    """The spread of the values that the figure stands for, and of those around it."""
    misses: tuple[float, ...]
    """The cost of each other value in that band which a formula gives as cheaply."""


class Search:
    """The search for one claim. Depth 0 uses the answer's own figures, 1 the evidence's too, and 2 two steps."""

    def __init__(
        self,
        claim: Claim,
        context: Context,
        library: Library,
        known: Known,
        today: datetime,
        own: Collection[Fact],
        ceiling: float,
    ) -> None:
        """`own` are the facts with the claim's value. No formula may use them, or cost more than `ceiling`."""
        self._claim, self.context, self._library, self._known, self._today = claim, context, library, known, today
        self._figure = in_percent(claim.figure)
        self._costs = operation_costs(context.cues, claim.figure)
        self._factors = period_factors(context, claim.figure)
        may_be_a_gap = kind_of(claim.figure) == ANY and "point" in context.noun  # as between two percentages
        self._kinds = [kind_of(claim.figure), *[PERCENT] * may_be_a_gap]
        self._own, self._ceiling = own, ceiling
        self.work = 0
        """About how many formulas it has tried."""
        if claim.is_name:  # its formulas give a distance from it
            self._windows, self._band = [(0.0, 0.0)], (0.0, _DAYS_IN_BAND)
        else:
            spans = windows(_loosely_rounded(self._figure), rounded=not is_a_count(claim.figure))
            self._windows = [(float(low) * (1 - _SLACK), float(high) * (1 + _SLACK)) for low, high in spans]
            size = float(abs(self._figure.value))
            reach = max(size * _BAND, 2 * float(self._figure.step))
            self._band = (size - reach, size + reach)

    def explain(self, depth: int) -> Hit | None:
        """The cheapest formula that fits the words and costs no more than the last that was found."""
        operands = _distinct([*self._known.around(self._claim), *(self._from_evidence if depth else ())])
        if depth and not self._claim.is_name:
            operands = _distinct([*operands, *stays(operands, self._today), *subtotals(self._claim, self._known)])
        hits = [each for span in self._windows for each in self._formulas(depth, operands, *span, self._ceiling)]
        if not hits:
            return None
        size = float(abs(self._figure.value))
        may_round = bool(self._figure.hedge) or self._claim.is_name
        hits.sort(
            key=lambda hit: hit.cost + LIMIT["rounded_formula"] * (not may_round and not isclose(abs(hit.value), size))
        )
        best, conflict = self._fittest(hits)
        way = formula_way(self.context, best)
        is_open = bool(self._claim.direction) and not way
        self._ceiling = min(self._ceiling, best.cost + LIMIT["dearer_with_a_way"] * is_open)
        misses: dict[float, float] = {}
        for formula in self._formulas(depth, operands, *self._band, best.cost):
            size = round(abs(formula.value), 9)
            if not any(low <= size <= high for low, high in self._windows):
                misses[size] = min(formula.cost, misses.get(size, inf))
        width = 1.0 if self._claim.is_name else max(self._windows[0][1] - self._windows[0][0], _SLACK)
        is_cued = self._costs.get(best.operation, 0) < OPERATION.get(best.operation, 0)
        return Hit(best, conflict, way, is_cued, width, self._band[1] - self._band[0], tuple(misses.values()))

    def _fittest(self, hits: list[Formula]) -> tuple[Formula, Conflict | None]:
        """The cheapest that fits the words. One with no direction does not excuse a rise that the data calls a fall."""
        close = (hit for hit in hits[:_MAX_CHECKED] if hit.cost < hits[0].cost + LIMIT["dearer_with_a_way"])
        checked = [(hit, formula_conflict(self._claim, self.context, self._known, hit)) for hit in close]
        size = float(abs(self._figure.value))
        directed = [
            each
            for each in checked
            if self._claim.direction and isclose(abs(each[0].value), size) and formula_way(self.context, each[0])
        ]
        if directed and all(conflict for _, conflict in directed):
            return directed[0]
        return next((each for each in checked if not each[1]), checked[0])

    def _formulas(
        self, depth: int, operands: list[Operand], low: float, high: float, ceiling: float
    ) -> Iterator[Formula]:
        """A formula like those of the answer's other figures, as down a table's column, costs less."""
        others = islice(
            (each.formula for claim, each in self._known.operands.items() if each.formula and claim is not self._claim),
            40,
        )
        usual = {
            formula.shape
            for formula in others
            if formula.operands[0].field and formula.cost < LIMIT["cheap_formula"] + 1
        }
        bonus = OPERATION["like_its_column"] if usual else 0
        goals = (Goal(kind, low, high, ceiling - bonus, self._costs) for kind in self._kinds)
        for formula in (each for goal in goals for each in self._generated(depth, operands, goal)):
            if low <= abs(formula.value) <= high:
                if usual and formula.shape in usual:
                    formula = formula._replace(cost=formula.cost + bonus)
                if formula.cost <= ceiling:
                    yield formula

    def _generated(self, depth: int, operands: list[Operand], goal: Goal) -> Iterator[Formula]:
        figure = self._claim.figure
        if self._claim.is_name:
            yield from (
                moved(figure, operands, self._today, goal.costs["elapsed"], self.context)
                if any(each.day or each.hour is not None for each in figure.moments)
                else ()
            )
            return
        amounts = [operand for operand in operands if operand.kind not in ("date", "name")]
        paired = amounts[: _ALL_OPERANDS if depth else _OWN_OPERANDS]
        paired = sorted(
            paired + _as_shown(paired[:8]) + in_unit(paired[:_OWN_OPERANDS], figure.unit), key=attrgetter("cost")
        )
        self.work += 500 + 4 * len(paired) ** 2
        yield from elapsed(figure, operands, self._today, goal.costs["elapsed"], "night" in self.context.noun)
        yield from written_out(self._claim, self._known)
        yield from listed_items(goal, self._claim, self._known)
        yield from runs(goal, self._claim, self._known)
        yield from singles(goal, paired[:24], figure.unit)
        yield from for_a_period(goal, paired[:24], self._factors)
        yield from pairs(goal, paired, paired)
        for operand in self._from_evidence if depth else ():
            if operand.formula and are_alike(goal.kind, operand.kind) and (operand.kind != COUNT or figure.step == 1):
                yield operand.formula
        yield from at_rates(goal, paired, self._rates if depth else ())
        if depth > 1:
            self.work += 8 * _FIRST_STEPS * _IN_TWO_STEPS
            counts = [each for each in amounts if _may_multiply(each)][:_MULTIPLIERS]
            nearest = [each for each in amounts if not _may_multiply(each)][:_IN_TWO_STEPS] + counts
            nearest.sort(key=attrgetter("cost"))
            steps = first_steps(goal, nearest)[:_FIRST_STEPS]
            yield from pairs(goal, steps, nearest)
            yield from pairs(goal, nearest, steps)
            yield from for_a_period(goal, steps, self._factors[:2])
            yield from bills(goal, nearest, steps)
            alike = [each for each in amounts if are_alike(goal.kind, each.kind) and each.kind != COUNT and each.value]
            yield from sums_of_four(goal, alike[:_IN_SUMS])

    @cached_property
    def _rates(self) -> list[Rate]:
        return rates_in_play(self._library, self.context)

    @cached_property
    def _from_evidence(self) -> list[Operand]:
        tables = tables_in_play(self._library, self.context, self._known)
        found = [each for each in fact_operands(self._library, self.context, tables) if each.fact not in self._own]
        if not self._claim.is_name:
            found += Aggregates(self._library, self.context, self._known, self._costs).of(tables)
        self.work += 40 * len(found) + 100 * sum(table.size for table in tables[:8])
        return found


def _may_multiply(operand: Operand) -> bool:
    """Whether it may say how many of something there are."""
    return operand.kind not in (MONEY, PERCENT) and operand.value % 1 == 0 and 1 < operand.value <= _MOST_OF_A_THING


def _distinct(operands: list[Operand]) -> list[Operand]:
    """The cheapest first. A value stays twice if it is two things, as two equal fees that are added."""
    found: dict[tuple[object, ...], Operand] = {}
    for operand in sorted(operands, key=attrgetter("cost")):
        key = (round(operand.value, 9) or operand.text, operand.kind == "percent")
        if (first := found.setdefault(key, operand)) is operand:
            continue
        if first.field != operand.field or (first.claim and operand.claim and first.claim is not operand.claim):
            found.setdefault((*key, "again"), operand)
    return list(found.values())


def _as_shown(operands: list[Operand]) -> list[Operand]:
    """A model may compute with a figure as it rounded it."""
    stated = ((each, float(abs(in_percent(each.claim.figure).value))) for each in operands if each.claim)
    return [
        each._replace(value=value, cost=each.cost + 0.5) for each, value in stated if abs(value - each.value) > _SLACK
    ]


def _loosely_rounded(figure: Figure) -> Figure:
    """A result with three or more digits before its zeros, such as 684,900, may be rounded without saying so."""
    _, digits, zeros = figure.value.normalize().as_tuple()
    is_rounded = len(digits) >= 3 and isinstance(zeros, int) and zeros >= 2 and figure.step == 1
    return replace(figure, step=Decimal(10) ** int(zeros)) if is_rounded else figure
