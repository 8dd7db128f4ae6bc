"""Cut JSON text into records and parse them: lines, indented values one after another, or one large document."""

import codecs
import itertools
import json
import re
from collections import deque
from collections.abc import Iterator
from typing import IO, Any

import orjson

from groundwire.text import jsontext

from ...results import InputError
from ..spans import Span
from .chunks import CHUNK_BYTES, MAX_RECORD_BYTES, TOO_LARGE, Chunk
from .compression import READ_ERRORS, blocks
from .documents import read_document

_BOUNDARY = b"\n{"
"""A brace in the first column opens a record, in JSON Lines and in indented output alike."""
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f]")
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x00]*")
_LIST_OPENING = re.compile(rb'\s*(?:\[|\{\s*"(resourceSpans|resourceLogs|batches|data)"\s*:\s*\[)')
_UNDECODED = re.compile("[\udc80-\udcff]")
_LARGE_DOCUMENT = 4 * CHUNK_BYTES
_LONGEST_OPENING = 256
_MOST_VALUES = 1 << 23
"""Each value takes some sixty bytes once it is parsed, however short its text."""
_TOO_DENSE = "a record holds too many millions of values to be parsed"
_DECODER = json.JSONDecoder()


def encoding_of(head: bytes) -> str | None:
    """None if the bytes are not text."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 8 and all(head[:8:2]) != all(head[1:8:2]) and not (any(head[:8:2]) and any(head[1:8:2])):
        return "utf-16-le" if head[0] else "utf-16-be"
    return None if _CONTROL.search(head) and head[:1] not in b"{[" else "utf-8"


class _Buffer:
    """Text that has been read and is not yet in a chunk."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.held, self.line, self._pieces = bytearray(), 1, pieces

    def fill(self) -> bool:
        piece = next(self._pieces, None)
        self.held += piece or b""
        return piece is not None

    def take(self, size: int) -> bytes:
        taken = bytes(memoryview(self.held)[:size])
        del self.held[:size]
        self.line += taken.count(b"\n")
        return taken

    def record(self) -> Iterator[bytes]:
        """The first record, a piece at a time."""
        while not (end := self.held.find(_BOUNDARY) + 1):
            yield self.take(len(self.held) - 1)  # the last byte may begin a boundary
            if not self.fill():
                break
        yield self.take(end or len(self.held))


def split(stream: IO[bytes], name: str, encoding: str) -> Iterator[Chunk | InputError]:
    buffer, searched = _Buffer(_as_utf8(stream, encoding)), 0
    held = buffer.held
    try:
        while buffer.fill():
            if len(held) < CHUNK_BYTES:
                continue
            line, opening = buffer.line, _LIST_OPENING.match(bytes(held[:_LONGEST_OPENING]))
            if end := held.rfind(_BOUNDARY, searched) + 1:
                yield Chunk(name, buffer.take(end), line)
            elif len(held) > (_LARGE_DOCUMENT if opening else MAX_RECORD_BYTES):
                record = buffer.record()
                if opening:
                    yield from _split_list(record, name, line, opening.end(), opening[1])
                else:
                    yield InputError(f"{name}:{line}: {TOO_LARGE}")
                deque(record, maxlen=0)
            else:
                searched = len(held) - 1
                continue
            searched = 0
    except READ_ERRORS:
        if len(held) <= _LARGE_DOCUMENT:
            yield Chunk(name, bytes(held), buffer.line)
        raise
    yield Chunk(name, bytes(held), buffer.line)


