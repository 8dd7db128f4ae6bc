"""Ground a count by the length of the list that it names."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...evidence.cells import Document
from ...evidence.decoding import Mixed
from ...evidence.names import name_of
from ...evidence.tree import Node
from ...evidence.words import listed, phrase
from . import schedules
from .answer import Answer, Claim
from .binding import Binding

_MAX_LISTS = 2_000
_NOUN_REACH = 4
_PERIODS = ("day", "week", "month", "year")
"""A list with an item for each of these is counted by them: "the last 12 months"."""


class Count(NamedTuple):
    document: Document
    node: Node
    size: int
    is_named: bool

    @property
    def path(self) -> str:
        return self.document.index.tree.path(self.node)


def is_count(claim: Claim) -> bool:
    figure = claim.figure
    is_bare = figure.kind == "quantity" and (not figure.unit or figure.unit.name in _PERIODS) and not claim.in_range
    return is_bare and figure.value >= 0 and figure.value == int(figure.value) and figure.step >= 1


def candidates(answer: Answer, binding: Binding, documents: list[Document]) -> list[Count]:
    """The lists that a claim may count: those that its noun names, or else the main list of each source."""
    claim = binding.claim
    if unit := claim.figure.unit:
        return list(_periods(unit.name, documents))
    nouns = (binding.label.tight | set(answer.after(claim, _NOUN_REACH))) - listed("fillers")
    names_a_field = any(cell.is_amount for field in binding.named_fields() for cell in binding.best_of(field)[:1])
    found = [
        Count(document, node, size, not nouns.isdisjoint(_names(node, document)))
        for document in documents
        for node, size in collections(document)
    ]
    return [count for count in found if count.is_named] or [
        count for count in found if _is_main(count.node) and not names_a_field
    ]


def _periods(period: str, documents: list[Document]) -> Iterator[Count]:
    for document in documents:
        for node, size in collections(document):
            first = node.data[0] if isinstance(node.data, list) and node.data else None
            keys = {word for key in first for word in name_of((key,)).words} if isinstance(first, dict) else set()
            if period in keys | _names(node, document) or (period == "day" and "date" in keys):
                yield Count(document, node, size, False)
    if period == "day":
        yield from (Count(document, node, len(node.data), False) for document, node in schedules.weeks(documents))


def of_named_records(binding: Binding, documents: list[Document]) -> Iterator[Count]:
    """How many items of a list have a name or a flag that the clause mentions: "two pending orders"."""
    if binding.claim.figure.unit:
        return
    for name in (name for names in binding.scopes[:1] for name in names):
        holders = Counter(record.parent or record for record in name.records)
        for document in documents:
            for holder, size in holders.items():
                if holder.lineage()[-1] is document.index.tree.root:
                    yield Count(document, holder, size, False)
                    yield Count(document, holder, len(holders), False)
    for document in documents:
        for word in sorted(binding.label.near & document.index.names.fields.keys()):
            for field in document.index.names.fields[word]:
                places = document.index.names.columns[field]
                flagged = Counter(
                    node.record.parent for nodes, key in places for node in nodes if node.data[key] is True
                )
                yield from (Count(document, holder, size, False) for holder, size in flagged.items() if holder)


def counts_own_list(answer: Answer, claim: Claim) -> bool:
    """Whether the figure announces the items that follow it: "Here are 3 options:"."""
    rest = answer.words[claim.last : claim.sentence.last]
    if ":" in rest[: _NOUN_REACH * 2] and (inline := [word for word in rest[rest.index(":") + 1 :] if word != "\n"]):
        gaps = [word == "," or word in listed("separators") for word in inline]
        return 1 + sum(gap and not previous for previous, gap in pairwise([False, *gaps])) == claim.figure.value
    following = (unit for unit in answer.units[claim.sentence.unit + 1 :][:200] if unit.kind != "blank")
    items: list[int] = []
    for unit in following:
        if unit.kind == "item":
            items.append(unit.indent)
        elif items and not answer.text[unit.start].isspace():
            break
    return bool(items) and items.count(items[0]) == claim.figure.value


def collections(document: Document) -> Iterator[tuple[Node, int]]:
    tree = document.index.tree
    for node in tree.lists[:_MAX_LISTS] if not tree.is_scalar else ():
        if not isinstance(node.data, Mixed):
            yield node, len(node.data)
    for holder, size in Counter(record.parent for record in tree.keyed).items():
        if holder:
            yield holder, size


def _names(node: Node, document: Document) -> set[str]:
    """What a list's items may be called: by its key, by the keys that identify an item, or by its tool."""
    words = set(name_of(node.prefix).words) if node.parent else set(phrase(document.source.name))
    first = node.data[0] if isinstance(node.data, list) and node.data else None
    if isinstance(first, dict):
        for key, value in first.items():
            name = name_of((key,))
            if name.is_identity or (isinstance(value, str) and key == next(iter(first))):
                words |= name.words
    return words


def _is_main(node: Node) -> bool:
    return node.outer is not None and node.outer.parent is None if node.parent and not _in_mixed(node) else True


def _in_mixed(node: Node) -> bool:
    return node.parent is not None and isinstance(node.parent.data, Mixed)
