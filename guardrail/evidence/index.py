"""The cells of one source, found by the number, code or date that they hold. Facts are made as they are asked for."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import compress, count
from math import isfinite
from operator import mul

from ..figures import Figure, Moment, from_unix
from ..model.locks import cached_property
from .facts import YEARS, Fact
from .magnitudes import Magnitudes, Run
from .measures import Measures
from .strings import admit_figures, figures_in_string, is_number
from .tables import Column, Table

_NUMBERS = {int, float, Decimal}
_MANY_ROWS = 50
_LONG_COLUMN = 2_000
_MIN_HASH = 6
_UNIX_TIMES = ((9e8, 4e9), (9e11, 4e12))

# Most strings with digits fill a column with one of these forms, and need no parser until an answer asks for one.
_STAMPS = re.compile(r"(?:(?:[12][0-9]{3}-(?:0[1-9]|1[0-2])(?:-[0-9]{2}(?:[T ][0-9:.+Z-]{5,30})?)?)?\n)++")
_NUMERALS = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]{0,2})(?:\.[0-9]{1,2})?)?\n)++")
_CODE = re.compile(r"[A-Za-z]{1,8}[-_]?[0-9]{4,20}")
_CODES = re.compile(rf"(?:(?:{_CODE.pattern})?\n)++")
# These are left unparsed only in a long column, since an answer can name a parsed string by a part of it.
_HASHES = re.compile(r"(?:(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,64})?\n)++", re.IGNORECASE)
_LINKS = re.compile(r"(?:(?:https?://[\w./?=&%#+~:-]++)?\n)++", re.ASCII)
_PRICES = re.compile(r"(?:(?:-?[$€£]?(?:0|[1-9][0-9]{0,2}(?:(?:,[0-9]{3}){0,4}|[0-9]{1,12}))\.[0-9]{2})?\n)++")
_NO_SIGNS = str.maketrans("", "", "$€£,")
_NO_PUNCTUATION = str.maketrans("", "", "-_")


class Index:
    def __init__(self, tables: list[Table], measures: Measures, locale: str | None) -> None:
        self.tables, self._measures, self._locale = tables, measures, locale
        self.figure_count = self.fact_count = 0
        self.strings: dict[Column, dict[str, list[int]]] = {}
        """The rows of each string that has been parsed."""
        self._facts: dict[tuple[Column, int], list[Fact]] = {}
        self._figures: dict[str, list[Figure]] = {}
        self._stamp_columns: dict[Column, str] = {}
        self._code_columns: dict[Column, str] = {}
        self._hash_columns: dict[Column, str] = {}
        """These three have each column as one text, a line to a row."""
        self._unparsed: list[str] = []
        """The text of long columns that are not among the strings."""
        self._codes: dict[str, list[tuple[Column, str]]] = {}
        self._dated: list[tuple[Column, str]] = []
        self._magnitudes = Magnitudes([run for table in tables for each in table.columns for run in self._add(each)])

    def __len__(self) -> int:
        """How many numbers it holds."""
        return len(self._magnitudes)

    def at(self, column: Column, row: int) -> list[Fact]:
        """The figures of one cell."""
        if (facts := self._facts.get((column, row))) is None:
            value = column.values[row]
            if isinstance(value, str):
                facts = [Fact(self._measures, column, row, figure, value) for figure in self._figures_in(value)]
            else:
                facts = [Fact(self._measures, column, row)] if type(value) in _NUMBERS and isfinite(value) else []
            facts = self._facts.setdefault((column, row), facts)  # two threads must end up with the same facts
            self.fact_count += len(facts)
        return facts

    def between(self, low: float, high: float) -> Iterator[tuple[Column, int]]:
        """The cells that hold a number with a magnitude in this range."""
        return self._magnitudes.between(low, high)

    def count_between(self, low: float, high: float) -> int:
        return self._magnitudes.count_between(low, high)

    def with_code(self, code: str) -> Iterator[Fact]:
        for column, string in self._codes.get(code, ()):
            yield from (fact for fact in self._in_string(column, string) if _has_code(fact, code))
        for column, lines in self._code_columns.items():
            for row in _rows_with(lines, f"\n{code}\n"):
                yield from self.at(column, row)
        for column, lines in self._hash_columns.items() if len(code) >= _MIN_HASH else ():
            for row in _rows_with(lines, f"\n{code}"):
                yield from (fact for fact in self.at(column, row) if _has_code(fact, code))

    def codes(self) -> Collection[str]:
        return self._codes

    def with_moment(self, claim: Moment) -> Iterator[Fact]:
        """The dates and times that bear out a claim, as they are written."""
        for column, lines in self._stamp_columns.items():
            for row in _rows_with(lines, _stamp_part(claim)):
                if type(column.values[row]) is str:
                    yield from [fact for fact in self.at(column, row) if _is_within(fact.figure, claim)]
        for column, string in self._dated:
            if any(_is_within(figure, claim) for figure in self._figures[string]):
                yield from (fact for fact in self._in_string(column, string) if _is_within(fact.figure, claim))
        yield from (fact for fact in self._numeric_moments if _is_within(fact.figure, claim))

    def moments(self) -> Iterator[Fact]:
        """Every date and time."""
        for column in self._stamp_columns:
            yield from (fact for row in range(column.table.size) for fact in self.at(column, row))
        for column, string in self._dated:
            yield from (fact for fact in self._in_string(column, string) if fact.figure and fact.figure.moments)
        yield from self._numeric_moments

    @cached_property
    def _numeric_moments(self) -> list[Fact]:
        """Unix times, and years that are stored as numbers."""
        found = []
        for low, high in (*_UNIX_TIMES, YEARS):
            for column, row in self.between(low, high):
                if type(value := column.values[row]) not in _NUMBERS:
                    continue
                moment = from_unix(value) if low > YEARS[1] else Moment(value) if type(value) is int else None
                if moment and (moment.month or self.at(column, row)[0].sort == "date"):
                    zone = "+00:00" if moment.month else ""
                    figure = Figure("date", 0, len(str(value)), moments=(moment,), zone=zone)
                    found.append(Fact(self._measures, column, row, figure, str(value)))
        return found

    def _add(self, column: Column) -> Iterator[Run]:
        """File a column's codes and dates, and give its numbers."""
        values, types = column.values, column.types
        if types == {int} or (types <= _NUMBERS and all(map(isfinite, values))):
            yield Run(column, range(len(values)), values)
            return
        if not types.isdisjoint(_NUMBERS):
            rows = [row for row, value in enumerate(values) if type(value) in _NUMBERS and isfinite(value)]
            yield Run(column, rows, map(values.__getitem__, rows))
        if str not in types:
            return
        strings = values if len(types) == 1 else [value if type(value) is str else "" for value in values]
        lines = "\n".join(strings) + "\n"
        is_one_a_line = lines.count("\n") == len(strings)
        if is_one_a_line and _STAMPS.fullmatch(lines):
            self._stamp_columns[column] = "\n" + lines
        elif is_one_a_line and _NUMERALS.fullmatch(lines):
            yield Run(column, list(compress(count(), strings)), map(float, filter(None, strings)))
        elif is_one_a_line and len(strings) > _MANY_ROWS and _CODES.fullmatch(lines):
            self._code_columns[column] = _as_codes(lines)
        elif is_one_a_line and len(strings) > _LONG_COLUMN:
            yield from self._add_long(column, strings, lines)
        else:
            yield from self._add_strings(column, enumerate(strings))

    def _add_long(self, column: Column, strings: Sequence[str], lines: str) -> Iterator[Run]:
        if _HASHES.fullmatch(lines):
            self._hash_columns[column] = _as_codes(lines)
        elif _PRICES.fullmatch(lines):
            yield Run(column, list(compress(count(), strings)), map(float, lines.translate(_NO_SIGNS).split()))
        elif sum(is_code := bytes(map(bool, map(_CODE.fullmatch, strings)))) > _LONG_COLUMN:  # as ids from R1 up
            self._code_columns[column] = _as_codes("\n".join(map(mul, strings, is_code)) + "\n")
            yield from self._add_strings(column, ((row, strings[row]) for row, held in enumerate(is_code) if not held))
        elif not _LINKS.fullmatch(lines):
            yield from self._add_strings(column, enumerate(strings))
            return
        self._unparsed.append(lines)

    def _add_strings(self, column: Column, strings: Iterable[tuple[int, str]]) -> Iterator[Run]:
        places = self.strings[column] = {}
        for row, string in strings:
            places.setdefault(string, []).append(row)
        for string, rows in places.items():
            if not (figures := self._figures_in(string)):
                continue
            self.figure_count = admit_figures(self.figure_count + len(figures) * len(rows))
            for code in {code for figure in figures for code in (figure.code, *figure.short_codes) if code}:
                self._codes.setdefault(code, []).append((column, string))
            if any(figure.moments for figure in figures):
                self._dated.append((column, string))
            if sizes := {abs(reading.value) for figure in figures if is_number(figure) for reading in figure.readings}:
                yield Run(column, rows * len(sizes), [size for size in sizes for _ in rows])

    def _figures_in(self, string: str) -> list[Figure]:
        if (figures := self._figures.get(string)) is None:
            figures = self._figures[string] = figures_in_string(string, self._locale)
        return figures

    def _in_string(self, column: Column, string: str) -> Iterator[Fact]:
        return (fact for row in self.strings[column][string] for fact in self.at(column, row))


def _as_codes(lines: str) -> str:
    return "\n" + lines.translate(_NO_PUNCTUATION).upper()


def _rows_with(lines: str, needle: str) -> Iterator[int]:
    """The lines that hold some text, where each line follows a line break and the last has one after it too."""
    position, row = 0, -1
    while 0 <= (found := lines.find(needle, position)) < len(lines) - 1:
        row += lines.count("\n", position, found + 1)
        yield row
        position = lines.index("\n", found + 1)


def _has_code(fact: Fact, code: str) -> bool:
    return fact.figure is not None and (fact.figure.code == code or code in fact.figure.short_codes)


def _is_within(figure: Figure | None, claim: Moment) -> bool:
    return figure is not None and any(held.within(claim) for held in figure.moments)


def _stamp_part(claim: Moment) -> str:
    """Text that an ISO timestamp must contain to bear a claim out."""
    if claim.calendar != "gregorian":
        return ""
    if claim.month:
        return f"{claim.year or ''}-{claim.month:02}" + (f"-{claim.day:02}" if claim.day else "")
    if claim.hour is not None:
        return f"{claim.hour:02}:"
    return f"-{claim.day:02}" if claim.day else f"{claim.year or ''}-"
