"""Explain a figure as arithmetic on real values, but only where chance would not explain it as well.

Formulas are tried in families, the likeliest first. The more results the families so far put near the figure, the
less a hit means, and past a threshold the search stops.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, combinations, islice, product, starmap

from ...evidence.words import listed
from . import amounts, elapsed, formulas, signs
from .binding import Binder, Binding
from .formulas import Formula, Term
from .operands import Known, Operands, kind_of

_MAX_CHANCE = Decimal("0.04")
_MAX_CHANCE_IF_CUED = Decimal("0.12")
"""For a figure that the answer itself calls a total, a difference or a mean."""
_MIN_NEIGHBOURHOOD = 30
"""In units of the figure's last digit."""
_FEW_RESULTS = 3
_FEW_FORMULAS = 30
"""So many results are never too many, if they come from the figure's own sentence or from so few formulas."""

_MAX_SUBSET = 6
_MAX_PAIRED = 12
_MAX_COLUMN = 60
_MAX_FORMULAS = 3_000
_MAX_SEARCHES = 40
"""An answer with more unsourced figures than this has failed, whatever the rest are called."""

Family = Iterable[Formula]


class Arithmetic:
    def __init__(self, binder: Binder) -> None:
        self._binder = binder
        self._searches = 0
        self.known = Known()
        self.found: dict[tuple[str, Decimal], Formula] = {}
        """What has been explained, by kind and value, so that a figure that is repeated gets the same formula."""

    def explain(self, binding: Binding, in_answer_only: bool) -> Formula | None:
        claim, figure = binding.claim, binding.claim.figure
        if figure.kind == "date" and not claim.matches and self._may_search():
            return elapsed.moved_date(self._binder.answer, claim, self._binder.documents)
        if claim.is_name or figure.kind == "ordinal" or not figure.value:
            return None
        operands = Operands(binding, self.known)
        if binding.shows_its_work() and len(operands.in_sentence) > 1:
            formula = self._search(binding, [_as_shown(operands)])
        elif not (formula := self.found.get((operands.kind, figure.value))):
            families = self._in_answer(binding, operands)
            if not in_answer_only and self._may_search():
                families = chain(families, self._in_evidence(binding, operands))
            formula = self._search(binding, families)
        if formula:
            self.found[kind_of(figure), figure.value] = formula
        return formula

    def _may_search(self) -> bool:
        self._searches += 1
        return self._searches <= _MAX_SEARCHES

    def _search(self, binding: Binding, families: Iterable[Family]) -> Formula | None:
        figure = binding.claim.figure
        size, step = abs(figure.value), figure.step
        low, high = amounts.window(figure, self._binder.rounded)
        reach = max(size, step * _MIN_NEIGHBOURHOOD) / 2
        tolerated = (_MAX_CHANCE_IF_CUED if binding.is_computed() else _MAX_CHANCE) * 2 * reach / step
        near: set[int] = set()
        tried = 0
        for position, family in enumerate(families):
            every = list(islice(family, _MAX_FORMULAS))
            tried += len(every)
            self._binder.effort.spend(len(every))
            results = [each for each in every if abs(each.value - size) <= reach]
            near.update(round(result.value / step) for result in results)
            if len(near) > tolerated and len(near) > (_FEW_RESULTS if not position or tried <= _FEW_FORMULAS else 1):
                return None
            if hits := [result for result in results if low <= result.value <= high]:
                return min(hits, key=lambda hit: abs(hit.value - size))
        return None

    def _in_answer(self, binding: Binding, operands: Operands) -> Iterator[Family]:
        answer, kind = self._binder.answer, operands.kind
        direction = signs.direction_of(answer, binding.claim)
        if _is_mean(binding):
            yield map(formulas.mean, filter(_is_several, [operands.alike]))
        else:
            yield _pairs(operands.in_sentence, kind, direction)
        yield _pairs(operands.unrounded, kind, direction)
        yield chain(formulas.runs(operands.alike), elapsed.in_answer(binding))
        yield chain(_pairs(operands.quoted, kind, direction), formulas.complements(operands.quoted, kind))

    def _in_evidence(self, binding: Binding, operands: Operands) -> Iterator[Family]:
        kind, alike, groups = operands.kind, operands.alike, operands.groups
        direction = signs.direction_of(self._binder.answer, binding.claim)
        yield _pairs(operands.compared, kind, direction)
        if kind == "money" and (rates := [term for term in operands.in_sentence if term.kind == "percent"]):
            prices = (term for record in operands.records for term in record if term.kind == kind)
            yield _across(rates, prices, kind, direction)
        if kind == "percent" and not listed("partitives").isdisjoint(self._binder.answer.after(binding.claim, 1)):
            pairs = (pair for record in operands.records for pair in combinations(record, 2))
            yield filter(_is_of_kindred_fields, chain.from_iterable(starmap(formulas.share, pairs)))
        sums = [formulas.total(group) for group in groups]
        pairs_of_values = (record for record in operands.records if len(record) == 2)
        yield map(formulas.mean, chain(groups, pairs_of_values)) if _is_mean(binding) else sums
        quoted = chain(alike, _as_terms(chain(formulas.runs(alike), _differences(alike)), kind))
        yield formulas.multiples(quoted, operands.multipliers)
        if kind not in ("number", "percent"):
            yield _pairs_within([[term for term in terms if term.kind == kind] for terms in operands.records], kind, 0)
        yield filter(_is_of_kindred_fields, _pairs_within(operands.records, kind, direction))
        yield _pairs_within(operands.records, kind, direction)
        held = [term for record in operands.records for term in record]
        yield chain(
            formulas.per_period(chain(alike, held), kind) if _has_period(binding) else (), elapsed.in_evidence(binding)
        )
        given = [*operands.quoted, *operands.requested]
        results = chain(_across(given, held, kind, direction), _pairs(operands.requested, kind, direction))
        yield (result for result in results if not _adds_unlike_things(result))
        yield formulas.subtotals(alike[-_MAX_SUBSET:])
        totals = [total.as_term(total.terms[0].kind) for total in sums]
        yield _across(operands.quoted if kind == "percent" else alike, totals, kind, direction)
        yield chain(
            formulas.multiples(totals, operands.multipliers),
            filter(_is_of_one_field, _differences(totals[:_MAX_PAIRED])),
        )
        yield chain.from_iterable(formulas.subtotals(group) for group in groups if len(group) <= _MAX_SUBSET)
        yield _across(
            alike, chain.from_iterable(group for group in groups if len(group) <= _MAX_COLUMN), kind, direction
        )
        yield _pairs_within(groups, kind, direction)
        columns = self._binder.columns
        for field in (field for field in operands.fields if columns.size(field) <= _MAX_COLUMN):
            yield _pairs(operands.terms(columns.cells(field)), kind, direction)


