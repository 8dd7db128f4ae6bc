"""The numbers of one source in order of size, each with its cell."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import fabs
from typing import NamedTuple, SupportsFloat

from .tables import Column


class Run(NamedTuple):
    """Some numbers of one column, and the row of each."""

    column: Column
    rows: Sequence[int]
    numbers: Iterable[SupportsFloat]


class Magnitudes:
    def __init__(self, runs: Sequence[Run]) -> None:
        sizes: list[float] = []
        for run in runs:
            sizes += map(fabs, run.numbers)
        self._cells = [run[:2] for run in runs]
        self._starts = list(accumulate([len(run.rows) for run in runs], initial=0))
        # Arrays take a sixth of the memory of lists, and the garbage collector has nothing to visit in them.
        self._order = array("L", sorted(range(len(sizes)), key=sizes.__getitem__))
        self._size_at = array("d", sizes).__getitem__

    def __len__(self) -> int:
        return len(self._order)

    def between(self, low: float, high: float) -> Iterator[tuple[Column, int]]:
        """The cells that hold a number with a magnitude in this range, the smallest first."""
        order, size_at = self._order, self._size_at
        at = bisect_left(order, low, key=size_at)
        while at < len(order) and size_at(position := order[at]) <= high:
            at += 1
            run = bisect_right(self._starts, position) - 1
            column, rows = self._cells[run]
            yield column, rows[position - self._starts[run]]

    def count_between(self, low: float, high: float) -> int:
        return bisect_right(self._order, high, key=self._size_at) - bisect_left(self._order, low, key=self._size_at)
