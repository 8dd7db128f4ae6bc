"""Find the cell that an answer names instead of one that merely has the right value.

A cell stands unless the answer clearly names a rival: the same field of another record, or another field. When
nothing is clearly named, every cell stands.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from ...evidence.cells import Cell
from ...evidence.names import name_of
from ...evidence.tree import NUMBERS, Field, Node
from ...evidence.words import listed, split_key
from . import measures
from .answer import Claim
from .binding import MAX_CELLS, Binding
from .mentions import Name

_MAX_RIVALS = 8
_SIBLING_REACH = 5
_MAX_LOOSE_LABEL = 3
_MAX_STATUS_LINE = 200
"""In a longer text, the words around a bare number do not say what it counts."""
_MAX_TARGET_VALUES = 2
"""A record that was fetched twice may have two values, and still be clearly named."""


def rival(binding: Binding, cell: Cell) -> Cell | None:
    claim = binding.claim
    if claim.is_name and claim.figure.kind not in ("date", "time"):
        return _for_a_code(binding, cell) if claim.figure.kind == "identifier" else None
    if cell.in_prose:
        return _in_other_field(binding, cell) or _in_same_text(binding, cell)
    return (
        _in_other_record(binding, cell)
        or _in_other_field(binding, cell)
        or _in_twin_field(binding, cell)
        or _in_sibling_key(binding, cell)
        or _in_named_record(binding, cell)
    )


def null_field(binding: Binding, cell: Cell | None = None) -> Field | None:
    """A field that the label names in full, and better than this cell's, and that has no value in any record."""
    label = binding.label
    support = binding.support(cell) if cell else frozenset()
    if label.tight <= support or (cell and cell.in_prose):
        return None
    for field in binding.named_fields()[:1]:
        is_named = name_of(field).core <= label.tight and support < binding.binder.fields.shared(field, label.near)
        if is_named and binding.binder.columns.is_null(field):
            return field
    return None


def _for_a_code(binding: Binding, cell: Cell) -> Cell | None:
    """An id says which record is meant. Only a code that is given as an attribute can be wrong: "gate B12"."""
    if cell.in_prose or cell.is_embedded or cell.name.is_identity or not binding.support(cell):
        return None
    other = _in_other_record(binding, cell)
    return other if other and any(binding.fit(other)[: binding.in_sentence]) and not _quoting(binding, other) else None


def _in_other_record(binding: Binding, cell: Cell) -> Cell | None:
    """A cell of the same field that has every name that this one has, and one more that this one contradicts."""
    held: list[Name] = []
    for level, names in enumerate(binding.scopes[: binding.in_clause] if cell.is_embedded else binding.scopes):
        held += [name for name in names if name.covers(cell)]
        missing = sorted((name for name in names if name not in held), key=lambda name: len(name.records))
        found = (other for name in missing for other in _with_name(binding, cell, name, held))
        if rivals := list(islice(found, _MAX_RIVALS)):
            is_inherited = level >= binding.in_clause and not binding.claim.header
            for claim in (claim for other in rivals for claim in _quoting(binding, other)):
                # "HAT142 costs 121, against 173" has given the named record its value, and moves on.
                if _may_be_a_score(binding, cell) if claim.first == binding.claim.first else is_inherited:
                    return None
            return max(rivals, key=binding.fit)
    return None


def _with_name(binding: Binding, cell: Cell, name: Name, held: list[Name]) -> Iterator[Cell]:
    columns, wanted = binding.binder.columns, [name, *held]
    fewest = min((columns.named(cell.field, each) for each in wanted), key=len)[:MAX_CELLS]
    for other in fewest:
        binding.binder.effort.spend(1)
        is_named = all(each.covers(other) for each in wanted)
        if is_named and name.rules_out(cell, other) and _is_same_sort(binding, cell, other):
            yield other


def _may_be_a_score(binding: Binding, cell: Cell) -> bool:
    """Whether a pair such as "104-79" can set two records side by side, and not two fields of one."""
    return not binding.support(cell) or cell.name.is_money or len(binding.binder.columns.beside(cell)) == 2


def _quoting(binding: Binding, cell: Cell) -> list[Claim]:
    """The other claims of the sentence that have this cell's value, and whose labels name no other field."""
    binder, found = binding.binder, []
    for claim in binder.answer.neighbours(binding.claim):
        if not claim.is_implied and any(match.cell.is_same(cell) for match in claim.matches):
            label = binder.fields.label(claim, binder.layout.clause(claim))
            if binder.fields.shared(cell.field, label.near) or not binder.fields.among(label.tight):
                found.append(claim)
    return found


