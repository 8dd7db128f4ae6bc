"""Answers by status over time, in bars of a round width."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

_MOST_BARS = 48
_DAY = 24 * 60
_WIDTHS = (1, 5, 15, 60, 6 * 60, _DAY, 7 * _DAY, 30 * _DAY, 365 * _DAY, 365 * _DAY * 250)


class Timeline:
    def __init__(self) -> None:
        self._by_minute: Counter[tuple[int, str]] = Counter()

    def add(self, time: object, status: str) -> None:
        if isinstance(time, str):
            self._by_minute[int(datetime.fromisoformat(time).timestamp() // 60), status] += 1

    def bars(self) -> list[dict[str, Any]]:
        if not self._by_minute:
            return []
        first, last = min(self._by_minute)[0], max(self._by_minute)[0]
        width = next(width for width in _WIDTHS if (last - first) // width < _MOST_BARS)
        counts: dict[int, Counter[str]] = {bar: Counter() for bar in range(first // width, last // width + 1)}
        for (minute, status), count in self._by_minute.items():
            counts[minute // width][status] += count
        pattern = "%Y-%m-%d" if width >= _DAY else "%Y-%m-%d %H:%M"
        return [
            {"label": datetime.fromtimestamp(bar * width * 60, UTC).strftime(pattern), "counts": statuses}
            for bar, statuses in counts.items()
        ]
