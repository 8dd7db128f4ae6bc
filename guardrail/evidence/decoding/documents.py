"""Tell which form a text has, and find the data that lies between its stretches of prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .exactjson import read_json
from .fields import field_lines, pair_lines
from .frames import aligned_table
from .markup import read_xml
from .reprs import read_repr
from .tables import barred_table, delimited_table
from .values import joined

_MAX_LAYERS = 6
"""How often a text may be a string inside other data."""
_MAX_UNCLOSED = 8

_JSON_START = re.compile(r'[\[{"]|-?[0-9][0-9.eE+-]*+\Z|(?:null|true|false)\Z')
_REPR_START = re.compile(r"[\[({]|[A-Za-z_][\w.]*+\(")
_EMBEDDED_START = re.compile(r"""\{\s*+["']|\[\s*+(?:[\[{("']|[A-Z]\w*+\(\w++=)|^[A-Z]\w*+\(\w++=""", re.MULTILINE)
_BRACKET_OR_STRING = re.compile(r"""[\[\](){}]|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_FENCE = re.compile(r"^[ \t]*+```\w*+[ \t]*+$", re.MULTILINE)
_BLOCK_READERS = (pair_lines, barred_table, field_lines, delimited_table, aligned_table)


def decode_text(text: str, layer: int = 0) -> Any:
    if layer > _MAX_LAYERS:
        return text
    body = text.lstrip("\ufeff").strip()
    try:
        return _literal(body, layer)
    except ValueError:
        return _document(text, body, layer)


def _document(text: str, body: str, layer: int) -> Any:
    """The data in a text that is no single value."""
    if "</" in body or "/>" in body:
        with suppress(ValueError):
            return read_xml(body, lambda inner: _decode_string(inner, layer))
    parts = list(_parts(text.lstrip("\ufeff"), layer))
    if all(isinstance(part, str) for part in parts):
        return text
    is_records = len(parts) > 1 and all(type(part) is dict for part in parts)  # such as JSON Lines
    return parts if is_records else joined(parts)


def _literal(text: str, layer: int) -> Any:
    """The value that the whole text spells, in JSON or Python."""
    try:
        if not _JSON_START.match(text):
            raise ValueError("not JSON")
        data = read_json(text)
    except ValueError:
        if not _REPR_START.match(text):
            raise
        data = read_repr(text)
    if isinstance(data, str):
        return _decode_string(data, layer)
    if _may_hold_encoded_strings(text):
        _decode_strings(data, layer)
    return data


def _may_hold_encoded_strings(text: str) -> bool:
    """Data inside a string needs an escape, a second sort of quote, a tag, an equals sign or a leading bracket."""
    return "\\" in text or "'" in text or "<" in text or "=" in text or '"[' in text


def _decode_strings(data: Any, layer: int) -> None:
    pending = [data] if isinstance(data, dict | list) else []
    while pending:
        node = pending.pop()
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if type(value) is str:
                node[key] = _decode_string(value, layer)
            elif type(value) in (dict, list):
                pending.append(value)


def _decode_string(text: str, layer: int) -> Any:
    if "\n" in text or "{" in text or "=" in text or text.startswith(("[", "<", '"')):
        return decode_text(text, layer + 1)
    return text


def _parts(text: str, layer: int) -> Iterator[Any]:
    position = 0
    for start, end in _bracketed(text):
        try:
            data = _literal(text[start:end], layer)
        except ValueError:
            continue
        yield from _blocks(text[position:start])
        yield data
        position = end
    yield from _blocks(text[position:])


def _bracketed(text: str) -> Iterator[tuple[int, int]]:
    """The spans that may be JSON or Python, except those in a cell of a table."""
    position = unclosed = 0
    while unclosed < _MAX_UNCLOSED and (opening := _EMBEDDED_START.search(text, position)):
        depth, start = 0, opening.start()
        for token in _BRACKET_OR_STRING.finditer(text, start):
            depth += (token[0] in "[({") - (token[0] in "])}")
            if not depth:
                position = token.end()
                if not text.endswith((',"', "| "), 0, start):
                    yield start, position
                break
        else:
            position, unclosed = opening.end(), unclosed + 1


def _blocks(text: str) -> Iterator[Any]:
    """The tables and fields in some lines, and the prose between them."""
    lines = _LINE_BREAK.split(text)
    index = prose_start = 0
    while index < len(lines):
        block = next(filter(None, (read(lines, index) for read in _BLOCK_READERS)), None) if lines[index] else None
        data, end = block or ("", index + 1)
        if not isinstance(data, str):
            yield from _prose(lines[prose_start:index])
            yield data
            prose_start = end
        index = end
    yield from _prose(lines[prose_start:])


def _prose(lines: list[str]) -> Iterator[str]:
    text = _FENCE.sub("", "\n".join(lines)).strip()
    if text.strip(",+-=─┌┬┐ \n"):  # what is left between values, or above a box
        yield text
