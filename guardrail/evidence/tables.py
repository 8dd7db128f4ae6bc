"""Decoded data as tables of like records, each held a column at a time. A single object is a table of one row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model.locks import cached_property
from ..text.words import of_kind, stems
from .paths import Key

Keys = tuple[Key, ...]
Field = tuple[str, ...]
"""The names from a record down to a value, such as `("prices", "economy")`."""


class Absent:
    """Stands where a record lacks a key, since None is a value that a source can state."""


ABSENT = Absent()


@dataclass(eq=False)
class Table:
    size: int = 1
    parent: "Table | None" = None
    owners: Sequence[int] = (0,)
    """For each row, the row of the parent that holds it."""
    keys: Sequence[Key] = ()
    """For each row, its position in its list or its key in its map."""
    way: Keys = ()
    """From the parent's record to that list or map."""
    name: Field = ()
    caption: object = None
    """For data inside prose, the part that comes before it."""
    is_parallel: bool = False
    """Whether each column is a list of its own, so that a path has the row after the column."""
    columns: list["Column"] = field(default_factory=list)
    children: list["Table"] = field(default_factory=list)
    lineages: dict[int, tuple["Record", ...]] = field(default_factory=dict, repr=False)
    periods: dict[int, str] = field(default_factory=dict, repr=False)
    """These two keep what has been worked out for some of its rows."""

    def walk(self) -> Iterator["Table"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @cached_property
    def section(self) -> frozenset[str]:
        """The words of the lists that it is in, and of the tool that returned it."""
        own = frozenset(stem for key in self.name for stem in stems(key)) - of_kind("generic")
        return own | self.parent.section if self.parent else own

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """The rows that each row of the parent holds."""
        found: dict[int, list[int]] = {}
        for row, owner in enumerate(self.owners):
            found.setdefault(owner, []).append(row)
        return found


@dataclass(eq=False, slots=True)
class Column:
    table: Table
    way: Keys
    field: Field
    values: Sequence[Any]
    types: set[type]
    role: str = "value"
    """Else `key` for the keys of a map, `length` for the size of a list, or `argument` for what the call asked."""

    def keys_to(self, row: int) -> Keys:
        """The keys from the top of the source to one value."""
        table, keys = self.table, self.way
        if table.parent and table.is_parallel:
            table, row, keys = table.parent, table.owners[row], (*keys, table.keys[row])
        while table.parent:
            table, row, keys = table.parent, table.owners[row], (*table.way, table.keys[row], *keys)
        return keys


class Record(NamedTuple):
    table: Table
    row: int

    def lineage(self) -> tuple["Record", ...]:
        """Itself, then the records around it."""
        table, row = self
        if (found := table.lineages.get(row)) is None:
            outer = Record(table.parent, table.owners[row]).lineage() if table.parent else ()
            found = table.lineages[row] = (self, *outer)
        return found


def take_apart(tables: Iterable[Table]) -> None:
    """Free tables that are no longer used. Their parts refer to each other, and would wait for a full collection."""
    for table in tables:
        vars(table).clear()
