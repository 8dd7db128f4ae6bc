"""Bind a claim to the record and the field that the answer names.

A cell with the right value stands unless the answer clearly names a rival: the same field of another record, or
another field. When nothing is clearly named, every cell stands.
"""

from collections.abc import Iterator
from itertools import islice

from ...evidence.cells import Cell, Document
from ...evidence.names import name_of
from ...evidence.tree import Field, Node
from ...evidence.words import listed
from . import amounts
from .answer import Answer, Claim, Match
from .fields import Fields, Label
from .layout import Layout
from .mentions import Mentions, Name

_MAX_RIVALS = 400
_MAX_FIELDS = 24
"""A word that is in the names of more fields than this names none of them."""


class Columns:
    """The cells of each field across all documents, read on first use."""

    def __init__(self, documents: list[Document]) -> None:
        self._documents = documents
        self._cells: dict[Field, list[Cell]] = {}
        self._by_record: dict[Field, dict[Node, list[Cell]]] = {}
        self._named: dict[tuple[Field, Name], list[Cell]] = {}

    def cells(self, field: Field) -> list[Cell]:
        if field not in self._cells:
            cells = (cell for document in self._documents for cell in document.column(field))
            self._cells[field] = [cell for cell in cells if not cell.in_prose]
        return self._cells[field]

    def first(self, field: Field) -> Cell | None:
        cells = (cell for document in self._documents for cell in document.column(field))
        return next((cell for cell in islice(cells, _MAX_FIELDS) if not cell.in_prose), None)

    def beside(self, cell: Cell) -> list[Cell]:
        """The cells of the same field in the same list, this one included."""
        holder = cell.lineage[0].parent
        return [other for other in self.cells(cell.field) if holder and other.lineage[0].parent is holder]

    def inside(self, field: Field, record: Node) -> list[Cell]:
        if field not in self._by_record:
            by_record = self._by_record[field] = {}
            for cell in self.cells(field):
                for outer in cell.lineage:
                    by_record.setdefault(outer, []).append(cell)
        return self._by_record[field].get(record, [])

    def named(self, field: Field, name: Name) -> list[Cell]:
        if (field, name) not in self._named:
            self._named[field, name] = [cell for record in name.records for cell in self.inside(field, record)]
        return self._named[field, name]


class Binder:
    """What one answer says about its claims."""

    def __init__(self, answer: Answer, documents: list[Document], mentions: Mentions, fields: Fields) -> None:
        self.answer, self.documents, self.mentions, self.fields = answer, documents, mentions, fields
        self.layout = Layout(answer)
        self.columns = Columns(documents)

    def bind(self, claim: Claim) -> "Binding":
        return Binding(self, claim)

    def amounts_of(self, record: Node) -> list[Cell]:
        """A record's own numbers, without its dates and ids."""
        root = record.lineage()[-1]
        document = next(document for document in self.documents if document.index.tree.root is root)
        cells = (cell for key, _ in islice(record.entries(), _MAX_RIVALS) for cell in document.cells_at(record, key))
        return [cell for cell in cells if cell.is_amount]


