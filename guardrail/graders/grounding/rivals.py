"""Decide whether a cell with the right value is also the right cell.

It stands unless the answer clearly names a rival: the same field of another record, or another field. When nothing
is clearly named, every cell stands.
"""

from collections.abc import Iterator
from itertools import islice

from ...evidence.cells import Cell
from ...evidence.names import name_of
from ...evidence.tree import Field
from ...evidence.words import listed
from . import amounts
from .answer import Claim
from .binding import MAX_CELLS, Binding
from .mentions import Name

_MAX_QUOTED = 8
_MAX_NAMESAKES = 4
_MANY_ITEMS = 12
_MAX_LOOSE_LABEL = 3
_MAX_TARGET_VALUES = 2
"""A record that was fetched twice may have two values, and still be clearly named."""


def rival(binding: Binding, cell: Cell) -> Cell | None:
    """The cell that the answer names instead of this one."""
    kind = binding.claim.figure.kind
    if binding.claim.is_name and kind not in ("date", "time"):
        # Years and ids say which record is meant. Only one that is given as an attribute can be wrong: "gate B12".
        other = _in_other_record(binding, cell) if kind == "identifier" and binding.support(cell) else None
        is_attribute = (
            other is not None
            and not cell.name.is_identity
            and not cell.is_embedded
            and not any(_quoting(binding, other))
        )
        return other if other and is_attribute and any(binding.fit(other)[: binding.in_sentence]) else None
    if cell.in_prose:
        return _in_other_field(binding, cell) or _in_same_text(binding, cell)
    return _in_other_record(binding, cell) or _in_other_field(binding, cell) or _in_named_record(binding, cell)


def is_by_chance(binding: Binding, cell: Cell) -> bool:
    """Whether a source is bound to hold this number somewhere, and nothing ties the claim to this cell."""
    claim = binding.claim
    if claim.is_name or cell.in_prose or cell.is_embedded:
        return False
    if _is_item_for_a_total(binding, cell):
        return True
    if binding.support(cell) or not cell.document.index.is_dense(cell.value):
        return False
    if binding.names_an_amount() or (
        cell.measure.own.unit and claim.figure.kind == "quantity" and not claim.figure.unit
    ):
        return True
    partners = [
        match.cell
        for other in binding.binder.answer.neighbours(claim)
        if other.first == claim.first
        for match in other.matches
    ]
    if any(partner.field == cell.field and any(binding.fit(partner)) for partner in partners):
        return False  # a score: one field of two records, of which the answer names one
    nearest = ([name for name in names if name.is_proper and not name.is_inside(cell)] for names in binding.scopes)
    names = next(filter(None, nearest), [])
    is_paired = not partners or any(partner.node is cell.node or partner.field == cell.field for partner in partners)
    return not is_paired or (bool(names) and not any(name.covers(cell) for name in names))


def _is_item_for_a_total(binding: Binding, cell: Cell) -> bool:
    """Whether a figure that is called a total or a difference is one of many items, which the answer never names."""
    binder, record = binding.binder, cell.lineage[0]
    if (
        not (binding.label.tight & listed("sums", "differences")) - cell.name.words
        or binding.claim.figure.kind != "money"
    ):
        return False
    is_named = any(record in name.records and len(name.records) <= _MAX_NAMESAKES for name in binder.mentions.names)
    return not is_named and binder.columns.size(cell.field) >= _MANY_ITEMS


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
    for level, names in enumerate(binding.scopes[: binding.in_clause] if cell.is_embedded else binding.scopes):
        held += [name for name in names if name.covers(cell)]
        rivals = [
            other
            for name in names
            if name not in held
            for other in binding.binder.columns.named(cell.field, name)[:MAX_CELLS]
            if all(each.covers(other) for each in held) and name.rules_out(cell, other)
        ]
        if rivals := [other for other in rivals if _is_same_sort(binding, cell, other)]:
            # "HAT142 costs 121, against 173" has given the named record its value, and moves on.
            is_inherited = level >= binding.in_clause and not binding.claim.header
            quoting = (claim for other in rivals[:_MAX_QUOTED] for claim in _quoting(binding, other))
            if any(
                _may_be_a_score(binding, cell) if claim.first == binding.claim.first else is_inherited
                for claim in quoting
            ):
                return None
            return max(rivals, key=binding.fit)
    return None


def _may_be_a_score(binding: Binding, cell: Cell) -> bool:
    """Whether a pair such as "104-79" can set two records side by side, and not two fields of one."""
    return not binding.support(cell) or len(binding.binder.columns.beside(cell)) == 2 or cell.name.is_money


