"""One walk over decoded evidence, which notes where every number and string is and builds nothing else."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise
from math import fabs, isfinite
from typing import Any

from ..grader import Unchecked
from ..limits import MAX_DEPTH
from . import paths
from .decoding import Mixed
from .paths import Key

_NUMBERS = {int, float, Decimal}
_MIN_TABLE = 8

Field = tuple[Key, ...]
"""The keys from a record down to a value, such as `("prices", "economy")`."""


class Node:
    """A dict or a list of the evidence.

    A record is a node that stands for one thing among others like it: an item of a list, one of several dicts with
    the same keys, or the whole source. Every other node is part of the record around it.
    """

    __slots__ = ("columns", "data", "key", "outer", "parent", "prefix")

    def __init__(self, data: Any, parent: "Node | None", key: Key, outer: "Node | None", prefix: Field) -> None:
        self.data = data
        self.parent = parent
        self.key = key
        self.outer = outer
        """The record that this node is part of, or None if it is a record itself."""
        self.prefix = prefix
        self.columns: list[str] | None = None
        """The headers of a row that is a plain list."""

    @property
    def record(self) -> "Node":
        return self.outer or self

    def lineage(self) -> list["Node"]:
        """Its record, then the records around that one."""
        records = [self.outer or self]
        while parent := records[-1].parent:
            records.append(parent.outer or parent)
        return records

    def field(self, key: Key) -> Field:
        if isinstance(key, str):
            return (*self.prefix, key)
        if self.columns and key < len(self.columns):
            return (self.columns[key],)
        return self.prefix or (key,)

    def way(self, key: Key | None = None) -> list[Key]:
        """The keys from the top of the source to this node, or to one of its values."""
        way = self.parent.way(self.key) if self.parent else []
        return way if key is None else [*way, key]

    def entries(self) -> Iterable[tuple[Key, Any]]:
        return self.data.items() if isinstance(self.data, dict) else enumerate(self.data)


class Entry(Node):
    """One number of a dict whose keys are names or dates, such as `{"2026-01": 5, "2026-02": 7}`, as a record."""

    __slots__ = ()

    def field(self, key: Key) -> Field:
        return self.prefix

    def way(self, key: Key | None = None) -> list[Key]:
        return super().way()


class Slice(Node):
    """The values at one position of parallel lists, such as `{"dates": [...], "prices": [...]}`, as a record."""

    __slots__ = ()

    def way(self, key: Key | None = None) -> list[Key]:
        return [*self.parent.way(key), self.key] if self.parent else []


Place = tuple[Node, Key]


class Tree:
    """The values of one source, in flat lists. Values under an untrusted path are left out."""

    def __init__(self, data: Any, untrusted: tuple[str, ...] = ()) -> None:
        self.sizes: list[float] = []
        """The magnitude of each number, with its place at the same position of `owners` and `slots`."""
        self.owners: list[Node] = []
        self.slots: list[Key] = []
        self.strings: dict[str, list[Place]] = {}
        self.layouts: dict[tuple[Field, Field], list[Node]] = {}
        """The dicts, by their prefix and their keys."""
        self.lists: list[Node] = []
        self.keyed: dict[Place, Node] = {}
        """The records that a dict holds, for which the key is a name."""
        self.captions: dict[Node, object] = {}
        """For data inside prose, the part that comes before it."""
        self.is_scalar = not isinstance(data, dict | list)
        if untrusted:
            data = _without(data, [], untrusted)
        self.root = Node(data if isinstance(data, dict | list) else [data], None, 0, None, ())
        self._visit(self.root, 0)

    def path(self, node: Node, key: Key | None = None) -> str:
        return "$" if self.is_scalar else paths.build(node.way(key))

    def _visit(self, node: Node, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Unchecked(f"a source is nested deeper than the limit of {MAX_DEPTH}")
        data, inner = node.data, []
        is_dict = isinstance(data, dict)
        if is_dict and (node.outer or not node.parent) and _is_series(data):
            for key, value in data.items():
                self.keyed[node, key] = entry = Entry({key: value}, node, key, None, node.prefix)
                self._visit(entry, depth + 1)
            return
        if is_dict:
            self.layouts.setdefault((node.prefix, tuple(data)), []).append(node)
        else:
            self.lists.append(node)
            if len(data) >= _MIN_TABLE and self._read_table(node):
                return
        sizes, owners, slots = self.sizes, self.owners, self.slots
        for key, value in data.items() if is_dict else enumerate(data):
            kind = type(value)
            if kind in _NUMBERS and isfinite(value):
                sizes.append(fabs(value))
                owners.append(node)
                slots.append(key)
            elif kind is str:
                self.strings.setdefault(value, []).append((node, key))
            elif isinstance(value, dict | list):
                inner.append((key, value))
        if inner:
            for child in self._parts(node, inner) if is_dict else _items(node, inner):
                if isinstance(data, Mixed) and isinstance(child.key, int) and child.key:
                    self.captions[child] = data[child.key - 1]
                self._visit(child, depth + 1)

    def _read_table(self, table: Node) -> bool:
        """Read a list of like dicts a column at a time, which is several times quicker. False if it is not one."""
        rows = table.data
        if set(map(type, rows)) != {dict} or len(set(map(tuple, rows))) > 1:
            return False
        columns = list(zip(*map(dict.values, rows), strict=True))
        kinds = [set(map(type, column)) for column in columns]
        if not all(
            kind == {str} or (kind <= _NUMBERS and all(map(isfinite, column)))
            for kind, column in zip(kinds, columns, strict=True)
        ):
            return False
        nodes = [Node(row, table, at, None, ()) for at, row in enumerate(rows)]
        self.layouts.setdefault(((), tuple(rows[0])), []).extend(nodes)
        for key, kind, column in zip(rows[0], kinds, columns, strict=True):
            if kind == {str}:
                for value, node in zip(column, nodes, strict=True):
                    self.strings.setdefault(value, []).append((node, key))
            else:
                self.sizes += map(fabs, column)
                self.owners += nodes
                self.slots += [key] * len(nodes)
        return True

    def _parts(self, node: Node, inner: list[tuple[Any, Any]]) -> list[Node]:
        named = [(key, value) for key, value in inner if isinstance(value, dict) and _has_a_name(key, value)]
        twins = {key for pair in pairwise(named) if _alike(pair[0][1], pair[1][1]) for key, _ in pair}
        parallel = _parallel(inner) if len(inner) > 1 else {}
        parts: list[Node] = [
            Slice(dict(zip(parallel, values, strict=True)), node, at, None, ())
            for at, values in enumerate(zip(*parallel.values(), strict=True))
        ]
        for key, value in inner:
            if key in twins:
                parts.append(self.keyed.setdefault((node, key), Node(value, node, key, None, ())))
            else:
                part = Node(value, node, key, node.record, node.field(key))
                (self.lists if key in parallel else parts).append(part)
        return parts


def _is_name(key: str) -> bool:
    return key[:1].isdigit() or (key[:1].isupper() and (key.isalnum() or key.istitle()))


def _is_series(data: dict[str, Any]) -> bool:
    return len(data) > 1 and all(_is_name(key) and type(value) in _NUMBERS for key, value in data.items())


def _has_a_name(key: str, data: dict[str, Any]) -> bool:
    """`prices` and `seats` may have the same keys, and are still two fields and not two records."""
    return _is_name(key) or str in map(type, data.values())


def _parallel(inner: list[tuple[Any, Any]]) -> dict[str, list[Any]]:
    """The lists of a dict that are columns of one table: as long as each other, with labels and with numbers."""
    lists = {key: value for key, value in inner if isinstance(value, list) and len(value) > 1}
    if len(lists) < 2 or len(set(map(len, lists.values()))) > 1:
        return {}
    kinds = {type(item) for value in lists.values() for item in value}
    return lists if str in kinds and kinds & _NUMBERS and not kinds & {dict, list} else {}


def _items(node: Node, inner: list[tuple[Any, Any]]) -> list[Node]:
    items = [Node(value, node, key, None, ()) for key, value in inner]
    if isinstance(items[-1].data, list) and (columns := _headers(node, len(items[-1].data))):
        for item in items:
            item.columns = columns
    return items


def _headers(rows: Node, width: int) -> list[str] | None:
    """The headers of rows that are lists: a list of words beside the rows, or the first row."""
    beside = rows.parent.data.values() if rows.parent and isinstance(rows.parent.data, dict) else ()
    for row in (*beside, rows.data[0]):
        if isinstance(row, list) and len(row) == width and all(_is_header(cell) for cell in row):
            return row
    return None


def _is_header(cell: object) -> bool:
    return isinstance(cell, str) and cell[:1].isalpha()


def _alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return 2 * len(one.keys() & other.keys()) >= max(len(one), len(other))


def _without(data: Any, keys: list[Key], patterns: tuple[str, ...]) -> Any:
    """A copy in which whatever the patterns cover is null, so that the other paths stay as they were."""
    if len(keys) > MAX_DEPTH:
        raise Unchecked(f"a source is nested deeper than the limit of {MAX_DEPTH}")
    if any(paths.matches(keys, pattern) for pattern in patterns):
        return None
    if isinstance(data, dict):
        return {key: _without(value, [*keys, key], patterns) for key, value in data.items()}
    if isinstance(data, list):
        return type(data)(_without(value, [*keys, at], patterns) for at, value in enumerate(data))
    return data