class Binding:
    """What the answer says about one claim."""

    def __init__(self, binder: Binder, claim: Claim) -> None:
        self.claim, self.columns, self._fields = claim, binder.columns, binder.fields
        self.clause = binder.layout.clause(claim)
        self.label: Label = binder.fields.label(claim, self.clause)
        self._follows_equals = binder.answer.before(claim, 1) == ["="] and claim is not claim.sentence.claims[0]
        self.scopes: list[list[Name]] = []
        """The names around the claim, the nearest first."""
        self.in_sentence = 0
        """How many of the scopes are within its own sentence."""
        if binder.mentions.records:
            self._add_scopes(binder.mentions, binder.layout.scopes(claim))
            self.in_sentence = len(self.scopes)
            is_named = any(name.is_proper for names in self.scopes for name in names)
            self._add_scopes(binder.mentions, binder.layout.surroundings(claim, is_named))
        self._targets: dict[Field, list[Cell]] = {}

    def _add_scopes(self, mentions: Mentions, scopes: Iterator[list[range]]) -> None:
        seen = {name for names in self.scopes for name in names}
        for ranges in scopes:
            found = dict.fromkeys(name for words in ranges for name in mentions.within(words, self.claim))
            if names := [name for name in found if name not in seen and not self._is_own_kind(name)]:
                self.scopes.append(names)
                seen.update(names)

    def _is_own_kind(self, name: Name) -> bool:
        """One date does not say which record another date belongs to."""
        moments = self.claim.figure.moments if self.claim.is_name else ()
        return bool(moments and name.moment and (name.moment.hour is None) == (moments[0].hour is None))

    def ranked(self, matches: list[Match]) -> list[Match]:
        """The best-named first. Ties keep their order, which is newest source first."""
        if len(matches) < 2:
            return matches
        return sorted(matches, key=self._merit, reverse=True)

    def _merit(self, match: Match) -> tuple[object, ...]:
        cell = match.cell
        words = len(self._support(cell))
        return bool(words), self.fit(cell), words, match.exact, not cell.in_prose

    def fit(self, cell: Cell) -> list[int]:
        return [sum(name.covers(cell) for name in names) for names in self.scopes]

    def rival(self, cell: Cell) -> Cell | None:
        """The cell that the answer names instead of this one, if that is clear."""
        return self._in_other_record(cell) or self._in_other_field(cell)

    def target(self) -> Cell | None:
        """The one cell that the answer names by both record and field."""
        for field in self.named_fields():
            if len(cells := self.best_of(field)) == 1 and self._is_clear(cells):
                return cells[0]
        return None

    def named_fields(self, loosely: bool = False) -> list[Field]:
        """The fields that the claim's label names, the best first."""
        fields, label = self._fields, self.label
        options = (
            some
            for head in (sorted(label.tight) if loosely else label.heads)
            if len(some := fields.with_word(head)) <= _MAX_FIELDS
        )
        named = [field for some in options for field in some if fields.is_named(field, label)]
        return sorted(dict.fromkeys(named), key=lambda field: -len(fields.shared(field, label.near)))

    def best_of(self, field: Field) -> list[Cell]:
        """The comparable cells of a field that fit the names around the claim best."""
        if field not in self._targets:
            named = (self.columns.named(field, name) for names in self.scopes for name in names)
            cells = next(filter(None, named), None) or self.columns.cells(field)
            if self.scopes and cells is not self.columns.cells(field):
                nearest = next(names for names in self.scopes if any(self.columns.named(field, name) for name in names))
                cells = list(dict.fromkeys(cell for name in nearest for cell in self.columns.named(field, name)))
            cells = [cell for cell in cells[:_MAX_RIVALS] if amounts.is_comparable(self.claim.figure, cell)]
            fits = [self.fit(cell) for cell in cells]
            best = max(fits, default=None)
            self._targets[field] = [cell for cell, fit in zip(cells, fits, strict=True) if fit == best]
        return self._targets[field]

    def _in_other_record(self, cell: Cell) -> Cell | None:
        """A cell of the same field that has every name that this one has, and one more that this one contradicts."""
        if cell.in_prose:
            return None
        held: list[Name] = []
        for names in self.scopes:
            held += [name for name in names if name.covers(cell)]
            rivals = [
                rival
                for name in names
                if name not in held
                for rival in self.columns.named(cell.field, name)[:_MAX_RIVALS]
                if all(other.covers(rival) for other in held) and name.rules_out(cell, rival)
            ]
            if rivals := [rival for rival in rivals if amounts.is_comparable(self.claim.figure, rival)]:
                return None if any(map(self._is_other_end, rivals)) else max(rivals, key=self.fit)
        return None

    def _is_other_end(self, cell: Cell) -> bool:
        """A score such as "104-79" sets the named record beside another one."""
        claim = self.claim
        ends = (other for other in claim.sentence.claims if other.first == claim.first and other is not claim)
        return claim.in_range and any(abs(other.figure.value) == abs(cell.value) for other in ends)

    def _in_other_field(self, cell: Cell) -> Cell | None:
        """A cell of a field that the label names better, in this cell's record or in one that is clearly meant."""
        support = self._support(cell)
        if self.label.tight <= support:
            return None
        for field in self.named_fields(loosely=not support and self.claim.figure.kind in ("date", "time")):
            shared = self._fields.shared(field, self.label.near)
            if field == cell.field or not support < shared or self._fields.shared(field, self.label.tight) <= support:
                continue
            if not cell.in_prose:
                beside = self.columns.inside(field, cell.lineage[0])
                if (
                    len(beside) == 1
                    and amounts.is_comparable(self.claim.figure, beside[0])
                    and not self.is_computed(field)
                ):
                    return max([*self.best_of(field), beside[0]], key=self.fit)
            if field in self.named_fields() and (cells := self.best_of(field)) and self._outweighs(cells, cell):
                return cells[0]
        return None

    def _outweighs(self, cells: list[Cell], cell: Cell) -> bool:
        """Whether the cells that the answer names discredit one from an unrelated place."""
        target = cells[0]
        if not self._is_clear(cells) or self.is_computed(target.field) or self.fit(target) < self.fit(cell):
            return False
        if cell.in_prose and cell.document.source.index > target.document.source.index:
            return False  # someone has spoken since, perhaps to change it
        is_whole = self._fields.shared(target.field, self.label.tight) >= name_of(target.field).core
        return any(self.fit(target)[: self.in_sentence]) or (
            is_whole and self.label.tight <= name_of(target.field).words
        )

    def _is_clear(self, cells: list[Cell]) -> bool:
        values = {cell.shown for cell in cells}
        return len(cells) == 1 or (len(values) <= 2 and any(self.fit(cells[0])))

    def is_computed(self, field: Field = ()) -> bool:
        """Whether the label speaks of a total, a difference or a mean that the field's name does not."""
        return self._follows_equals or bool(
            self.label.near & listed("sums", "differences", "means") - name_of(field).words
        )

    def _support(self, cell: Cell) -> frozenset[str]:
        """The words of the claim's clause that describe this cell."""
        if not cell.in_prose:
            return self._fields.shared(cell.field, self.label.near)
        before, after = cell.context()
        words = self.label.tight.intersection((*before, *after, *cell.name.words))
        return words - listed("fillers")

    def is_by_chance(self, cell: Cell) -> bool:
        """Whether a source is bound to hold this number somewhere, and nothing ties the claim to this cell."""
        if cell.in_prose or self.claim.is_name or self._support(cell):
            return False
        if (
            self.claim.in_range
            and any(map(self._is_other_end, self.best_of(cell.field)))
            and any(self.fit(self.best_of(cell.field)[0]))
        ):
            return False
        root = cell.lineage[-1]
        names = [name for names in self.scopes for name in names if name.is_proper and root not in name.records]
        is_other_record = bool(names) and not any(name.covers(cell) for name in names)
        is_other_field = any(map(self.best_of, self.named_fields()))
        return (is_other_record or is_other_field) and cell.document.index.is_dense(cell.value)