def _quoting(binding: Binding, cell: Cell) -> Iterator[Claim]:
    """The other claims of the sentence that have this cell's value, and whose labels name no other field."""
    binder = binding.binder
    for claim in binder.answer.neighbours(binding.claim):
        if not claim.is_implied and any(match.cell.is_same(cell) for match in claim.matches):
            label = binder.fields.label(claim, binder.layout.clause(claim))
            if binder.fields.shared(cell.field, label.near) or not binder.fields.among(label.tight):
                yield claim


def _is_same_sort(binding: Binding, cell: Cell, other: Cell) -> bool:
    """One column can hold all sorts of things, as the values of a table of specifications do."""
    if cell.figure and other.figure:
        units = [figure.unit and figure.unit.dimension for figure in (cell.figure, other.figure)]
        if units[0] != units[1] or (
            cell.is_embedded and not cell.in_prose and not binding.support(cell) <= binding.support(other)
        ):
            return False
    return amounts.is_comparable(binding.claim.figure, other)


def _in_other_field(binding: Binding, cell: Cell) -> Cell | None:
    """A cell of a field that the label names better, in this cell's record or in one that is clearly meant."""
    fields, label = binding.binder.fields, binding.label
    support = binding.support(cell)
    if label.tight <= support:
        return None
    named = binding.named_fields()
    for field in dict.fromkeys((*named, *_named_further_off(binding, cell, support))):
        shared = fields.shared(field, label.near)
        if field == cell.field or not support < shared or shared & label.tight <= support or binding.is_computed(field):
            continue
        other = _beside(binding, cell, field)
        if not other and field in named and _outweighs(binding, binding.best_of(field), cell):
            other = binding.best_of(field)[0]
        if other:
            # In "the price fell from 79 to 59", the price has its value, and 79 is something else.
            words, layout = binding.binder.answer.words, binding.binder.layout
            is_given = any(shared <= {words[at] for at in layout.clause(claim)} for claim in _quoting(binding, other))
            return None if is_given else other
    return None


def _named_further_off(binding: Binding, cell: Cell, support: frozenset[str]) -> list[Field]:
    """Fields that the label names through some other word: "systolic pressure is", "delivery is expected on"."""
    tight = binding.label.tight
    fields = binding.fields_with(sorted(tight))
    if binding.claim.is_name:  # a record has few dates, so half a name tells them apart
        return [] if support else fields
    return (
        [field for field in fields if name_of(field).core <= tight]
        if len(tight) <= _MAX_LOOSE_LABEL and not (cell.is_embedded and binding.claim.figure.kind == "quantity")
        else []
    )


def _beside(binding: Binding, cell: Cell, field: Field) -> Cell | None:
    """A field's value in this cell's own record, or in a record that is named better."""
    cells = [] if cell.in_prose else binding.binder.columns.inside(field, cell.lineage[0])
    own = [other for other in cells[:MAX_CELLS] if other.node is cell.node or len(cells) == 1]
    if own and amounts.is_comparable(binding.claim.figure, own[0]):
        return max([*binding.best_of(field), own[0]], key=binding.fit)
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


def _in_named_record(binding: Binding, cell: Cell) -> Cell | None:
    """The one price of the record that the clause names, when this cell is from a list that the answer never names."""
    figure = binding.claim.figure
    if figure.kind != "money" or not binding.in_clause or not cell.lineage[0].parent or binding.is_computed():
        return None
    if binding.support(cell) or any(binding.fit(cell)):
        return None
    for name in binding.scopes[0]:
        records = islice(name.records, _MAX_QUOTED)
        prices = [
            [other for other in binding.binder.columns.amounts_of(record) if other.name.is_money] for record in records
        ]
        if any(prices) and all(len(each) <= 1 for each in prices):
            other = next(each[0] for each in prices if each)
            return other if other.field != cell.field and not any(_quoting(binding, other)) else None
    return None


def _in_same_text(binding: Binding, cell: Cell) -> Cell | None:
    """In a short text, a figure of the same sort that has the claim's label, when this one has another."""
    figure, label = binding.claim.figure, binding.label
    if not cell.figure or not label.tight or (figure.kind == "quantity" and not figure.unit) or binding.is_computed():
        return None
    labels = {other: words - listed("fillers") for other, words in cell.neighbours()}
    own = next((words for other, words in labels.items() if other.figure is cell.figure), frozenset())
    if not own:
        return None
    alike = (other for other in labels if other.figure and other.figure.kind == cell.figure.kind)
    named = [
        other
        for other in alike
        if own & label.near < labels[other] & label.tight and _is_same_sort(binding, cell, other)
    ]
    return (
        named[0]
        if len(named) == 1 and not any(claim.first == binding.claim.first for claim in _quoting(binding, named[0]))
        else None
    )
