"""Recognise, without binding it, a claim that plainly has no rival. Most claims of a good answer are like that."""

from collections.abc import Collection

from ...evidence.cells import Cell
from ...evidence.tree import Field
from .answer import Claim
from .binding import Binder
from .mentions import Name

_MAX_NAMES = 12


def cell_of(binder: Binder, claim: Claim) -> Cell | None:
    """A cell that has the claim's value, where the answer cannot be naming another field or another record."""
    if claim.header or claim.figure.kind == "time":
        return None
    if not claim.is_name and claim.first in binder.mentions.covered and (cell := _in_label(binder, claim)):
        return cell
    clause = binder.layout.clause(claim)
    words = frozenset(binder.answer.words[clause.start : clause.stop])
    found = None
    for match in claim.matches[:_MAX_NAMES]:
        cell = match.cell
        if (
            not (match.fault or cell.in_prose)
            and _is_best_field(binder, claim, cell, words)
            and _is_only_record(binder, claim, cell)
        ):
            if match.exact:
                return cell
            found = found or cell
    return found


def _in_label(binder: Binder, claim: Claim) -> Cell | None:
    """The name that the figure is a part of, as in "Pier 39"."""
    names = binder.mentions.around(claim)
    cells = (match.cell for match in claim.matches[:_MAX_NAMES] if match.cell.is_embedded)
    return next((cell for cell in cells if any(name.covers(cell) for name in names)), None)


def _is_best_field(binder: Binder, claim: Claim, cell: Cell, words: frozenset[str]) -> bool:
    """Whether no field has every word of the clause that this one has, and more."""
    fields = binder.fields
    if support := fields.shared(cell.field, words):
        others = fields.with_word(min(support))
        return len(others) == 1 or not any(support < fields.shared(other, words) for other in others)
    if claim.figure.kind != "date":  # with no field named, only a small whole number may be there by chance
        is_telling = cell.value % 1 != 0 and not cell.lineage[0].parent and not claim.is_name
        return is_telling and not fields.among(words)
    return not any(_may_hold_dates(binder, other) for word in fields.among(words) for other in fields.with_word(word))


def _may_hold_dates(binder: Binder, field: Field) -> bool:
    columns = (column for document in binder.documents for column in document.index.names.columns.get(field, ()))
    samples = (nodes[0].data[key] for nodes, key in columns)
    return any(value is None or (isinstance(value, str) and not value.replace(" ", "").isalpha()) for value in samples)


def _is_only_record(binder: Binder, claim: Claim, cell: Cell) -> bool:
    """Whether the field has no other cell, or this one has every name that could point to another."""
    if binder.columns.size(cell.field) == 1 and (not cell.figure or cell.figure.kind == "date"):
        return True
    record, mentions = cell.lineage[0], binder.mentions
    if record not in mentions.singled_out:
        return False
    names: Collection[Name] = mentions.names
    if claim.figure.kind == "date":  # one date does not say which record another belongs to
        names = mentions.undated
    elif not claim.is_name:
        nearby = mentions.within(range(claim.sentence.first, claim.sentence.last))
        names = nearby if any(len(name.records) == 1 and record in name.records for name in nearby) else names
    return len(names) <= _MAX_NAMES and all(name.covers(cell) for name in names)