def _is_same_sort(binding: Binding, cell: Cell, other: Cell) -> bool:
    """One column can hold all sorts of things, as the values of a table of specifications do."""
    if cell.figure and other.figure:
        if len({figure.unit and figure.unit.dimension for figure in (cell.figure, other.figure)}) > 1:
            return False
        if cell.is_embedded and not cell.in_prose and not binding.support(cell) <= binding.support(other):
            return False
    return measures.is_comparable(binding.claim.figure, other)


def _in_other_field(binding: Binding, cell: Cell) -> Cell | None:
    """A cell of a field that the label names better, in this cell's record or in one that is clearly meant."""
    binder, label, support = binding.binder, binding.label, binding.support(cell)
    if label.tight <= support:
        return None
    named = binding.named_fields()
    for field in dict.fromkeys((*named, *_named_further_off(binding, cell, support))):
        shared = binder.fields.shared(field, label.near)
        if field == cell.field or not support < shared or shared & label.tight <= support or binding.is_computed(field):
            continue
        other = _beside(binding, cell, field) or (_elsewhere(binding, cell, field) if field in named else None)
        if other and not _lacks_the_unit(binding.claim, cell, other) and not _counts_prices(binding, other):
            # In "the price fell from 79 to 59", the price has its value, and 79 is something else.
            return None if any(_takes_label(binding, each, shared) for each in _quoting(binding, other)) else other
    return None


def _takes_label(binding: Binding, other: Claim, label: frozenset[str]) -> bool:
    """Whether the words are in another claim's clause, or it is the 401 of "401 of 468 used"."""
    words, clause = binding.binder.answer.words, binding.binder.layout.clause(other)
    between = words[other.last : binding.claim.first]
    is_part = 0 < len(between) <= 2 and between[-1] in listed("partitives")
    return is_part or label.issubset(words[clause.start : clause.stop])


def _lacks_the_unit(claim: Claim, cell: Cell, other: Cell) -> bool:
    """Whether only this cell is measured as the claim is. "A 30-year loan" is about the term, not the loan's amount."""
    if claim.figure.kind == "percent" and abs(cell.value) <= 1 < abs(other.value) / 100:
        return True  # a share beside the count that it is a share of
    unit, held = claim.figure.unit, cell.measure.own.unit
    is_measured = unit and held and unit.dimension == held.dimension != "ratio"
    is_other_sort = other.name.is_money or other.name.is_count or (unit and unit.dimension == "duration")
    return bool(is_measured and is_other_sort) and not any(hint.unit for hint in other.measure)


def _counts_prices(binding: Binding, other: Cell) -> bool:
    """Whether the claim says how many there are of what the other cell prices: "360 payments", `down_payment`."""
    claim, written = binding.claim, binding.binder.answer.written
    is_plural = claim.last < len(written) and name_of((written[claim.last],)).is_plural
    return claim.figure.kind == "quantity" and is_plural and other.name.is_money and not other.name.is_plural


def _in_sibling_key(binding: Binding, cell: Cell) -> Cell | None:
    """One of several like values whose own word the clause has, when the sentence lacks this one's: `p95` and `p99`."""
    node, claim, answer = cell.node, binding.claim, binding.binder.answer
    if not isinstance(cell.key, str) or cell.is_embedded or claim.in_range or binding.is_computed():
        return None
    if not node.outer and not _has_kin(node, cell.key):
        return None
    close = (*answer.before(claim, _SIBLING_REACH), *answer.after(claim, _SIBLING_REACH))
    near = _split(binding.label.near.intersection(close))
    if near & listed("inclusions"):
        return None
    own, said = name_of((cell.key,)).words, _split(answer.words[claim.sentence.first : claim.sentence.last])
    is_breakdown = bool(node.outer) and all(type(value) in NUMBERS for _, value in islice(node.entries(), MAX_CELLS))
    named = []
    for key, _ in islice(node.entries(), MAX_CELLS):
        words = name_of((key,)).words
        is_named = words - own and words - own <= near and (own - words).isdisjoint(said)
        if (
            is_named
            and own - words
            and (is_breakdown or words & own or _are_years(own | words))
            and own.isdisjoint(listed("sums"))
        ):
            named += cell.document.cells_at(node, key)
    if len(named) != 1 or named[0].measure != cell.measure or _quoting(binding, named[0]):
        return None
    return named[0] if _is_same_sort(binding, cell, named[0]) else None


def _has_kin(node: Node, key: str) -> bool:
    """Whether a key is a year, or shares a word with another of its record."""
    own, others = name_of((key,)).words, (other for other, _ in islice(node.entries(), MAX_CELLS) if other != key)
    return _are_years(own) or any(not own.isdisjoint(name_of((other,)).words) for other in others)


