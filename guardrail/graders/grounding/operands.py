"""The values that a figure may have been computed from: those in the answer, in one list, or in one record."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice

from ...evidence.cells import Cell
from ...evidence.tree import Field, Node, Tree
from ...figures import Figure
from . import counts, measures
from .answer import Claim
from .binding import Binding
from .formulas import Term, total

_MAX_QUOTED = 10
_MAX_FIELDS = 12
_MAX_FIELDS_SEEN = 500
_MAX_GROUPS = 40
_MAX_SUMMED = 2_000
_MAX_RECORDS = 12
_MAX_RECORD_SIZE = 12
_MAX_REQUESTED = 4
_MAX_LIST_SIZES = 6


def kind_of(figure: Figure) -> str:
    unit = figure.unit.name if figure.unit else "number"
    return figure.kind if figure.kind in ("money", "percent") and unit != "bp" else unit


class Known:
    """The figures of an answer that have a source, or that were computed from some that have."""

    def __init__(self) -> None:
        self._terms: list[tuple[Claim, Term]] = []

    def add(self, claim: Claim, cell: Cell | None, value: Decimal | None = None) -> None:
        if not claim.is_name and claim.figure.kind != "ordinal":
            term = Term(claim.figure.value if value is None else value, claim.text, kind_of(claim.figure), cell)
            insort(self._terms, (claim, term), key=_position)

    def near(self, claim: Claim) -> list[tuple[Claim, Term]]:
        """The nearest to a claim, in the order of the answer."""
        middle = bisect_left(self._terms, claim.figure.start, key=_position)
        around = self._terms[max(0, middle - _MAX_QUOTED) : middle + _MAX_QUOTED]
        return sorted(sorted(around, key=lambda pair: abs(pair[0].first - claim.first))[:_MAX_QUOTED], key=_position)


class Operands:
    """What one claim may be made of. Each pool is read only if the search gets that far."""

    def __init__(self, binding: Binding, known: Known) -> None:
        self._binding, self._binder = binding, binding.binder
        self.kind = kind_of(binding.claim.figure)
        near = known.near(binding.claim)
        self.quoted = [term for _, term in near]
        self.in_sentence = [term for claim, term in near if claim.sentence is binding.claim.sentence]
        self.alike = [term for term in self.quoted if term.kind == self.kind]
        precise = [_unrounded(claim, term) for claim, term in near if claim.sentence is binding.claim.sentence]
        self.unrounded = precise if precise != self.in_sentence else []
        """The sentence's figures as the source holds them, if it rounds any."""

    @cached_property
    def compared(self) -> list[Term]:
        """One field of the two records that the sentence names, or of the one that it names and of its whole list."""
        columns = self._binder.columns
        names = self._binder.mentions.individuals(self._binding.claim.sentence)[:3]
        cells = [cell for field in self.fields[:1] for name in names for cell in columns.named(field, name)]
        if len(cells) == len(names) == 1 and self.kind == "percent" and columns.size(cells[0].field) <= _MAX_SUMMED:
            [part], rows = self.terms(cells), self.terms(columns.beside(cells[0]))
            return [part, total(rows).as_term(part.kind)] if len(rows) > 1 else []
        return self.terms(cells) if len(cells) == len(names) == 2 else []

    @cached_property
    def fields(self) -> list[Field]:
        """Those that are named or quoted, then any that hold the claim's kind of value."""
        binder, figure = self._binder, self._binding.claim.figure
        named = (field for word in sorted(self._binding.label.near) for field in binder.fields.with_word(word))
        cited = (term.cell.field for term in self.quoted if term.cell and not term.cell.in_prose)
        every = (field for document in binder.documents for field in document.index.names.columns)
        fields = dict.fromkeys((*islice(named, _MAX_FIELDS_SEEN), *cited, *islice(every, _MAX_FIELDS_SEEN)))
        samples = (cell for cell in map(binder.columns.first, fields) if cell and cell.is_amount)
        fitting = (cell for cell in samples if figure.kind == "percent" or measures.is_comparable(figure, cell))
        return [cell.field for cell in islice(fitting, _MAX_FIELDS)]

    @cached_property
    def groups(self) -> list[list[Term]]:
        """One field's values in one list, or the values of one dict, the best-named first."""
        groups: dict[tuple[Field, Node], list[Cell]] = {}
        for field in (field for field in self.fields if self._binder.columns.size(field) <= _MAX_SUMMED):
            self._binder.effort.spend(self._binder.columns.size(field))
            for cell in self._binder.columns.cells(field):
                holder = cell.node if isinstance(cell.key, int) and cell.node.prefix else cell.lineage[0].parent
                groups.setdefault((field, holder) if holder else (field[:-1], cell.node), []).append(cell)
        lists = [cells for cells in groups.values() if len(cells) > 1]
        lists.sort(key=lambda cells: self._binding.fit(cells[0]), reverse=True)
        return [self.terms(cells) for cells in lists[:_MAX_GROUPS]]

    @cached_property
    def records(self) -> list[list[Term]]:
        """The numbers of each record that is quoted or named, or else of each source's top level."""
        quoted = [term.cell.node for term in self.quoted if term.cell and term.cell.document.source.role != "user"]
        names = (name for names in self._binding.scopes[:1] for name in names if len(name.records) <= 2)
        named = [record for name in names for record in name.records]
        results = (each.index.tree for each in self._binder.documents if each.source.role not in ("user", "system"))
        tops = () if quoted else (node for tree in results for node in _top_level(tree))
        nodes = islice(dict.fromkeys((*quoted, *named, *tops)), _MAX_RECORDS)
        return [self.terms(self._binder.columns.amounts_of(node)[:_MAX_RECORD_SIZE]) for node in nodes]

    @cached_property
    def multipliers(self) -> list[Term]:
        """How many there are of something: other numbers in the answer or the question, and short lists' lengths."""
        sizes = {size for document in self._binder.documents for _, size in counts.collections(document)}
        lengths = [Term(Decimal(size), str(size), "number") for size in sorted(sizes)[:_MAX_LIST_SIZES]]
        stated = (term for term in (*self.quoted, *self.requested) if term.kind not in ("money", "percent", self.kind))
        return [*stated, *lengths]

    @cached_property
    def requested(self) -> list[Term]:
        """The amounts in the user's last message."""
        document = next((each for each in self._binder.documents if each.source.role == "user"), None)
        cells = self._binder.columns.amounts_of(document.index.tree.root) if document else []
        return self.terms([cell for cell in cells if cell.figure and cell.figure.claim][:_MAX_REQUESTED])

    def terms(self, cells: list[Cell]) -> list[Term]:
        return [_term(cell, self.kind) for cell in cells]


def _top_level(tree: Tree) -> Iterator[Node]:
    """The root, and the dicts that are parts of it."""
    yield tree.root
    yield from (nodes[0] for _, _, nodes in tree.layouts if nodes[0].outer is tree.root)


def _term(cell: Cell, wanted: str) -> Term:
    own = cell.measure.own if cell.figure else cell.document.index.hints.own(cell.node, cell.key)
    is_money = bool(own.currencies) or (cell.name.is_money and wanted != "number")
    return Term(
        cell.value * own.scale, cell.shown, own.unit.name if own.unit else "money" if is_money else "number", cell
    )


def _unrounded(claim: Claim, term: Term) -> Term:
    size = next((match.unrounded for match in claim.matches if match.cell is term.cell), None)
    return term._replace(value=size.copy_sign(term.value), text=term.cell.shown) if size and term.cell else term


def _position(pair: tuple[Claim, Term]) -> int:
    return pair[0].figure.start
