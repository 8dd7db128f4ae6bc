"""Explain a figure as arithmetic on real values, but only where chance would not explain it as well.

Formulas are tried in families, the likeliest first. The more results the families so far put near the figure, the
less a hit means, and past a threshold the search stops.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import combinations, islice

from ...evidence.cells import Cell
from ...evidence.tree import Field, Node
from ...evidence.words import listed
from ...figures import Figure
from . import amounts, counts, elapsed, formulas, signs
from .answer import Claim
from .binding import Binder, Binding
from .formulas import Formula, Term

_MAX_CHANCE = Decimal("0.04")
_MAX_CHANCE_IF_CUED = Decimal("0.15")
"""For a figure that the answer itself calls a total, a difference or a mean."""
_MIN_NEIGHBOURHOOD = 30
"""In units of the figure's last digit."""

_FEW_RESULTS = 3
"""So many results from a figure's own sentence are always allowed."""
_ANSWER_FAMILIES = 3

_MAX_TERMS = 10
_MAX_SUBSET = 6
_MAX_GROUPS = 40
_MAX_PAIRED = 12
_MAX_MULTIPLIER = 31
_MAX_FORMULAS = 3_000
_MAX_SEARCHES = 200
"""An answer with more unsourced figures than this has failed whatever the rest are called."""


class Arithmetic:
    def __init__(self, binder: Binder, rounded: bool) -> None:
        self._binder, self._answer, self._rounded = binder, binder.answer, rounded
        self._known: dict[Claim, Term] = {}
        self._searches = 0
        self.found: dict[tuple[str, Decimal], Formula] = {}
        """What has been explained, by kind and value, so that a figure that is repeated gets the same formula."""

    def learn(self, claim: Claim, cell: Cell | None, value: Decimal | None = None) -> None:
        """Take a figure that has a source, or that was computed from some, as an operand for others."""
        if not claim.is_name and claim.figure.kind != "ordinal":
            value = claim.figure.value if value is None else value
            self._known[claim] = Term(value, claim.text, _kind(claim.figure), cell)

    def explain(self, binding: Binding, in_answer_only: bool = False) -> Formula | None:
        claim, figure = binding.claim, binding.claim.figure
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return None
        if figure.kind == "date":
            return None if claim.matches else elapsed.moved_date(self._answer, claim, self._binder.documents)
        if claim.is_name or figure.kind == "ordinal" or not figure.value:
            return None
        key = figure.kind, figure.value
        if key not in self.found and (formula := self._search(binding, in_answer_only)):
            self.found[key] = formula
        return self.found.get(key)

    def _search(self, binding: Binding, in_answer_only: bool) -> Formula | None:
        figure = binding.claim.figure
        low, high = amounts.window(figure.readings[0], figure, self._rounded)
        reach = max(abs(figure.value), figure.step * _MIN_NEIGHBOURHOOD) / 2
        is_cued = binding.is_computed()
        tolerated = (_MAX_CHANCE_IF_CUED if is_cued else _MAX_CHANCE) * 2 * reach / figure.step
        near: set[int] = set()
        families = islice(self._families(binding), _ANSWER_FAMILIES if in_answer_only else None)
        for position, family in enumerate(families):
            results = [each for each in islice(family, _MAX_FORMULAS) if abs(each.value - abs(figure.value)) <= reach]
            near.update(round(result.value / figure.step) for result in results)
            if len(near) > max(tolerated, 1 if position else _FEW_RESULTS):
                return None
            if hits := [result for result in results if low <= result.value <= high]:
                return min(hits, key=lambda hit: abs(hit.value - abs(figure.value)))
        return None

    def _families(self, binding: Binding) -> Iterator[Iterable[Formula]]:
        claim = binding.claim
        kind, direction = _kind(claim.figure), signs.direction_of(self._answer, claim)
        neighbours = self._neighbours(claim)
        quoted = [self._known[other] for other in neighbours]
        alike = [term for term in quoted if term.kind == kind]
        if self._answer.before(claim, 1) == ["="]:  # the answer shows its work, so only that work counts
            shown = [self._known[other] for other in neighbours if other.sentence is claim.sentence]
            if len(shown) > 1:
                yield (
                    *formulas.runs(shown),
                    *_pairs(shown, kind, direction),
                    *_scaled(formulas.runs(shown), shown, kind),
                )
                return
        close = [self._known[other] for other in neighbours if other.sentence is claim.sentence]
        yield _pairs(close, kind, direction)
        yield (*formulas.runs(alike), *_means(alike, binding), *elapsed.durations(self._answer, claim))
        yield _pairs(quoted, kind, direction)
        groups = self._groups(binding, quoted)
        sums = [formulas.total(group) for group in groups]
        yield (*sums, *(formula for group in groups for formula in _means(group, binding)))
        multipliers = self._multipliers(quoted)
        singles = [formulas.total([term]) for term in alike]
        yield _scaled((*singles, *formulas.runs(alike), *_differences(alike)), multipliers, kind)
        yield _pairs_within(self._records(binding, quoted), kind, direction)
        yield formulas.subtotals(alike[-_MAX_SUBSET:])
        totals = [formula.as_term(kind) for formula in sums]
        yield _across(alike, totals, kind, direction)
        yield (*_scaled(sums, multipliers, kind), *_differences(totals[:_MAX_PAIRED]))
        yield (formula for group in groups if len(group) <= _MAX_SUBSET for formula in formulas.subtotals(group))
        yield _across(alike, [term for group in groups for term in group], kind, direction)
        yield _pairs_within(groups, kind, direction)
        for field in self._fields(binding, quoted):
            column = _terms(self._binder.columns.cells(field), kind)
            yield _pairs(column[: 3 * _MAX_PAIRED], kind, direction)

    def _neighbours(self, claim: Claim) -> list[Claim]:
        """The known figures nearest to a claim, in the order of the answer."""
        nearest = sorted(self._known, key=lambda other: abs(other.first - claim.first))
        return sorted([other for other in nearest if other is not claim][:_MAX_TERMS], key=lambda other: other.first)

    def _fields(self, binding: Binding, quoted: list[Term]) -> list[Field]:
        """The fields that a figure may be computed from: those named or quoted, then those of its kind."""
        figure = binding.claim.figure
        named = [field for word in sorted(binding.label.near) for field in self._binder.fields.with_word(word)]
        cited = [term.cell.field for term in quoted if term.cell and not term.cell.in_prose]
        every = (field for document in self._binder.documents for field in document.index.names.columns)
        fields = dict.fromkeys((*named, *cited, *islice(every, _MAX_FORMULAS)))
        cells = (self._binder.columns.first(field) for field in fields)
        fitting = (cell for cell in cells if cell and _is_operand(cell, figure))
        return [cell.field for cell in islice(fitting, _MAX_PAIRED)]

    def _groups(self, binding: Binding, quoted: list[Term]) -> list[list[Term]]:
        """One field's values in one list, or one record's values, the best-named first."""
        groups: dict[tuple[Field, Node | None], list[Cell]] = {}
        for field in self._fields(binding, quoted):
            for cell in self._binder.columns.cells(field):
                holder = cell.node if isinstance(cell.key, int) and cell.node.prefix else cell.lineage[0].parent
                if holder:
                    groups.setdefault((field, holder), []).append(cell)
                else:
                    groups.setdefault((field[:-1], cell.node), []).append(cell)
        lists = [cells for cells in groups.values() if len(cells) > 1]
        lists.sort(key=lambda cells: binding.fit(cells[0]), reverse=True)
        return [_terms(cells, _kind(binding.claim.figure)) for cells in lists[:_MAX_GROUPS]]

    def _records(self, binding: Binding, quoted: list[Term]) -> list[list[Term]]:
        """The numbers of each record that is named or quoted, or else of each source's top level."""
        cells = [term.cell for term in quoted if term.cell]
        places = {cell.node: cell.document for cell in cells}
        for document in self._binder.documents:
            root = document.index.tree.root
            for name in (name for names in binding.scopes[:1] for name in names if len(name.records) <= 2):
                places.update({record: document for record in name.records if record.lineage()[-1] is root})
            if not cells:
                places.setdefault(root, document)
        records = []
        for node, document in islice(places.items(), _MAX_PAIRED):
            found = [cell for key, _ in islice(node.entries(), _MAX_GROUPS) for cell in document.cells_at(node, key)]
            records.append(_terms([cell for cell in found if cell.is_amount][:_MAX_PAIRED], ""))
        return records

    def _multipliers(self, quoted: list[Term]) -> list[Term]:
        """How many there are of something: small numbers in the answer, and the lengths of short lists."""
        stated = [term for term in quoted if term.kind in ("count", "quantity")]
        sizes = (size for document in self._binder.documents for _, size in counts.collections(document))
        listed_sizes = [Term(Decimal(size), str(size), "count") for size in sorted(set(sizes))[:_MAX_SUBSET]]
        return [*stated, *listed_sizes]


