"""A piece of a file that can be parsed on its own."""

from dataclasses import dataclass

CHUNK_BYTES = 1 << 21
MAX_RECORD_BYTES = 1 << 26
"""A record is parsed whole, so this bounds memory."""

TOO_LARGE = f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MB"
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What reading valid JSON of the wrong shape raises."""


@dataclass(frozen=True, slots=True)
class Chunk:
    name: str
    data: bytes
    """Whole records: UTF-8 JSON values, or the fields of an OTLP protobuf request."""
    line: int = 1
    is_protobuf: bool = False


def describe(error: Exception) -> str:
    """The cause of one of the `MALFORMED` errors, without any of the record's text."""
    if isinstance(error, KeyError):
        return f"{error} is missing"
    return "nested too deeply" if isinstance(error, RecursionError) else "a field has the wrong type or value"