def _as_shown(operands: Operands) -> Family:
    """When the answer writes "a + b = c", only its own operands count."""
    terms, kind = operands.in_sentence, operands.kind
    combined = _as_terms(chain(formulas.runs(terms), _differences(terms)), kind)
    return chain(formulas.runs(terms), _pairs(terms, kind, 0), formulas.multiples(combined, terms))


def _is_mean(binding: Binding) -> bool:
    return not binding.label.near.isdisjoint(listed("means"))


def _adds_unlike_things(formula: Formula) -> bool:
    return formula.pattern in ("{all}", "{} - {}") and formula.terms[0].kind != formula.terms[1].kind


def _is_of_one_field(formula: Formula) -> bool:
    return len({term.cell and term.cell.field for term in formula.terms}) == 1


def _is_of_kindred_fields(formula: Formula) -> bool:
    """Such as `requests_used` and `requests_limit`."""
    one, other = (term.cell.name.core if term.cell else frozenset() for term in formula.terms)
    return one != other and not one.isdisjoint(other)


def _has_period(binding: Binding) -> bool:
    return not binding.label.near.isdisjoint(listed("periods"))


def _is_several(terms: list[Term]) -> bool:
    return len(terms) > 1


def _as_terms(results: Family, kind: str) -> Iterator[Term]:
    return (result.as_term(kind) for result in results)


def _across(terms: Iterable[Term], others: Iterable[Term], kind: str, direction: int) -> Family:
    pairs = (pair for pair in product(terms, islice(others, _MAX_FORMULAS)) if pair[0].value != pair[1].value)
    return (result for pair in pairs for result in formulas.of_pair(*pair, kind, direction))


def _pairs(terms: list[Term], kind: str, direction: int) -> Family:
    return (result for pair in combinations(terms, 2) for result in formulas.of_pair(*pair, kind, direction))


def _pairs_within(groups: list[list[Term]], kind: str, direction: int) -> Family:
    """In a long series, only its first and last values."""
    for group in groups:
        yield from _pairs(group if len(group) <= _MAX_PAIRED else [group[0], group[-1]], kind, direction)


def _differences(terms: list[Term]) -> Family:
    return (formulas.difference(*pair) for pair in combinations(terms, 2))
