"""Decide whether a cell with the right value is also the right cell.

It stands unless the answer clearly names a rival: the same field of another record, or another field. When nothing
is clearly named, every cell stands.
"""

from ...evidence.cells import Cell
from ...evidence.names import name_of
from ...evidence.tree import Field
from ...evidence.words import listed
from . import amounts
from .binding import MAX_CELLS, Binding
from .mentions import Name

_MAX_TARGET_VALUES = 2
"""A record that was fetched twice may have two values, and still be clearly named."""


def rival(binding: Binding, cell: Cell) -> Cell | None:
    """The cell that the answer names instead of this one."""
    if cell.in_prose:
        return _in_other_field(binding, cell) or _in_same_text(binding, cell)
    return _in_other_record(binding, cell) or _in_other_field(binding, cell)


def is_by_chance(binding: Binding, cell: Cell) -> bool:
    """Whether a source is bound to hold this number somewhere, and nothing ties the claim to this cell."""
    if binding.claim.is_name or cell.in_prose or cell.is_embedded or binding.support(cell):
        return False
    if not cell.document.index.is_dense(cell.value):
        return False
    if binding.claim.in_range:
        named = binding.best_of(cell.field)
        if any(_is_other_end(binding, other) and any(binding.fit(other)) for other in named):
            return False
    names = [name for names in binding.scopes for name in names if name.is_proper and not name.is_inside(cell)]
    return (bool(names) and not any(binding.fit(cell))) or binding.names_an_amount()


def null_field(binding: Binding, cell: Cell | None = None) -> Field | None:
    """A field that the label names in full, and better than this cell's, and that has no value in any record."""
    fields, label = binding.binder.fields, binding.label
    support = binding.support(cell) if cell else frozenset()
    for field in binding.named_fields()[:1] if not label.tight <= support else ():
        is_named = name_of(field).core <= label.tight and support < fields.shared(field, label.near)
        if is_named and binding.binder.columns.is_null(field) and not (cell and cell.in_prose):
            return field
    return None


def _in_other_record(binding: Binding, cell: Cell) -> Cell | None:
    """A cell of the same field that has every name that this one has, and one more that this one contradicts."""
    held: list[Name] = []
    for names in binding.scopes[: binding.in_clause] if cell.is_embedded else binding.scopes:
        held += [name for name in names if name.covers(cell)]
        rivals = [
            other
            for name in names
            if name not in held
            for other in binding.binder.columns.named(cell.field, name)[:MAX_CELLS]
            if all(each.covers(other) for each in held) and name.rules_out(cell, other)
        ]
        if rivals := [other for other in rivals if _is_same_sort(binding, cell, other)]:
            return None if any(_is_other_end(binding, other) for other in rivals) else max(rivals, key=binding.fit)
    return None


def _is_same_sort(binding: Binding, cell: Cell, other: Cell) -> bool:
    """One column can hold all sorts of things, as the values of a table of specifications do."""
    if cell.figure and other.figure:
        units = [figure.unit and figure.unit.dimension for figure in (cell.figure, other.figure)]
        if units[0] != units[1] or (cell.is_embedded and not binding.support(cell) <= binding.support(other)):
            return False
    return amounts.is_comparable(binding.claim.figure, other)


def _is_other_end(binding: Binding, cell: Cell) -> bool:
    """A score such as "104-79" sets the named record beside another one."""
    claim = binding.claim
    ends = (other for other in claim.sentence.claims if other.first == claim.first and other is not claim)
    return claim.in_range and any(abs(other.figure.value) == abs(cell.value) for other in ends)


def _in_other_field(binding: Binding, cell: Cell) -> Cell | None:
    """A cell of a field that the label names better, in this cell's record or in one that is clearly meant."""
    fields, label, figure = binding.binder.fields, binding.label, binding.claim.figure
    support = binding.support(cell)
    if label.tight <= support:
        return None
    # A record has few dates, so even a word further off tells them apart: "delivery is expected on 4 May".
    is_moment = figure.kind in ("date", "time") and not support
    for field in binding.fields_with(sorted(label.tight)) if is_moment else binding.named_fields():
        is_better = support < fields.shared(field, label.near) and not fields.shared(field, label.tight) <= support
        if field == cell.field or not is_better or binding.is_computed(field):
            continue
        beside = [] if cell.in_prose else binding.binder.columns.inside(field, cell.lineage[0])
        if any(other.node is cell.node or len(beside) == 1 for other in beside) and amounts.is_comparable(
            figure, beside[0]
        ):
            return max([*binding.best_of(field), beside[0]], key=binding.fit)
        if field in binding.named_fields() and _outweighs(binding, binding.best_of(field), cell):
            return binding.best_of(field)[0]
    return None


def _outweighs(binding: Binding, targets: list[Cell], cell: Cell) -> bool:
    """Whether the cells that the answer names are clear enough to discredit one from an unrelated place."""
    if not targets:
        return False
    target, fit = targets[0], binding.fit(targets[0])
    is_clear = len(targets) == 1 or (any(fit) and len({each.shown for each in targets}) <= _MAX_TARGET_VALUES)
    if not is_clear or fit < binding.fit(cell):
        return False
    if cell.in_prose and cell.document.source.index > target.document.source.index:
        return False  # someone has spoken since, perhaps to change it
    name = name_of(target.field)
    return any(fit[: binding.in_sentence]) or name.core <= binding.label.tight <= name.words


def _in_same_text(binding: Binding, cell: Cell) -> Cell | None:
    """In a short text, a figure of the same sort that has the claim's label, when this one has another."""
    figure, label = binding.claim.figure, binding.label
    if not cell.figure or not label.tight or (figure.kind == "quantity" and not figure.unit) or binding.is_computed():
        return None
    labels = {other: words - listed("fillers") for other, words in cell.neighbours()}
    own = next((words for other, words in labels.items() if other.figure is cell.figure), None)
    if not own or not own.isdisjoint(label.near):
        return None
    named = [other for other, words in labels.items() if words & label.tight and _is_same_sort(binding, cell, other)]
    return named[0] if len(named) == 1 and named[0].figure and named[0].figure.kind == cell.figure.kind else None
