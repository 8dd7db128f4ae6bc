"""Open and write users' files."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from .results import InputError


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """UTF-8, or the UTF-16 that a Windows redirect writes. `-` is standard input.

    A byte that is not UTF-8 comes through as a lone surrogate, so that it spoils only its own line.
    """
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as raw:
            stream = io.BufferedReader(raw)  # type: ignore[type-var]
            if stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                yield io.TextIOWrapper(stream, "utf-16", "replace")
            else:
                yield io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def write_atomically(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never half of either."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