def _as_utf8(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    pieces = blocks(stream)
    if encoding != "utf-8":
        return (piece.encode() for piece in codecs.iterdecode(pieces, encoding, "replace"))
    return itertools.chain([next(pieces, b"").removeprefix(codecs.BOM_UTF8)], pieces)


def _split_list(
    pieces: Iterator[bytes], name: str, line: int, position: int, key: bytes | None
) -> Iterator[Chunk | InputError]:
    """The elements of a list that is too large to parse whole, each as a document of its own."""
    decoded, text, counted, exhausted = codecs.iterdecode(pieces, "utf-8", "surrogateescape"), "", 0, False
    # What follows the list: the document's other keys, then perhaps another such document.
    reopening = re.compile(r'\][^\[]{0,4096}?"(resourceSpans|resourceLogs|batches|data)"\s*:\s*\[|\]\s*\[|[\s,]+')
    closing = re.compile(r"\][^\[]{0,4096}\Z")
    while True:
        if found := reopening.match(text, position):
            position, key = found.end(), found[1].encode() if found[1] else key
            continue
        try:
            end = _DECODER.raw_decode(text, position)[1]
        except (ValueError, RecursionError) as error:
            if exhausted:
                if not closing.match(text, position):
                    line += text.count("\n", counted, position)
                    yield InputError(f"{name}:{line}: {_cause(error)}; the rest of the list was not read")
                return
            size = len(text) - position
            if size > MAX_RECORD_BYTES or sum(text.count(mark, position) for mark in ",[{") > _MOST_VALUES // 2:
                yield InputError(f"{name}:{line}: {TOO_LARGE if size > MAX_RECORD_BYTES else _TOO_DENSE}")
                return
            if text:
                line, text, position, counted = line + text.count("\n", counted, position), text[position:], 0, 0
            more = _take(decoded, max(CHUNK_BYTES, len(text)))  # doubling keeps the retries linear
            text, exhausted = text + more, not more
            continue
        line, counted = line + text.count("\n", counted, position), position
        element, position = text[position:end].encode(errors="surrogateescape"), end
        yield Chunk(name, b'{"%s":[%s]}' % (key, element) if key else element, line)


def _take(pieces: Iterator[str], size: int) -> str:
    taken = []
    for piece in pieces:
        taken.append(piece)
        if (size := size - len(piece)) <= 0:
            break
    return "".join(taken)


def decode(chunk: Chunk) -> Iterator[Span | InputError]:
    if len(chunk.data) > _MOST_VALUES and sum(map(chunk.data.count, b",[{")) > _MOST_VALUES:
        yield InputError(f"{chunk.name}:{chunk.line}: {_TOO_DENSE}")
        return
    for line, value in _values(chunk.data, chunk.line):
        if isinstance(value, ValueError):
            yield InputError(f"{chunk.name}:{line}: {value}")
        else:
            yield from read_document(value, f"{chunk.name}:{line}")


def _values(data: bytes, line: int) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line, or in its place the reason why it cannot be parsed."""
    start = 0
    while start < len(data):
        end = data.find(b"\n", start) + 1 or len(data)
        is_line = data[end : end + 1] in (b"{", b"")
        if not is_line:
            end = data.find(_BOUNDARY, start) + 1 or len(data)
        try:
            yield line, orjson.loads(memoryview(data)[start:end])
        except orjson.JSONDecodeError:
            if not start and end < len(data) and jsontext.is_valid(whole := data.decode(errors="replace")):
                yield line, jsontext.loads(whole)  # one document, with line breaks but no indentation
                return
            yield from _values_slowly(data[start:end].decode(errors="surrogateescape"), line)
        line += 1 if is_line else data.count(b"\n", start, end)
        start = end


def _values_slowly(text: str, line: int) -> Iterator[tuple[int, Any]]:
    """Gets past what the fast parser refuses: NaN, values side by side, a cut array, other output in between."""
    position = counted = 0
    while (between := _BETWEEN.match(text, position)) and (position := between.end()) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, end = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            yield line, ValueError(_cause(error))
            position = _next_record(text, position)
            continue
        if not isinstance(value, dict):
            value, end = ValueError("not a trace: expected a JSON object"), _next_record(text, position)
        elif _UNDECODED.search(text, position, end):
            value = ValueError("the record is not UTF-8; save the file as UTF-8")
        yield line, value
        position = end


def _next_record(text: str, broken: int) -> int:
    """The next brace that is indented no further than the broken record."""
    indent = min(broken - text.rfind("\n", 0, broken) - 1, 64)
    found = re.compile(rf"\n\ufeff?[ \t]{{0,{indent}}}(?=\{{)").search(text, broken)
    return found.end() if found else len(text)


def _cause(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {'nested too deeply' if isinstance(error, RecursionError) else 'a number is too long'}"
    rest = error.doc[error.pos : error.pos + 3]
    if error.msg.startswith("Unterminated") or not rest.strip():
        return "not valid JSON: the record ends early, so it may be cut"
    return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
