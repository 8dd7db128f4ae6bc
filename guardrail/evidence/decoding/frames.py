"""Tables laid out with spaces, as pandas and command-line tools print them."""

import re
from typing import Any

from .tables import Block, is_rule, records
from .values import cell, mapping

_MAX_WIDTH = 2_000
_GAP = re.compile(r"[^\s.!?:]  ++\S|^ ++\S++ ++\S")
_SHORT_NUMBER = re.compile(r"[0-9][0-9.]*+(?:[KMGT]i?|%)")
_INK = re.compile(r"\S")
_INK_AS_ONES = bytes(ord("0" if chr(code).isspace() else "1") for code in range(256))
_FOOTER = re.compile(r"(?:Name|Length|Freq|dtype): |\[\d+ rows x")
_SERIES_NAME = re.compile(r"Name: (.*?), (?:Length|dtype)")

Span = tuple[int, int]


def aligned_table(lines: list[str], start: int) -> Block | None:
    """The table that starts at this line. Its columns lie between the positions that are blank in every line."""
    if _is_filler(lines[start]):
        return None
    block = [_header(lines, start)]
    if len(block[0]) > _MAX_WIDTH or not (_GAP.search(block[0]) or _is_padded(lines[start : start + 3], 3)):
        return None
    end, ink = start + 1, _ink(block[0])
    while end < len(lines) and lines[end].strip() and len(lines[end]) < _MAX_WIDTH and not _FOOTER.match(lines[end]):
        if not _is_filler(lines[end]):
            widened = ink | _ink(lines[end])
            is_row = len(lines[end].split()) > 1 or len(block) == 1  # an index's name has the second line to itself
            if not is_row or not _keeps_columns(ink, widened, len(block)):
                break
            block.append(lines[end])
            ink = widened
        end += 1
    if end < len(lines) and _FOOTER.match(lines[end]) and "dtype: " in lines[end]:
        return _series(block, lines[end]), end + 1
    if len(block) < 2:
        return None
    header, *body = _cells(block, ink)
    is_prose = not _GAP.search(block[0]) and any(map(str.isdigit, block[0]))
    if is_prose or len(header) < 2 or not any(map(str.isdigit, block[-1])):
        return "\n".join(lines[start:end]), end
    is_frame = not header[0]
    if is_frame and len(body) > 1 and not any(body[0][1:]):
        header[0] = body.pop(0)[0]
    return records([header, *body], has_header=is_frame, dot_is_decimal=is_frame), end


def _header(lines: list[str], start: int) -> str:
    """The first line, with its indent back if the text was stripped."""
    header = lines[start].removesuffix("\\")
    following = lines[start + 1] if start + 1 < len(lines) else ""
    return header.rjust(len(following)) if following.startswith("0 ") and header[:1].isalpha() else header


def _series(block: list[str], footer: str) -> dict[str, Any]:
    rows = [line.strip().rpartition("  ") for line in block]
    values: Any = [cell(value, dot_is_decimal=True) for _, _, value in rows]
    labels = [label.strip() for label, _, _ in rows]
    if labels != [str(number) for number in range(len(rows))]:
        values = mapping(zip(labels, values, strict=True))
    name = _SERIES_NAME.match(footer)
    return {name[1] if name else "values": values}


def _is_filler(line: str) -> bool:
    return is_rule(line) or not line.strip(". ")


def _is_padded(block: list[str], rows: int) -> bool:
    return len(block) >= rows and len({len(line) for line in block}) == 1


def _ink(line: str) -> int:
    """A bit for each position that is not blank."""
    return int(b"0" + line.encode("ascii", "replace").translate(_INK_AS_ONES)[::-1], 2)


def _keeps_columns(ink: int, widened: int, rows: int) -> bool:
    before, after = ((bits & ~(bits << 1)).bit_count() for bits in (ink, widened))
    return after > 1 and (rows < 3 or 2 * after > before)


def _cells(block: list[str], ink: int) -> list[list[str]]:
    """Cut the lines into columns. One blank parts two only in a padded block, after one with a name and values."""
    is_padded = _is_padded(block, 2)
    first, *others = (run.span() for run in re.finditer("1+", f"{ink:b}"[::-1]))
    columns = [first]
    for span in others:
        is_index = len(columns) == 1 and block[0][: first[1]].isspace() and block[-1][: first[1]].strip().isdigit()
        is_apart = span[0] - columns[-1][1] > 1 or (_is_numeric(block, columns[-1]) and _is_whole(block, span))
        if is_apart or (is_padded and (is_index or _is_whole(block, columns[-1]))):
            columns.append(span)
        else:
            columns[-1] = (columns[-1][0], span[1])
    return [[line[left:right].strip() for left, right in columns] for line in block]


def _is_numeric(block: list[str], span: Span) -> bool:
    """Whether it has a name and, in several rows, only short numbers such as `44G` and `91%`."""
    cells = (line[span[0] : span[1]].strip() for line in block[1:])
    return len(block) > 2 and _is_whole(block, span) and all(map(_SHORT_NUMBER.fullmatch, cells))


def _is_whole(block: list[str], span: Span) -> bool:
    return bool(_INK.search(block[0], *span) and _INK.search(block[-1], *span))