def _split(words: Iterable[str]) -> set[str]:
    """With the parts of a word such as FY2025, as a key has them."""
    return {part for word in words for part in (split_key(word) if word[-1:].isdigit() else (word,))}


def _are_years(words: frozenset[str]) -> bool:
    return all(len(word) == 4 and word.isdigit() for word in words)


def _in_twin_field(binding: Binding, cell: Cell) -> Cell | None:
    """The same key in the dict beside this one, if the clause names only that dict: `control` and `variant`."""
    node, near = cell.node, binding.label.near
    if not node.outer or not node.parent or name_of((node.key,)).words & near or binding.is_computed():
        return None
    for key, value in islice(node.parent.entries(), MAX_CELLS):
        words = name_of((key,)).words
        if isinstance(value, dict) and cell.key in value and words and words <= binding.label.tight:
            others = binding.binder.columns.inside((*node.prefix[:-1], key, cell.key), cell.lineage[0])
            return others[0] if others and _is_same_sort(binding, cell, others[0]) else None
    return None


def _named_further_off(binding: Binding, cell: Cell, support: frozenset[str]) -> list[Field]:
    """Fields that the label names through some other word: "systolic pressure is", "delivery is expected on"."""
    tight = binding.label.tight
    if binding.claim.is_name:  # a record has few dates, so half a name tells them apart
        return [] if support else binding.fields_with(sorted(tight))
    if len(tight) > _MAX_LOOSE_LABEL or (cell.is_embedded and binding.claim.figure.kind == "quantity"):
        return []
    return [field for field in binding.fields_with(sorted(tight)) if name_of(field).core <= tight]


def _beside(binding: Binding, cell: Cell, field: Field) -> Cell | None:
    """A field's value in this cell's own record, or in a record that is named better."""
    cells = [] if cell.in_prose else binding.binder.columns.inside(field, cell.lineage[0])
    own = [other for other in cells[:_MAX_RIVALS] if other.node is cell.node or len(cells) == 1]
    if own and measures.is_comparable(binding.claim.figure, own[0]):
        return max([*binding.best_of(field), own[0]], key=binding.fit)
    return None


def _elsewhere(binding: Binding, cell: Cell, field: Field) -> Cell | None:
    """A field's value in another place, if the answer names it clearly enough to discredit this cell."""
    if not (targets := binding.best_of(field)):
        return None
    target, fit = targets[0], binding.fit(targets[0])
    is_clear = len(targets) == 1 or (any(fit) and len({each.shown for each in targets}) <= _MAX_TARGET_VALUES)
    if not is_clear or fit < binding.fit(cell):
        return None
    if cell.in_prose and cell.document.source.index > target.document.source.index:
        return None  # someone has spoken since, perhaps to change it
    name = target.name
    return target if any(fit[: binding.in_sentence]) or name.core <= binding.label.tight <= name.words else None


def _in_named_record(binding: Binding, cell: Cell) -> Cell | None:
    """The one price of the record that the clause names, when this cell is from a list that the answer never names."""
    if binding.claim.figure.kind != "money" or not binding.in_clause or not cell.lineage[0].parent:
        return None
    if binding.is_computed() or binding.support(cell) or any(binding.fit(cell)):
        return None
    for name in binding.scopes[0]:
        records = map(binding.binder.columns.amounts_of, islice(name.records, _MAX_RIVALS))
        prices = [[other for other in record if other.name.is_money] for record in records]
        if max(map(len, prices)) == 1:
            other = max(prices, key=len)[0]
            return other if other.field != cell.field and not _quoting(binding, other) else None
    return None


def _in_same_text(binding: Binding, cell: Cell) -> Cell | None:
    """In a short text, a figure of the same sort that has the claim's label, when this one has another."""
    claim, label = binding.claim, binding.label
    is_bare = claim.figure.kind == "quantity" and not claim.figure.unit
    is_status_line = cell.document.index.tree.is_scalar and len(cell.text) <= _MAX_STATUS_LINE
    if not cell.figure or not label.tight or (is_bare and not is_status_line) or binding.is_computed():
        return None
    labels = {other: words - listed("fillers") for other, words in cell.neighbours()}
    own = next((words for other, words in labels.items() if other.figure is cell.figure), frozenset())
    alike = (other for other in labels if other.figure and other.figure.kind == cell.figure.kind)
    named = [other for other in alike if own and own & label.near < labels[other] & label.tight]
    if len(named) != 1 or not _is_same_sort(binding, cell, named[0]):
        return None
    return None if any(other.first == claim.first for other in _quoting(binding, named[0])) else named[0]
