"""Replay from files or from memory."""

import os
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from groundwire import Guard

from ..results import InputError, Result
from ..traces import Span, Step
from ..traces.containers import read_chunks
from ..traces.containers.chunks import CHUNK_BYTES, Chunk
from ..traces.containers.locations import Location, find_files, unreachable
from .executors import Executor
from .jobs import Job
from .prices import Prices
from .problems import abridged
from .selection import Selection
from .spill import Spill, no_room

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(slots=True)
class Progress:
    """Counts that `replay` keeps up to date."""

    files: int = 0
    bytes_read: int = 0
    bytes_total: int | None = None
    """None if the size of some input is unknown."""
    spans: int = 0
    calls: int = 0
    """Records of a model call or of the guard."""
    graded: float | None = None
    """The share of the grading that is done. None while the files are being read."""


def replay(
    paths: Paths,
    guard: Guard,
    *,
    prices: Prices | None = None,
    selection: Selection | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    conversations: bool = True,
) -> Iterator[Result | InputError]:
    """A result for each final answer, and an error for each thing that could not be read.

    Args:
        paths: Files, folders, globs, fsspec URLs, or `-` for standard input.
        workers: How many processes to use. Above one, the main module needs its `if __name__` guard.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        conversations: Whether results carry their conversation, which is slow to send between processes.
    """
    progress = progress or Progress()
    job = Job(guard, prices or Prices(), selection or Selection(), conversations)
    files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    try:
        with Executor(job, workers=workers, scheduler=scheduler) as executor, closing(Spill()) as spill:
            yield from abridged(_scan(files, executor, spill, progress))
            yield from _grade(executor, spill, progress)
    except sqlite3.OperationalError as error:
        raise no_room(error) from None


def replay_spans(spans: Iterable[Span], guard: Guard, *, prices: Prices | None = None) -> list[Result]:
    """The same for spans and log records in memory. Raises `InputError` if they cannot be read."""
    job = Job(guard, prices or Prices(), Selection())
    steps = [step for step in map(job.read, spans) if step]
    items = [*steps, *job.grade([step for step in steps if isinstance(step, Step)])]
    for item in items:
        if isinstance(item, InputError):
            raise item
    return [item for item in items if isinstance(item, Result)]


def _scan(
    files: list[Location | InputError], executor: Executor, spill: Spill, progress: Progress
) -> Iterator[InputError]:
    unread = [file for file in files if isinstance(file, InputError)]
    chunks = _chunks([file for file in files if isinstance(file, Location)], unread, progress)
    for scan in executor.map(Job.scan, _batched(chunks)):
        spill.add(scan.pieces)
        progress.spans += scan.spans
        progress.calls += scan.calls
        yield from scan.problems
    yield from unread  # last, because workers read ahead and the order must not depend on them


def _chunks(files: list[Location], unread: list[InputError], progress: Progress) -> Iterator[Chunk]:
    sizes = [file.size for file in files if file.size is not None]
    progress.bytes_total = sum(sizes) if len(sizes) == len(files) else None
    for file in files:
        progress.files, before = progress.files + 1, progress.bytes_read
        try:
            with file.open() as stream:
                for chunk in read_chunks(stream, file.name):
                    if isinstance(chunk, InputError):
                        unread.append(chunk)
                        continue
                    progress.bytes_read = before + stream.tell() if file.size else progress.bytes_read + len(chunk.data)
                    yield chunk
        except Exception as error:  # each remote file system raises errors of its own
            unread.append(unreachable(file.name, error))


def _batched(chunks: Iterator[Chunk]) -> Iterator[list[Chunk]]:
    """Small files share a task."""
    batch, size = [], 0
    for chunk in chunks:
        batch.append(chunk)
        if (size := size + len(chunk.data)) >= CHUNK_BYTES // 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _grade(executor: Executor, spill: Spill, progress: Progress) -> Iterator[Result | InputError]:
    sizes: deque[int] = deque()

    def batches() -> Iterator[list[list[bytes]]]:
        for batch in spill.batches():
            sizes.append(sum(len(piece) for group in batch for piece in group))
            yield batch

    progress.graded = 0.0
    for items in executor.map(Job.grade_groups, batches()):
        progress.graded += sizes.popleft() / spill.size
        yield from items
