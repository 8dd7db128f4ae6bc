"""Hold steps on disk between reading and grading, and hand back together the traces that belong together."""

import sqlite3
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from groundwire import GroundwireError

from .jobs import Piece

_BATCH_BYTES = 1 << 20
_GROUP_BYTES = 1 << 24
"""A longer session is graded in stretches of this size, so that one shared id cannot fill the memory."""

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -4000;
    PRAGMA temp_store = FILE;
    CREATE TABLE links (key INTEGER, is_tight INTEGER, start INTEGER, stop INTEGER, piece INTEGER);
    CREATE TABLE places (family INTEGER, cluster INTEGER, trace INTEGER, piece INTEGER);
"""


def no_room(cause: object) -> GroundwireError:
    return GroundwireError(f"cannot write the temporary file: {cause}; set TMPDIR to a larger disk")


class Spill:
    """A file of pieces and an SQLite database of links. Neither has a name, so both go however the process ends."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._starts, self._traces, self._offsets = array("q"), array("q"), array("q", [0])

    @property
    def size(self) -> int:
        return self._offsets[-1]

    def close(self) -> None:
        self._database.close()
        self._file.close()

    def add(self, pieces: list[Piece]) -> None:
        unwritten = memoryview(b"".join([piece.steps for piece in pieces]))
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise no_room(error.strerror) from None
        links = [(*link, number) for number, piece in enumerate(pieces, len(self._starts)) for link in piece.links]
        self._database.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?)", links)
        for piece in pieces:
            self._starts.append(piece.start)
            self._traces.append(piece.links[0][0])
            self._offsets.append(self._offsets[-1] + len(piece.steps))

    def batches(self) -> Iterator[list[list[bytes]]]:
        """Groups of pieces, a task's worth at a time, in an order that does not depend on the files."""
        batch, size = [], 0
        for group in self._groups():
            batch.append(group)
            if (size := size + sum(map(len, group))) >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _groups(self) -> Iterator[list[bytes]]:
        leaders = array("q", range(len(self._starts)))
        clusters = self._join(leaders, is_tight=True)
        families = self._join(leaders, is_tight=False)
        rows = zip(families, clusters, self._traces, range(len(leaders)), strict=True)
        self._database.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", rows)
        self._database.create_function("began", 1, self._starts.__getitem__, deterministic=True)
        self._database.create_function("name", 1, self._traces.__getitem__, deterministic=True)
        order = "began(family), name(family), began(cluster), name(cluster), trace, piece"
        placed = self._database.execute(f"SELECT family, cluster, trace, piece FROM places ORDER BY {order}")
        for _, family in groupby(placed, itemgetter(0)):
            yield from self._stretches(family)

    def _stretches(self, family: Iterable[tuple[int, int, int, int]]) -> Iterator[list[bytes]]:
        """Cut between clusters if that is enough, and never within a trace."""
        group: list[bytes] = []
        size, last_cluster, last_trace = 0, None, None
        for _, cluster, trace, piece in family:
            if (size > _GROUP_BYTES and cluster != last_cluster) or (size > 2 * _GROUP_BYTES and trace != last_trace):
                yield group
                group, size = [], 0
            self._file.seek(self._offsets[piece])
            group.append(steps := self._file.read(self._offsets[piece + 1] - self._offsets[piece]))
            size, last_cluster, last_trace = size + len(steps), cluster, trace
        yield group

    def _join(self, leaders: "array[int]", *, is_tight: bool) -> "array[int]":
        """Union-find over the pieces. Returns each one's leader, which is the earliest of its set."""

        def find(piece: int) -> int:
            while leaders[piece] != piece:
                leaders[piece] = leaders[leaders[piece]]
                piece = leaders[piece]
            return piece

        query = "SELECT key, start, stop, piece FROM links WHERE is_tight = ? ORDER BY key, start"
        last_key, reach, last_piece = None, 0, 0
        for key, start, stop, piece in self._database.execute(query, (is_tight,)):
            if key == last_key and start <= reach:
                first, second = sorted(
                    (find(piece), find(last_piece)), key=lambda n: (self._starts[n], self._traces[n])
                )
                leaders[second], stop = first, max(reach, stop)
            last_key, reach, last_piece = key, stop, piece
        return array("q", map(find, range(len(leaders))))
