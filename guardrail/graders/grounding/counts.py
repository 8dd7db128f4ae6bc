"""Ground a count by the length of the list that it names, and tell counts from numbers that are mere prose."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

from ...evidence.cells import Cell, Document
from ...evidence.decoding import Mixed
from ...evidence.names import name_of
from ...evidence.tree import Node
from ...evidence.words import listed, phrase
from . import schedules
from .answer import Answer, Claim
from .binding import Binding

_MAX_LISTS = 2_000
_MAX_LINES = 200
_NOUN_REACH = 4
_SHORT_QUESTION = 160
_PERIODS = ("day", "week", "month", "year")
"""A list with an item for each of these is counted by them: "the last 12 months"."""
_VAGUE = 2
"""Up to this, a number in words that is nowhere in the evidence is still usually prose: "the two sides"."""
_SMALL = 10
_SCALES = [[low, high] for low in (0, 1) for high in (5, 10, 100)]


class Count(NamedTuple):
    document: Document
    node: Node
    size: int
    is_named: bool = False

    @property
    def path(self) -> str:
        return self.document.index.tree.path(self.node)


def collections(document: Document) -> Iterator[tuple[Node, int]]:
    """A document's lists and its dicts of records, with their sizes."""
    tree = document.index.tree
    for node in tree.lists[:_MAX_LISTS] if not tree.is_scalar else ():
        if not isinstance(node.data, Mixed):
            yield node, len(node.data)
    yield from Counter(holder for holder, _ in tree.keyed).items()


def lists_for(binding: Binding) -> list[Count]:
    """The lists that a claim may count: those that its noun names, or else the main list of each source."""
    claim, documents = binding.claim, binding.binder.documents
    if not _may_count(claim):
        return []
    if claim.figure.unit:
        return list(_of_periods(claim.figure.unit.name, documents))
    nouns = binding.label.tight.union(binding.binder.answer.after(claim, _NOUN_REACH)) - listed("fillers")
    found = [
        Count(document, node, size, not nouns.isdisjoint(_names(node, document)))
        for document in documents
        for node, size in collections(document)
    ]
    binding.binder.effort.spend(len(found))
    if named := [count for count in found if count.is_named]:
        return named
    has_no_noun = claim.figure.spelled and not any(word[0].isalnum() for word in binding.binder.answer.after(claim, 1))
    is_amount = binding.names_an_amount() and not has_no_noun  # "the lowest rate of the three"
    main = [] if is_amount else [count for count in found if _is_main(count.node)]
    return [count._replace(is_named=True) for count in main] if main and _echoes_question(binding) else main


def is_item_value(binding: Binding, cell: Cell) -> bool:
    """Whether a cell is merely inside an item of the list that the claim counts: `qty` of an order, for "4 orders"."""
    holder, nouns = cell.lineage[0].parent, binding.binder.answer.after(binding.claim, 1)
    is_counted = holder is not None and not name_of(holder.prefix).core.isdisjoint(nouns)
    return is_counted and _may_count(binding.claim) and not binding.claim.is_name and not binding.support(cell)


def match(binding: Binding, lists: list[Count]) -> Count | None:
    claim = binding.claim
    parts = _of_named_items(binding) if _may_count(claim) and not claim.figure.unit else ()
    parts = _places(binding) if claim.figure.kind == "ordinal" else parts
    return next((count for count in chain(lists, parts) if count.size == claim.figure.value), None)


def is_prose(binding: Binding, lists: list[Count], partial: bool) -> bool:
    """Whether an unsourced number says nothing about the evidence."""
    claim, figure = binding.claim, binding.claim.figure
    is_list_named = any(count.is_named for count in lists)
    if _may_count(claim) and not is_list_named and _announces_items(binding.binder.answer, claim, partial):
        return True
    answer = binding.binder.answer
    if _is_base_of_a_rate(answer, claim) or _ends_a_scale(binding) or _shows_a_format(answer, claim):
        return True
    if not figure.spelled or figure.kind not in ("quantity", "ordinal") or figure.unit:
        return False
    if figure.value > (_SMALL if claim.matches else _VAGUE) or binding.names_an_amount():
        return False
    counts_a_part = binding.in_sentence > 0
    can_be_named = claim.text.isascii()  # keys are usually English, so a noun in another script names no list
    return counts_a_part or not lists or (can_be_named and not is_list_named)


def _is_base_of_a_rate(answer: Answer, claim: Claim) -> bool:
    """Such as the first figure of "1 USD = 0.86 EUR"."""
    figure = claim.figure
    others = (other.figure for other in answer.neighbours(claim) if other.matches and other.figure.kind == "money")
    is_one = figure.kind == "money" and figure.value == 1
    return is_one and any(other.currencies.isdisjoint(figure.currencies) for other in others)


def _shows_a_format(answer: Answer, claim: Claim) -> bool:
    """Such as the date of "Please give your date of birth (e.g., 01/31/1990)"."""
    lead = [word for word in answer.before(claim, _MAX_LINES) if word.isalnum()]
    return claim.is_name and not listed("examples").isdisjoint(lead[-1:]) and not listed("requests").isdisjoint(lead)


