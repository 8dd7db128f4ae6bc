"""What has been read from sources, kept for the turns and attempts that follow, within a size in bytes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from ..model.locks import fork_safe_lock

T = TypeVar("T")
Entry = tuple[Any, int]
"""A value and its size in bytes."""

DEFAULT_MEGABYTES = 64

_BYTES_PER_ENTRY = 4_000
_LOCK = fork_safe_lock()


class EvidenceCache:
    """The newest two entries stay whatever their size: a check reads one result as data and then as facts."""

    def __init__(self, megabytes: float) -> None:
        self._kept = _within(megabytes)
        self._oversized: LRUCache[Hashable, Entry] = LRUCache(2)

    def resize(self, megabytes: float) -> None:
        with _LOCK:
            if megabytes * 2**20 != self._kept.maxsize:
                self._kept = _within(megabytes)

    def get(self, key: Hashable, read: Callable[[], T], size_of: Callable[[T], int]) -> T:
        with _LOCK:
            entry = self._kept.get(key) or self._oversized.get(key)
        value = cast(T, entry[0]) if entry else read()  # outside the lock, so that a long text holds up no other thread
        size = size_of(value) + _BYTES_PER_ENTRY
        if not entry or size > entry[1]:  # a value grows as more is asked of it
            with _LOCK:
                self._kept.pop(key, None)
                (self._kept if size <= self._kept.maxsize else self._oversized)[key] = value, size
        return value


def _within(megabytes: float) -> LRUCache[Hashable, Entry]:
    return LRUCache(megabytes * 2**20, lambda entry: entry[1])


cache = EvidenceCache(DEFAULT_MEGABYTES)
