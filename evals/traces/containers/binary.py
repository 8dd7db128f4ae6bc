"""Cut binary files into records: bare OTLP protobuf, or the frames of the Collector's file exporter."""

import io
from collections.abc import Iterator
from typing import IO

from ...results import InputError
from ..spans import Span
from .chunks import CHUNK_BYTES, MAX_RECORD_BYTES, TOO_LARGE, Chunk
from .compression import READ_ERRORS, Allowance, unpacked

_RESOURCE_TAG = b"\n"
"""Field 1, with a length: the only field of an export request, and repeated."""
_PREFIX_BYTES = 4
_CUT = "the last record ends early, so the file may be cut"
_TOO_LARGE = f"{TOO_LARGE}; the rest of the file was not read"
_UNKNOWN = "not a trace: the file is neither JSON nor OTLP protobuf"


def split(stream: IO[bytes], name: str, head: bytes) -> Iterator[Chunk | InputError]:
    if head.startswith(_RESOURCE_TAG):
        yield from _split_fields(stream, name)
    elif head[_PREFIX_BYTES : _PREFIX_BYTES + 1] in b"\n{\x28\x1f" and head[0] <= MAX_RECORD_BYTES >> 24:
        yield from _split_frames(stream, name)
    else:
        yield InputError(f"{name}: {_UNKNOWN}")


def _split_fields(stream: IO[bytes], name: str) -> Iterator[Chunk | InputError]:
    """Requests written one after another are one request, so any run of whole fields can be parsed."""
    held = bytearray()
    try:
        while tag := stream.read(1):
            if tag != _RESOURCE_TAG:
                raise OSError("the protobuf data is corrupt; the rest of the file was not read")
            size, encoded = _read_varint(stream)
            held += tag + encoded + _read_exactly(stream, size)
            if len(held) >= CHUNK_BYTES:
                yield Chunk(name, bytes(held), is_protobuf=True)
                held.clear()
    except READ_ERRORS:
        yield Chunk(name, bytes(held), is_protobuf=True)
        raise
    yield Chunk(name, bytes(held), is_protobuf=True)


def _split_frames(stream: IO[bytes], name: str) -> Iterator[Chunk | InputError]:
    """Each frame is a big-endian length and a request, which the exporter may have compressed on its own."""
    number, allowance = 0, Allowance()
    while prefix := stream.read(_PREFIX_BYTES):
        number += 1
        frame = _read_exactly(stream, int.from_bytes(prefix + _read_exactly(stream, _PREFIX_BYTES - len(prefix))))
        try:
            request = unpacked(io.BytesIO(frame), allowance).read(MAX_RECORD_BYTES + 1)
        except (OSError, EOFError):
            if allowance.left < 0:
                raise
            yield InputError(f"{name}:{number}: the compressed record is corrupt")
            continue
        if len(request) > MAX_RECORD_BYTES:
            raise OSError(_TOO_LARGE)
        yield Chunk(name, request, number, is_protobuf=not request.startswith(b"{"))


def _read_varint(stream: IO[bytes]) -> tuple[int, bytes]:
    encoded = _read_exactly(stream, 1)
    while encoded[-1] & 0x80 and len(encoded) < 10:
        encoded += _read_exactly(stream, 1)
    return sum((byte & 0x7F) << 7 * index for index, byte in enumerate(encoded)), encoded


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    if size > MAX_RECORD_BYTES:
        raise OSError(_TOO_LARGE)
    if len(data := stream.read(size)) < size:
        raise EOFError(_CUT)
    return data


def decode(chunk: Chunk) -> Iterator[Span | InputError]:
    """Field by field, because a file may mix spans with logs, and one corrupt field should spoil no other."""
    from . import protobuf  # slow to import, and most traces are JSON

    stream = io.BytesIO(chunk.data)
    try:
        while tag := stream.read(1):
            if tag != _RESOURCE_TAG:
                raise OSError("the record is not OTLP protobuf")
            yield from protobuf.read(_read_exactly(stream, _read_varint(stream)[0]), chunk.name)
    except READ_ERRORS as error:
        yield InputError(f"{chunk.name}:{chunk.line}: {error}")
