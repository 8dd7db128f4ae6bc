"""A cache that is bounded by the length of its texts, since one may be a million times the size of another."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")

_ENTRY_COST = 200
_MOST_ENTRIES = 1500
"""What is computed from even a short text takes kilobytes."""


class SizedCache(Generic[T]):
    """The latest results of `compute`, for `capacity` characters of input. The newest stays whatever its size."""

    def __init__(self, compute: Callable[[str], T], capacity: int) -> None:
        self._compute, self._capacity = compute, capacity
        self._results: OrderedDict[str, T] = OrderedDict()
        self._size = 0
        self._lock = Lock()

    def get(self, text: str) -> T:
        with self._lock:
            if text in self._results:
                self._results.move_to_end(text)
                return self._results[text]
        result = self._compute(text)  # outside the lock, so that a long text holds up no other thread
        with self._lock:
            if text not in self._results:
                self._results[text] = result
                self._size += len(text) + _ENTRY_COST
            while len(self._results) > (1 if self._size > self._capacity else _MOST_ENTRIES):
                self._size -= len(self._results.popitem(last=False)[0]) + _ENTRY_COST
        return result