def _ends_a_scale(binding: Binding) -> bool:
    """Such as "rate us from 1 to 5"."""
    claim = binding.claim
    if not claim.in_range or claim.figure.kind != "quantity" or listed("scales").isdisjoint(binding.label.near):
        return False
    ends = [claim, *(other for other in binding.binder.answer.neighbours(claim) if other.first == claim.first)]
    return not claim.figure.unit and sorted(end.figure.value for end in ends) in _SCALES


def _echoes_question(binding: Binding) -> bool:
    """Whether the answer opens by counting what a short question asks for: "Any flights?" "I found two flights."."""
    binder, claim = binding.binder, binding.claim
    nouns = set(binder.answer.after(claim, 1)) - listed("fillers")
    is_opening = claim is binder.answer.claims[0] and not claim.sentence.position
    return is_opening and len(binder.question) <= _SHORT_QUESTION and not nouns.isdisjoint(phrase(binder.question))


def _may_count(claim: Claim) -> bool:
    figure = claim.figure
    is_bare = figure.kind == "quantity" and (not figure.unit or figure.unit.name in _PERIODS) and not claim.in_range
    return is_bare and figure.value >= 0 and figure.step >= 1


def _of_periods(period: str, documents: list[Document]) -> Iterator[Count]:
    wanted = {period, "date"} if period == "day" else {period}
    for document in documents:
        for node, size in collections(document):
            keys = {word for key in _first_item(node) for word in name_of((key,)).words}
            if wanted & (keys | _names(node, document)):
                yield Count(document, node, size)
    if period == "day":
        yield from (Count(document, node, len(node.data)) for document, node in schedules.weeks(documents))


def _of_named_items(binding: Binding) -> Iterator[Count]:
    """How many items have a name or a flag that the clause mentions: "two pending orders"."""
    binder = binding.binder
    for name in (name for names in binding.scopes[:1] for name in names):
        binder.effort.spend(len(name.records))
        holders = Counter(record.parent or record for record in name.records)
        for holder, size in islice(holders.items(), _MAX_LISTS):
            document = binder.columns.document_of(holder)
            yield from (Count(document, holder, size), Count(document, holder, len(holders)))
    for document in binder.documents:
        names = document.index.names
        for field in (field for word in sorted(binding.label.near) for field in names.fields.get(word, ())):
            flags = [(nodes, key) for nodes, key in names.columns[field] if isinstance(nodes[0].data[key], bool)]
            flagged = (node for nodes, key in flags for node in nodes if node.data[key] is True)
            sizes = Counter(node.record.parent for node in flagged)
            yield from (Count(document, holder, size) for holder, size in sizes.items() if holder)


def _places(binding: Binding) -> Iterator[Count]:
    """Where in its list the record that the clause names stands."""
    for name in (name for names in binding.scopes[:1] for name in names if len(name.records) == 1):
        (record,) = name.records
        if record.parent and isinstance(record.key, int):
            yield Count(binding.binder.columns.document_of(record), record, record.key + 1)


def _announces_items(answer: Answer, claim: Claim, partial: bool) -> bool:
    """Whether the figure counts what the answer lists next: "Here are 3 options:"."""
    rest = [word for word in answer.after(claim, _MAX_LINES) if word != "\n"]
    if ":" in rest[: 2 * _NOUN_REACH] and (inline := rest[rest.index(":") + 1 :]):
        depths = accumulate((word == "(") - (word == ")") for word in inline)
        outside = (word for word, depth in zip(inline, depths, strict=True) if depth <= 0)
        gaps = [word == "," or word in listed("separators") for word in outside]
        return 1 + sum(gap and not previous for previous, gap in pairwise([False, *gaps])) == claim.figure.value
    indents: list[int] = []
    for unit in answer.units[claim.sentence.unit + 1 : claim.sentence.unit + _MAX_LINES]:
        if unit.kind == "item":
            indents.append(unit.indent)
        elif not answer.text[unit.start].isspace() and (indents or rest[-1:] == [":"]):
            break
    items = indents.count(indents[0]) if indents else 0
    return items == claim.figure.value > 0 or (partial and rest[-1:] == [":"] and items < claim.figure.value)


def _names(node: Node, document: Document) -> set[str]:
    """What a list's items may be called: by its key or its tool, or by the keys that identify an item."""
    words = set(name_of(node.prefix).words if node.parent else phrase(document.source.name))
    for position, (key, value) in enumerate(_first_item(node).items()):
        if name_of((key,)).is_identity or (isinstance(value, str) and not position):
            words |= name_of((key,)).words
    return words


def _first_item(node: Node) -> dict[str, object]:
    return node.data[0] if isinstance(node.data, list) and node.data and isinstance(node.data[0], dict) else {}


def _is_main(node: Node) -> bool:
    """Whether a list belongs to the source as a whole, and not to one of its records."""
    return node.parent is None or isinstance(node.parent.data, Mixed) or node.record.parent is None
