"""A fact: one value of a source, with its field, its record, its measure and its place."""

import re
from decimal import Decimal
from typing import Literal

from ..figures import Figure, Hint
from ..model.locks import cached_property
from ..text.words import of_kind, stem_of
from . import paths
from .fields import NO_HINT, FieldName, name_of
from .measures import NO_MEASURE, Measure, Measures
from .tables import Column, Record, Table

Sort = Literal["amount", "date", "time", "identifier", "text"]

YEARS = (1800, 2200)

_PADDED_CODE, _MAX_BESIDE = 4, 40
_SHORT_VALUE = 32
"""A figure with more characters than this around it stands in prose, and its key no longer says what it is."""
_SENTENCE_REACH = 160
_NEAR_BEFORE, _NEAR_AFTER = 6, 4
_PERIOD = re.compile(r"(?:13|14|19|20)\d\d(?:$|[-/ ]?[QHW]\d|[-/]\d\d)|\d\d:\d\d")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE_END = re.compile(r"[.!?؟]\s|\n|\\n")
_PHRASE_END = re.compile(r"[,;،|]\s|\d|\s(?:and|or|but)\s")


class Fact:
    """Facts are made on demand, once each, so two that are the same are the same object."""

    def __init__(
        self,
        measures: Measures,
        column: Column,
        row: int,
        figure: Figure | None = None,
        text: str = "",
    ) -> None:
        self._measures, self.column, self.row = measures, column, row
        self.figure, self.text = figure, text
        """How it was written and the string that it is in, unless it is a plain number."""
        self.record = Record(column.table, row)
        self.name: FieldName = name_of(column.field)
        self.value = figure.value if figure else Decimal(0 if text else str(column.values[row]))
        self.in_prose = figure is not None and (
            len(text) - figure.end + figure.start > _SHORT_VALUE or not (column.field or column.table.parent)
        )
        self.sort: Sort = self._sort()

    def __repr__(self) -> str:
        return f"<{self.shown} at {self.path}>"

    @cached_property
    def measure(self) -> Measure:
        if self.column.role == "length":
            return NO_MEASURE
        stored = NO_MEASURE if self.in_prose else self._measures.of(self.column, self.row)
        if not (figure := self.figure):
            return stored
        certain, likely = stored
        scale = certain.scale if figure.scale == 1 else NO_HINT.scale
        certain = Hint(scale, figure.currencies or certain.currencies, figure.unit or certain.unit)
        return Measure(certain, likely if figure.scale == 1 else likely._replace(scale=NO_HINT.scale))

    @cached_property
    def words(self) -> frozenset[str]:
        """The words that say what it is: its field's, and in a text those right beside it."""
        if not self.figure or self.figure.end - self.figure.start == len(self.text):
            return self.name.words
        before, after = self.sides
        near = _WORD.findall(_PHRASE_END.split(before)[-1])[-_NEAR_BEFORE:]
        near += _WORD.findall(_PHRASE_END.split(after)[0])[:_NEAR_AFTER]
        return frozenset(filter(None, map(stem_of, near))) | (frozenset() if self.in_prose else self.name.words)

    @cached_property
    def wider_words(self) -> frozenset[str]:
        """In prose, the words of its whole sentence."""
        if not self.in_prose:
            return self.words
        return frozenset(filter(None, map(stem_of, _WORD.findall(" ".join(self.sides))))) | self.name.words

    @property
    def sides(self) -> tuple[str, str]:
        """Its sentence, before and after it."""
        if not self.figure:
            return "", ""
        start, end = self.figure.start, self.figure.end
        before = _SENTENCE_END.split(self.text[max(0, start - _SENTENCE_REACH) : start])[-1]
        return before, _SENTENCE_END.split(self.text[end : end + _SENTENCE_REACH])[0]

    @property
    def is_whole(self) -> bool:
        return self.value == self.value.to_integral_value()

    @property
    def is_count(self) -> bool:
        """Whether the source itself says that it counts things."""
        if self.column.role == "length":
            return True
        is_whole = not self.in_prose and self.value == self.value.to_integral_value()
        return is_whole and not self.name.is_a("money") and self.name.is_a("count")

    @property
    def is_about_money(self) -> bool:
        if self.measure.certain.currencies or self.name.is_a("money"):
            return True
        return not self.in_prose and not self.is_count and bool(self.measure.currencies)

    @property
    def period(self) -> str:
        return period_of(self.record)

    @property
    def path(self) -> str:
        return paths.build(self.column.keys_to(self.row))

    @property
    def shown(self) -> str:
        """The value as the source holds it."""
        if self.column.role == "length":
            return "1 item" if self.value == 1 else f"{self.value} items"
        return self.text[self.figure.start : self.figure.end] if self.figure else str(self.column.values[self.row])

    def _sort(self) -> Sort:
        figure, name = self.figure, self.name
        if figure is None and self.text:
            return "text"
        if figure and figure.kind in ("date", "time", "identifier"):
            return figure.kind
        if self.column.role == "length":
            return "amount"
        is_bare = not figure or (figure.kind == "quantity" and not figure.unit and bool(figure.code))
        if is_bare and YEARS[0] <= self.value <= YEARS[1] and self.value == int(self.value):
            is_year = (
                name.last in of_kind("year") or self.in_prose or (not name.words and _holds_only_years(self.column))
            )
            return "date" if is_year and (figure or int in self.column.types) else "amount"
        if is_bare and name.last in of_kind("identity") and not self.in_prose:
            return "identifier"
        if figure is None:
            return "amount"
        is_padded = len(figure.code) >= _PADDED_CODE and figure.code.startswith("0")
        return "identifier" if is_padded or self._is_quoted_among_numbers() else "amount"

    def _is_quoted_among_numbers(self) -> bool:
        """A source that stores its amounts as numbers puts digits in a string only if they name something."""
        is_a_run = (
            len(self.text) >= _PADDED_CODE and self.text.isdecimal() and self.name.kinds.isdisjoint(("money", "count"))
        )
        beside = self.column.table.columns[:_MAX_BESIDE] if is_a_run and self.name.hint == NO_HINT else ()
        return self.column.role == "value" and any(
            each.role == "value" and each.types & {int, float} for each in beside
        )


def _holds_only_years(column: Column) -> bool:
    return all(YEARS[0] + 100 <= value < YEARS[1] - 100 for value in column.values[:50] if type(value) is int)


def period_of(record: Record) -> str:
    """When a record is, as text that sorts by time: the first ISO date, quarter or year in it or around it."""
    table, row = record
    if (period := table.periods.get(row)) is None:
        period = _own_period(table, row) or (period_of(Record(table.parent, table.owners[row])) if table.parent else "")
        table.periods[row] = period
    return period


def _own_period(table: Table, row: int) -> str:
    for column in table.columns:
        value = column.values[row]
        is_year = type(value) is int and YEARS[0] <= value <= YEARS[1] and name_of(column.field).is_a("date")
        if is_year or (isinstance(value, str) and _PERIOD.match(value)):
            return str(value)
    return ""
