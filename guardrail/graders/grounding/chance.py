"""Tell when a source holds a claim's value only by chance, as a table of small numbers holds most of them."""

from ...evidence.cells import Cell
from ...evidence.words import listed
from .binding import Binding
from .formulas import Formula

_FEW_ITEMS, _MANY_ITEMS = 4, 12


def is_coincidence(binding: Binding, cell: Cell) -> bool:
    """Whether the number was bound to be somewhere, and nothing ties the claim to this cell."""
    if binding.claim.is_name or cell.in_prose or cell.is_embedded:
        return False
    if _is_item_for_a_total(binding, cell):
        return True
    return not binding.support(cell) and cell.document.index.is_dense(cell.value) and _points_elsewhere(binding, cell)


def stored_result(binding: Binding, formula: Formula) -> Cell | None:
    """The cell in which the source gives this result itself, beside its operands. That is no coincidence."""
    holders = {term.cell.lineage[0].parent for term in formula.terms if term.cell and not term.cell.in_prose}
    for match in binding.claim.matches:
        cell = match.cell
        is_beside = holders == {cell.lineage[0].parent} and binding.binder.columns.size(cell.field) <= _FEW_ITEMS
        if match.exact and not match.fault and is_beside and abs(cell.value) >= _MANY_ITEMS * binding.claim.figure.step:
            return cell
    return None


def _is_item_for_a_total(binding: Binding, cell: Cell) -> bool:
    """Whether a price that is called a total or a difference is one of many items, which the answer never names."""
    binder, cues = binding.binder, binding.label.tight & listed("sums", "differences")
    if binding.claim.figure.kind != "money" or cues <= cell.name.words:
        return False
    return cell.lineage[0] not in binder.mentions.singled_out and binder.columns.size(cell.field) >= _MANY_ITEMS


def _points_elsewhere(binding: Binding, cell: Cell) -> bool:
    claim = binding.claim
    is_bare = claim.figure.kind == "quantity" and not claim.figure.unit
    if binding.names_an_amount() or (is_bare and cell.measure.own.unit):
        return True
    other_ends = (other for other in binding.binder.answer.neighbours(claim) if other.first == claim.first)
    partners = [match.cell for other in other_ends for match in other.matches]
    if any(partner.field == cell.field and any(binding.fit(partner)) for partner in partners):
        return False  # a score: one field of two records, of which the answer names one
    if partners and not any(partner.node is cell.node or partner.field == cell.field for partner in partners):
        return True
    scopes = ([name for name in names if name.is_proper and not name.is_inside(cell)] for names in binding.scopes)
    nearest = next(filter(None, scopes), [])
    return bool(nearest) and not any(name.covers(cell) for name in nearest)
