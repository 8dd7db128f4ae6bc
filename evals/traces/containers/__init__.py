"""Read spans from every supported container, told apart by content.

Reading has two halves, so that they can run in different processes: `read_chunks` cuts a stream between records,
and `decode_chunk` parses one piece.
"""

import io
from collections.abc import Iterator
from typing import IO

from ...results import InputError
from ..spans import Span
from . import binary, text
from .chunks import Chunk
from .compression import READ_ERRORS, Allowance, peek, unpacked

_MOST_PROBLEMS = 20_000
"""In one chunk. More than an application's log lines between the spans would make."""


def read_chunks(stream: IO[bytes], name: str) -> Iterator[Chunk | InputError]:
    try:
        head, stream = peek(unpacked(stream, Allowance()))
        if not head.strip():
            yield InputError(f"{name}: the file is empty")
        elif encoding := text.encoding_of(head):
            yield from text.split(stream, name, encoding)
        else:
            yield from binary.split(stream, name, head)
    except READ_ERRORS as error:
        yield InputError(f"{name}: {getattr(error, 'strerror', None) or error}")


def decode_chunk(chunk: Chunk) -> Iterator[Span | InputError]:
    problems = 0
    for item in binary.decode(chunk) if chunk.is_protobuf else text.decode(chunk):
        yield item
        if isinstance(item, InputError) and (problems := problems + 1) == _MOST_PROBLEMS:
            skipped = f"some of the {len(chunk.data):,} bytes from here were skipped"
            yield InputError(f"{chunk.name}:{chunk.line}: after {_MOST_PROBLEMS:,} bad records, {skipped}")
            return


def decode_request(body: bytes, place: str = "request") -> list[Span]:
    """The spans or log records of one OTLP export request: protobuf or JSON, compressed or not."""
    spans = []
    for chunk in read_chunks(io.BytesIO(body), place) if body else ():
        for item in [chunk] if isinstance(chunk, InputError) else decode_chunk(chunk):
            if isinstance(item, InputError):
                raise item
            spans.append(item)
    return spans
