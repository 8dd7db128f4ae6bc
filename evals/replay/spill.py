"""Hold steps on disk between reading and grading, and hand back together the traces that belong together."""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from .jobs import Piece

_BATCH_BYTES = 1 << 20
_GROUP_BYTES = 1 << 24
"""A longer session is graded in stretches of this size, so that one shared id cannot fill the memory."""

_SCHEMA = """
    PRAGMA page_size = 32768;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -16000;
    PRAGMA temp_store = FILE;
    CREATE TABLE pieces (id INTEGER PRIMARY KEY, steps BLOB);
    CREATE TABLE links (key INTEGER, is_tight INTEGER, start INTEGER, stop INTEGER, piece INTEGER);
    CREATE TABLE places (family INTEGER, cluster INTEGER, trace INTEGER, piece INTEGER);
"""


class Spill:
    """An unnamed SQLite database, which the system deletes however the process ends."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)
        self._starts, self._traces = array("q"), array("q")
        self.size = 0

    def close(self) -> None:
        self._database.close()

    def add(self, pieces: list[Piece]) -> None:
        numbered = list(enumerate(pieces, len(self._starts)))
        self._database.executemany("INSERT INTO pieces VALUES (?, ?)", [(n, piece.steps) for n, piece in numbered])
        links = [(*link, number) for number, piece in numbered for link in piece.links]
        self._database.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?)", links)
        self._starts.extend(piece.start for piece in pieces)
        self._traces.extend(piece.links[0][0] for piece in pieces)
        self.size += sum(len(piece.steps) for piece in pieces)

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
            [steps] = self._database.execute("SELECT steps FROM pieces WHERE id = ?", (piece,)).fetchone()
            group.append(steps)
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
