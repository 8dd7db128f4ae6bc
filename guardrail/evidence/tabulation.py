"""Find the tables in decoded data: lists of records, maps of names to records, bare rows and parallel lists."""

from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from typing import Any

from ..model.grader import Unchecked
from ..model.limits import MAX_DEPTH
from ..text.words import split_key
from .decoding import Mixed
from .paths import Key
from .tables import ABSENT, Absent, Column, Field, Keys, Table

_NESTED = {dict, list, Mixed}
_SPARSEST = 8
"""Records with this many times more keys among them than each has are not one table."""


def tabulate(data: Any, name: str = "", headers: Sequence[str] = ()) -> Table:
    """The root table. `headers` name the cells of bare rows, as the query that returned them does."""
    root = Table(name=(name,))
    _Tabulator(headers).add(root, [data], (), (), 0)
    return root


class _Tabulator:
    def __init__(self, headers: Sequence[str]) -> None:
        self._headers = headers

    def add(self, table: Table, values: Sequence[Any], way: Keys, name: Field, depth: int) -> None:
        """Add what each record of a table holds at one place."""
        types = set(map(type, values))
        if types.isdisjoint(_NESTED):
            table.columns.append(Column(table, way, name, values, types))
            return
        if depth > MAX_DEPTH:
            raise Unchecked(f"a source is nested deeper than the limit of {MAX_DEPTH}")
        if plain := types - _NESTED - {Absent}:
            scalars = [ABSENT if type(value) in _NESTED else value for value in values]
            table.columns.append(Column(table, way, name, scalars, plain | {Absent}))
        if dict in types:
            self._add_dicts(table, values if len(types) == 1 else _only(dict, values, {}), way, name, depth + 1)
        if list in types:
            self._add_lists(table, _only(list, values, None), way, name, depth + 1)
        for owner, parts in enumerate(values) if Mixed in types else ():
            for at, part in enumerate(parts) if type(parts) is Mixed else ():
                child = _child(table, [owner], [at], way, name, caption=parts[at - 1] if at else None)
                self.add(child, [part], (), name if isinstance(part, str) else (), depth + 1)

    def _add_dicts(self, table: Table, dicts: Sequence[dict[str, Any]], way: Keys, name: Field, depth: int) -> None:
        keys = dict.fromkeys(chain.from_iterable(dicts))
        is_sparse = len(keys) * len(dicts) > _SPARSEST * (sum(map(len, dicts)) + len(dicts))
        named = keys if is_sparse else _record_keys(next(filter(None, dicts), {}), keys, len(dicts))
        if named:
            entries = [(at, key, value) for at, held in enumerate(dicts) for key, value in held.items() if key in named]
            owners, labels, items = zip(*entries, strict=True)
            child = _child(table, owners, labels, way, name)
            child.columns.append(Column(child, (), (), labels, {str}, "key"))
            self.add(child, items, (), () if type(items[0]) is dict else name, depth)
        parallel = _parallel_keys(dicts[0]) if len(dicts) == 1 and not named else ()
        if parallel:
            size = len(dicts[0][parallel[0]])
            child = _child(table, [0] * size, range(size), way, name, is_parallel=True)
            for key in parallel:
                self.add(child, dicts[0][key], (*way, key), (key,), depth)
        for key in keys:
            if key not in named and key not in parallel:
                values = list(map(dict.get, dicts, repeat(key), repeat(ABSENT)))
                self.add(table, values, (*way, key), (*name, str(key)), depth)

    def _add_lists(self, table: Table, lists: list[Any], way: Keys, name: Field, depth: int) -> None:
        if table.parent and (found := _wrapped_cells(lists)) and (headers := _names(table.parent, len(found), name)):
            for at, (header, (key, values)) in enumerate(zip(headers, found, strict=True)):
                self.add(table, values, (*way, at, key), (header,), depth)
            return
        lengths = [ABSENT if held is None else len(held) for held in lists]
        table.columns.append(Column(table, way, name, lengths, set(map(type, lengths)), "length"))
        keys: Sequence[Key]
        if len(lists) == 1:
            items, owners, keys = lists[0], [0] * len(lists[0]), range(len(lists[0]))
        else:
            items = [item for held in lists for item in held or ()]
            owners = [owner for owner, held in enumerate(lists) for _ in held or ()]
            keys = [at for held in lists for at in range(len(held or ()))]
        if not items:
            return
        if not _are_rows(items):
            child = _child(table, owners, keys, way, name)
            self.add(child, items, (), () if type(items[0]) is dict else name, depth)
            return
        headers = _names(table, len(items[0]), ()) or (self._headers if _fit(self._headers, len(items[0])) else ())
        if not headers and len(items) > 1 and _are_headers(items[0]) and not _are_headers(items[1]):
            headers, items, owners, keys = items[0], items[1:], owners[1:], keys[1:]
            lengths[owners[0]] = len(lists[owners[0]]) - 1
        child = _child(table, owners, keys, way, name)
        for at, cells in enumerate(zip(*items, strict=True)):
            self.add(child, cells, (at,), (headers[at],) if headers else (), depth)


