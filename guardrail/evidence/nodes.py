"""The dicts and lists of a source, each knowing its way to the top and the record that it is part of."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from .paths import Key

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


class Nodes(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, at: int, /) -> Node: ...
    def __iter__(self) -> Iterator[Node]: ...


class Rows:
    """The records of a table. An answer cites few of them, so each is made when it is first asked for."""

    __slots__ = ("_made", "_table")

    def __init__(self, table: Node) -> None:
        self._table = table
        self._made: dict[int, Node] = {}

    def __len__(self) -> int:
        return len(self._table.data)

    def __getitem__(self, at: int) -> Node:
        # Nodes are compared by identity, so two threads must end up with the same one.
        return self._made.get(at) or self._made.setdefault(at, Node(self._table.data[at], self._table, at, None, ()))

    def __iter__(self) -> Iterator[Node]:
        return map(self.__getitem__, range(len(self)))


class Owners:
    """The node that holds each number. A table's column is one run of positions."""

    __slots__ = ("_runs", "append")

    def __init__(self) -> None:
        self._runs: list[Node | tuple[Rows, int]] = []
        self.append = self._runs.append

    def extend(self, rows: Rows) -> None:
        self._runs += [(rows, len(self._runs))] * len(rows)

    def __getitem__(self, position: int) -> Node:
        run = self._runs[position]
        return run if isinstance(run, Node) else run[0][position - run[1]]
