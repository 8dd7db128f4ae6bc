"""Tables drawn with a delimiter: CSV and its kin, Markdown, and the boxes that database shells print."""

import csv
import re
from typing import Any

from .values import cell

Block = tuple[Any, int]
"""The data in some lines, and the index of the line after them."""

_MAX_CELL_LINES = 20
_RULE = re.compile(r"[-=:+|\s\u2500-\u257f]*")
_BAR = re.compile(r"(?<!\\)[|│┆┃]")
_COLUMN_TYPE = re.compile(r"str|bool|date|varchar|double|[iuf](?:nt)?(?:8|16|32|64)")
_FIELD_COMMA = re.compile(r"[^\d\s],(?! )|,[^\d\s]")
_SHORT_NAMES = re.compile(r"\w[\w%()/]*+(?: [\w%()/]++){0,2}+(?:, \w[\w%()/]*+(?: [\w%()/]++){0,2}+)++")
_VALUE = re.compile(r"[^\w]{0,3}(?:[A-Z]{3} ?)?\d[\d\s.,:%/-]*+(?:[^\w]{0,2}|\w{1,3})")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}")


def records(rows: list[list[str]], *, has_header: bool = False, dot_is_decimal: bool = False) -> list[Any]:
    """A dict for each row under a header, else a list for each row."""
    header = [name.strip() for name in rows[0]]
    if len(rows) == 1 or not (has_header or _is_header(header, rows[1])):
        return [[cell(text, dot_is_decimal=dot_is_decimal) for text in row] for row in rows]
    if not header[0] and all(row[0].strip() == str(number) for number, row in enumerate(rows[1:])):
        header, rows = header[1:], [row[1:] for row in rows]  # a data frame's index only numbers the rows
    seen: set[str] = set()
    for column, name in enumerate(header):
        name = name or "index"
        while name in seen:
            name = f"{name}_{column + 1}"
        header[column] = name
        seen.add(name)
    return [
        {name: cell(text, dot_is_decimal=dot_is_decimal) for name, text in zip(header, row, strict=True)}
        for row in rows[1:]
    ]


def _is_header(row: list[str], following: list[str]) -> bool:
    """Whether the row holds only names, or periods that head values of another sort."""
    return all(
        not _VALUE.fullmatch(name) or (_PERIOD.fullmatch(name) and not _PERIOD.fullmatch(below.strip()))
        for name, below in zip(row, following, strict=True)
    )


def is_rule(line: str) -> bool:
    return len(line) > 2 and not line.isspace() and _RULE.fullmatch(line) is not None


def barred_table(lines: list[str], start: int) -> Block | None:
    if not _BAR.search(lines[start]) or is_rule(lines[start]):
        return None
    rows: list[list[str]] = []
    end, has_header = start, False
    while end < len(lines):
        if is_rule(lines[end]):
            has_header |= len(rows) == 1
        else:
            row = _BAR.split(lines[end].strip())
            if len(row) == 1:
                break
            row = [text.strip().strip("*`") for text in row[not row[0] : len(row) - (not row[-1])]]
            if rows and len(row) != len(rows[0]):
                break
            if len(rows) != 1 or not all(map(_COLUMN_TYPE.fullmatch, row)):
                rows.append(row)
        end += 1
    return (records(rows, has_header=has_header), end) if len(rows) > 1 else None


def delimited_table(lines: list[str], start: int) -> Block | None:
    for delimiter in _delimiters(lines[start]):
        rows: list[list[str]] = []
        end = start
        while end < len(lines):
            row, after = _row(lines, end, delimiter)
            if len(row) < 2 or (rows and len(row) != len(rows[0])):
                break
            rows.append(row)
            end = after
        if len(rows) > 1:
            return records(rows, dot_is_decimal=delimiter == ","), end
    return None


def _delimiters(header: str) -> list[str]:
    """What may part this line's cells. Prose has commas too: before a space, and inside numbers."""
    found = ["\t"] if "\t" in header.strip() else []
    if ";" in header and "; " not in header and not header.endswith(";"):
        found.append(";")
    if "،" in header and "، " not in header and not any(map(str.isdigit, header)):
        found.append("،")
    if "," in header:
        if _FIELD_COMMA.search(header) and not header.endswith((",", ".", '."')):
            found.append(",")
        elif _SHORT_NAMES.fullmatch(header) and not any(map(str.isdigit, header)):
            found.append(", ")
    return found


def _row(lines: list[str], start: int, delimiter: str) -> tuple[list[str], int]:
    line, end = lines[start], start + 1
    if '"' not in line or len(delimiter) > 1:
        return line.split(delimiter), end
    quotes = line.count('"')
    while quotes % 2 and end < min(len(lines), start + _MAX_CELL_LINES):  # a quoted cell holds a line break
        quotes += lines[end].count('"')
        end += 1
    try:
        (row,) = csv.reader(["\n".join(lines[start:end])], delimiter=delimiter, strict=True)
    except (csv.Error, ValueError):
        return line.split(delimiter), start + 1
    return row, end