def _kind(figure: Figure) -> str:
    return figure.kind if figure.kind in ("money", "percent") else "quantity"


def _is_operand(cell: Cell, figure: Figure) -> bool:
    return cell.is_amount and (figure.kind == "percent" or amounts.is_comparable(figure, cell))


def _terms(cells: list[Cell], wanted: str) -> list[Term]:
    terms = []
    for cell in cells:
        measure = cell.measure
        if measure.own.unit and measure.own.unit.name == "percent":
            kind = "percent"
        else:
            kind = "money" if measure.own.currencies or (cell.name.is_money and wanted != "quantity") else "quantity"
        terms.append(Term(cell.value * measure.own.scale, cell.shown, kind, cell))
    return terms


def _pairs(terms: list[Term], kind: str, direction: int) -> Iterator[Formula]:
    for one, other in combinations(terms, 2):
        yield from formulas.of_pair(one, other, kind, direction)


def _pairs_within(groups: list[list[Term]], kind: str, direction: int) -> Iterator[Formula]:
    for group in groups:
        yield from _pairs(group if len(group) <= _MAX_PAIRED else [group[0], group[-1]], kind, direction)


def _across(terms: list[Term], others: list[Term], kind: str, direction: int) -> Iterator[Formula]:
    for term in terms:
        for other in others:
            yield from formulas.of_pair(term, other, kind, direction)


def _differences(terms: list[Term]) -> Iterator[Formula]:
    return (formulas.difference(*pair) for pair in combinations(terms, 2))


def _means(terms: list[Term], binding: Binding) -> list[Formula]:
    return [formulas.mean(terms)] if len(terms) > 1 and binding.label.near & listed("means") else []


def _scaled(results: Iterable[Formula], multipliers: list[Term], kind: str) -> Iterator[Formula]:
    whole = [term for term in multipliers if 1 < term.value <= _MAX_MULTIPLIER and term.value == int(term.value)]
    for result in results:
        term = result.as_term(kind) if len(result.terms) > 1 else result.terms[0]
        yield from (formulas.product(term, multiplier) for multiplier in whole)
