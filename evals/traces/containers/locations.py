"""Find the files that paths, folders, globs and URLs name, and open them."""

import glob
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from groundwire.errors import require

from ...results import InputError

_NOT_TRACES = {".md", ".rst", ".toml", ".yaml", ".yml", ".py", ".pyc", ".html", ".lock", ".png", ".tmp"}
"""Skipped in a folder. Every other file is told by its content."""


@dataclass(frozen=True, slots=True)
class Location:
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int | None = None


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Location | InputError]:
    """Each file once, in the order given and by name within a folder."""
    found: dict[str, Location | InputError] = {}
    for path in (os.fspath(path) for path in paths):
        try:
            files = list(_remote(path) if "://" in path else _local(path))
        except (OSError, ImportError, ValueError) as error:
            found[path] = InputError(f"{path}: {getattr(error, 'strerror', None) or error}")
            continue
        for file in files:
            found.setdefault(file.name, file)
        if not files:
            found[path] = InputError(f"{path}: there are no files there")
    return list(found.values())


def _local(path: str) -> Iterator[Location]:
    if path == "-":
        yield Location("standard input", lambda: nullcontext(sys.stdin.buffer))
        return
    is_pattern = glob.has_magic(path) and not Path(path).exists()
    for match in map(Path, sorted(glob.glob(path, recursive=True)) if is_pattern else [path]):  # noqa: PTH207
        inside = (file for file in sorted(match.rglob("*")) if file.is_file() and _may_be_trace(file, match))
        for file in inside if match.is_dir() else [match]:
            yield Location(str(file), partial(_open, file), file.stat().st_size or None)


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _remote(url: str) -> Iterator[Location]:
    system, path = require("fsspec", extra="traces").url_to_fs(url)
    for match in sorted(system.glob(path)) if "*" in path else [path]:
        is_folder = not url.startswith("http") and system.isdir(match)
        inside = (file for file in sorted(system.find(match)) if _may_be_trace(PurePath(file), PurePath(match)))
        for file in inside if is_folder else [match]:
            # A signed URL's query is a secret.
            yield Location(system.unstrip_protocol(file).partition("?")[0], partial(system.open, file, "rb"))


def _may_be_trace(file: PurePath, folder: PurePath) -> bool:
    hidden = any(part.startswith(".") for part in file.parts[len(folder.parts) :])
    return not hidden and file.suffix.lower() not in _NOT_TRACES
