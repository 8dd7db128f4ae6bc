"""The scale, currency and unit of a stored number, from wherever a reader would find them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..figures import Hint, read_hint
from ..text.words import of_kind, split_key, stems
from . import paths
from .fields import NO_HINT, merged, name_of
from .tables import Column, Field, Record, Table

_MAX_CAPTION, _MAX_PAIRS = 200, 50
_LETTERS = {f"_{letter}": Hint(Decimal(1000) ** power) for power, letter in enumerate("kmb", 1)}
_MAX_NOTE = 20_000
# It opens with one class, since `re` then skips quickly to the next character that is in it.
_NOTE = re.compile(
    r"""[_IiEe(ب](?:(?:(?<=_)[IiEe][Nn]|[Nn](?<=\b[IiEe].))(?: |": ?")[^\W\d]{4,12}"""
    r"|(?<=\()[A-Z$€£]{1,3} [^\W\d]{4,12}\)|(?<=\bب)[اآ]ل\w{2,8})"
)
_WITHOUT_MINOR_UNITS = frozenset(("JPY", "KRW", "VND", "CLP", "ISK", "XAF", "XOF", "IRR", "IRT", "UGX", "PYG"))
_IN_THOUSANDTHS = frozenset(("BHD", "JOD", "KWD", "OMR", "TND"))


class Measure(NamedTuple):
    certain: Hint = NO_HINT
    """What is said of this very value, by its key, its text or the policy."""
    likely: Hint = NO_HINT
    """What a sibling field or a caption says, which may be meant for other values of the record."""

    @property
    def currencies(self) -> frozenset[str]:
        return self.certain.currencies or self.likely.currencies


NO_MEASURE = Measure()


class Measures:
    """The measures of one source. `units` are the policy's, each with its path."""

    def __init__(self, tables: list[Table], units: Sequence[tuple[str, str]] = ()) -> None:
        self._units = [(pattern, read_hint(f"value {unit}")) for pattern, unit in units]
        self._unit_columns: dict[Table, list[Column]] = {}
        self._has_named_units = False
        self._stated: dict[Table, Hint] = {}
        self._inherited: dict[Record, Hint] = {}
        self._of_cell: dict[tuple[Column, int], Measure] = {}
        self._uniform: set[Table] = set()
        """The tables whose rows all have the same measures."""
        self._lettered: set[Table] = set()
        """Those with a key that ends like `shares_m`."""
        self.hints = {hint for _, hint in self._units}
        """Every hint in the source, and so every factor by which a stored number may differ from its meaning."""
        for table in tables:
            self._add(table)

    def _add(self, table: Table) -> None:
        row_keys = _row_keys(table)
        keys = [*table.name, *row_keys]
        for column in table.columns:
            keys += column.field
            self.hints.add(name_of(column.field).hint)
            if (subject := _subject(column.field)) is not None:
                self._unit_columns.setdefault(table, []).append(column)
                self._has_named_units |= bool(subject)
                for hint in set(map(_of_unit, set(column.values))):
                    self.hints |= {hint, Hint(_minor_unit(hint))}
        for ending in _LETTERS.keys() & [key[-2:] for key in keys]:
            self._lettered.add(table)
            self.hints.add(_LETTERS[ending])
        if (hint := _heading_of(table)) != NO_HINT:
            self._stated[table] = hint
            self.hints.add(hint)
        if _is_a_list_of_pairs(table):
            self.hints.update(name_of((key,)).hint for key in row_keys)
        varies = table.size > 1 and (table in self._unit_columns or row_keys or str in map(type, table.keys))
        if not varies and (not table.parent or table.parent in self._uniform):
            self._uniform.add(table)

    def of(self, column: Column, row: int) -> Measure:
        cell = column, 0 if column.table in self._uniform else row
        if (measure := self._of_cell.get(cell)) is None:
            measure = self._of_cell[cell] = self._in_source(*cell)
        for pattern, hint in self._units if column.role == "value" else ():
            # A unit for a whole tool is meant for its amounts of money, and not for its counts.
            if paths.matches(column.keys_to(row), pattern) if pattern else name_of(column.field).is_a("money"):
                return Measure(merged(hint, measure.certain), measure.likely)
        return measure

    def _in_source(self, column: Column, row: int) -> Measure:
        certain = name_of(column.field).hint
        if column.table in self._lettered and certain.scale == 1 and (lettered := _lettered(column, row)) != NO_HINT:
            return Measure(
                certain._replace(unit=None),
                merged(lettered._replace(unit=certain.unit), self._around(Record(column.table, row))),
            )
        if _is_a_list_of_pairs(column.table) and certain == NO_HINT:
            certain = name_of((column.table.columns[0].values[row],)).hint
        if not self._unit_columns and not self._stated:
            return Measure(certain)
        record = Record(column.table, row)
        if self._has_named_units or column.table in self._unit_columns:
            certain = merged(certain, *self._declared(column, record))
        likely = self._around(record)
        if len(column.field) > 1:  # an inner object may have a currency of its own
            for other in reversed(self._unit_columns.get(column.table, ())):
                if other.field[:-1] == column.field[:-1] and not _subject(other.field):
                    likely = merged(_of_unit(other.values[row]), likely)
        if certain.scale == 1 and likely.scale == 1 and not certain.unit and float not in column.types:
            scale, is_sure = self._minor_units(column, record)
            if is_sure:
                certain = Hint(scale, certain.currencies, certain.unit)
            elif scale != 1:
                likely = Hint(scale, likely.currencies, likely.unit)
        return Measure(certain, likely)

    def _declared(self, column: Column, record: Record) -> Iterator[Hint]:
        """What is said of one field by name: `weight_unit` beside it, `unit` beside its value, or a map of units."""
        name = name_of(column.field)
        for table, row in record.lineage():
            for other in self._unit_columns.get(table, ()):
                if subject := _subject(other.field):
                    applies = subject <= name.words
                else:
                    is_beside = table is column.table and other.field[:-1] == column.field[:-1]
                    applies = is_beside and (len(column.field) > 1 or "unit" in stems(other.field[-1]))
                    applies = applies and (name.last in of_kind("movement") or _is_only_number(column))
                if applies:
                    yield _of_unit(other.values[row])

    def _around(self, record: Record) -> Hint:
        """What a record and those around it say of everything in them."""
        if (hint := self._inherited.get(record)) is None:
            table, row = record
            own = [_of_unit(c.values[row]) for c in self._unit_columns.get(table, ()) if not _subject(c.field)]
            key = table.keys[row] if table.parent else None
            outer = self._around(Record(table.parent, table.owners[row])) if table.parent else NO_HINT
            hint = self._inherited[record] = merged(*own, _of_text(key), self._stated.get(table, NO_HINT), outer)
        return hint

    def _minor_units(self, column: Column, record: Record) -> tuple[Decimal, bool]:
        """Payment APIs give a whole `amount` beside a currency code in minor units. A lower-case code settles it."""
        if int in column.types and column.role == "value" and name_of(column.field).is_a("money"):
            for table, row in record.lineage():
                columns = self._unit_columns.get(table, ())
                for other in sorted(columns, key=lambda each: each.field[:-1] != column.field[:-1]):
                    code = other.values[row]
                    if isinstance(code, str) and len(code) == 3 and (hint := _of_unit(code)).currencies:
                        return _minor_unit(hint), code.islower() and _has_an_amount(table)
        return NO_HINT.scale, False


def noted_scale(text: str) -> Decimal:
    """The scale that a text announces, as in "amounts are in millions" or "prices are in cents"."""
    text = text[:_MAX_NOTE]
    if not any(map(text.__contains__, ("n ", "N ", 'in"', "s)", "ب"))):  # as in most data, where the pattern is slow
        return NO_HINT.scale
    scales = (read_hint(phrase.replace("بآ", "آ")).scale for phrase in _NOTE.findall(text))
    return next((scale for scale in scales if scale != 1), NO_HINT.scale)


def _lettered(column: Column, row: int) -> Hint:
    """The `m` of `shares_m` may stand for millions as well as for metres."""
    table = column.table
    keys = (*table.name[-1:], *column.field, *_row_keys(table)[row : row + 1])
    return next((_LETTERS[key[-2:]] for key in keys if key[-2:] in _LETTERS), NO_HINT)


def _row_keys(table: Table) -> Sequence[str]:
    """What the rows open with, if those are names of fields, such as `net_income`."""
    first = table.columns[0] if table.columns and 1 < table.size <= _MAX_PAIRS else None
    return first.values if first and first.types == {str} and "_" in "".join(first.values) else ()


def _is_a_list_of_pairs(table: Table) -> bool:
    """Whether each row is a key and its value, under no header."""
    return len(table.columns) == 2 and not table.columns[0].field and bool(_row_keys(table))


def _has_an_amount(table: Table) -> bool:
    return any(word.lower() == "amount" for each in table.columns for key in each.field[-1:] for word in split_key(key))


def _minor_unit(hint: Hint) -> Decimal:
    if not hint.currencies or hint.currencies <= _WITHOUT_MINOR_UNITS:
        return NO_HINT.scale
    return Decimal("0.001" if hint.currencies <= _IN_THOUSANDTHS else "0.01")


@lru_cache(maxsize=4096)
def _subject(field: Field) -> frozenset[str] | None:
    """If a field holds a unit, what it is the unit of: none for `currency`, "weight" for `weight_unit`."""
    if not field:
        return None
    last = frozenset(stems(field[-1]))
    if not last.isdisjoint(of_kind("unit")):
        return last - of_kind("unit") - of_kind("identity") - {"iso"}
    return last if len(field) > 1 and not of_kind("unit").isdisjoint(stems(field[-2])) else None


def _is_only_number(column: Column) -> bool:
    numbers = [c for c in column.table.columns if c.role == "value" and not c.types.isdisjoint((int, float, Decimal))]
    return [each for each in numbers if each.field[:-1] == column.field[:-1]] == [column]


def _heading_of(table: Table) -> Hint:
    """What a table's caption or name says, or the "($ in millions)" that heads its column of row names."""
    caption, first = table.caption, table.columns[0] if table.columns else None
    if isinstance(caption, dict):
        caption = " ".join(str(value) for key, value in caption.items() if _subject((key,)) == frozenset())
    corner = name_of(first.field).hint if first and first.types == {str} else NO_HINT
    return merged(
        _of_text(caption), corner if corner.scale > 1 else NO_HINT, name_of(table.name if table.parent else ()).hint
    )


def _of_unit(value: object) -> Hint:
    """A lone letter is a unit, and three small ones are a currency, only where one is expected."""
    if not isinstance(value, str):
        return NO_HINT
    hint = _of_text(f"unit {value}" if len(value) == 1 else value)
    return _of_text(value.upper()) if hint == NO_HINT and len(value) == 3 else hint


def _of_text(value: object) -> Hint:
    return read_hint(value[-_MAX_CAPTION:]) if isinstance(value, str) else NO_HINT
