"""A source's ISO dates and timestamps, which sort as text and so are searched without being parsed."""

from bisect import bisect_left
from operator import itemgetter

from .nodes import Place
from .tree import StampColumn


class Stamps:
    def __init__(self, scattered: dict[str, list[Place]], columns: list[StampColumn]) -> None:
        self._scattered, self._sorted = scattered, sorted(scattered)
        self._columns = [
            (column, sorted(range(len(column.stamps)), key=column.stamps.__getitem__)) for column in columns
        ]

    def __len__(self) -> int:
        """How many different ones there are."""
        return len(set(self._sorted).union(*(column.stamps for column, _ in self._columns)))

    def __bool__(self) -> bool:
        return bool(self._sorted or self._columns)

    def starting_with(self, prefix: str) -> list[tuple[str, Place]]:
        """Each with its place, earliest first."""
        past = prefix + "~"
        stamps = self._sorted[bisect_left(self._sorted, prefix) : bisect_left(self._sorted, past)]
        found = [(stamp, place) for stamp in stamps for place in self._scattered[stamp]]
        for (column, rows, key), order in self._columns:
            low, high = (bisect_left(order, edge, key=column.__getitem__) for edge in (prefix, past))
            found += [(column[at], (rows[at], key)) for at in order[low:high]]
        return sorted(found, key=itemgetter(0))