def _names(table: Table, width: int, cells: Field) -> Sequence[str]:
    """The names of bare rows' cells: a list of words in the same object. `metricHeaders` go with `metricValues`."""
    lists = [(child.name, column.values) for child in table.children for column in child.columns[:1]]
    lists.sort(key=lambda each: _first_word(each[0]) != _first_word(cells))
    return next((names for _, names in lists if _fit(names, width)), ())


def _first_word(name: Field) -> list[str]:
    return split_key(name[-1])[:1] if name else []


def _fit(names: Sequence[Any], width: int) -> bool:
    return len(names) == width and _are_headers(names)


def _wrapped_cells(rows: list[Any]) -> list[tuple[str, list[Any]]]:
    """The columns of rows that wrap each cell in an object, as `[{"v": 5}, {"v": "a"}]`, each with its one key."""
    if not all(row and type(row[0]) is dict and len(row[0]) == 1 and len(row) == len(rows[0]) for row in rows):
        return []
    columns = []
    for cells in zip(*rows, strict=True):
        if (
            len(shapes := {tuple(cell) if type(cell) is dict else () for cell in cells}) > 1
            or len(keys := min(shapes)) != 1
        ):
            return []
        columns.append((keys[0], [cell[keys[0]] for cell in cells]))
    return columns if all(_NESTED.isdisjoint(map(type, values)) for _, values in columns) else []


def _child(table: Table, owners: Sequence[int], keys: Sequence[Key], way: Keys, name: Field, **more: Any) -> Table:
    table.children.append(child := Table(len(owners), table, owners, keys, way, name, **more))
    return child


def _only(kind: type, values: Sequence[Any], otherwise: Any) -> list[Any]:
    return [value if type(value) is kind else otherwise for value in values]


def _record_keys(sample: dict[str, Any], keys: dict[str, None], records: int) -> dict[str, None]:
    """The keys that name a record each, as in `{"2026-01": 5}` or `{"Basic": {...}, "Plus": {...}}`."""
    if len(sample) > 1 and all(_is_name(key) and not isinstance(sample[key], str | dict | list) for key in sample):
        return keys if records == 1 or all(str(key)[:1].isdigit() for key in keys) else {}
    inner = [(key, value) for key, value in sample.items() if type(value) is dict and _has_a_name(key, value)]
    if inner and len(inner) == len(sample) and all(any(map(str.isdigit, str(key))) for key in keys):
        return keys
    alike = {key: None for pair in pairwise(inner) if _are_alike(pair[0][1], pair[1][1]) for key, _ in pair}
    return keys if alike and len(alike) == len(sample) else alike


def _is_name(key: object) -> bool:
    text = str(key)
    return text[:1].isdigit() or (text[:1].isupper() and (text.isupper() or text.istitle()) and "_" not in text)


def _has_a_name(key: str, data: dict[str, Any]) -> bool:
    """`prices` and `seats` may have the same keys, and are still two fields and not two records."""
    return _is_name(key) or str in map(type, data.values())


def _are_alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return 2 * len(one.keys() & other.keys()) >= max(len(one), len(other))


def _parallel_keys(data: dict[str, Any]) -> list[str]:
    """The lists of an object that are the columns of one table: as long as each other, with labels and numbers."""
    lists = {key: value for key, value in data.items() if type(value) is list and len(value) > 1}
    if len(lists) < 2 or len(set(map(len, lists.values()))) > 1:
        return []
    types = {type(item) for value in lists.values() for item in value}
    return list(lists) if types != {str} and types.isdisjoint(_NESTED) else []


def _are_rows(items: list[Any]) -> bool:
    """Whether a list's items are lists of plain values, all of one length."""
    if type(items[0]) is not list or set(map(type, items)) != {list} or len(set(map(len, items))) > 1:
        return False
    return bool(items[0]) and _NESTED.isdisjoint(map(type, items[0]))


def _are_headers(cells: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and cell[:1].isalpha() for cell in cells)
