"""Run jobs on a few threads, and hand over each result as soon as there is one."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from .meter import StoppedError

Job = TypeVar("Job")
T = TypeVar("T")


def in_parallel(
    work: Callable[[Job], Iterable[T]], jobs: Sequence[Job], workers: int, stop: threading.Event
) -> Iterator[T]:
    """Jobs start in order. The first error sets `stop`, and is raised once the calls in flight have been heard.

    The threads are daemons, which an executor's are not, so that Ctrl-C need not wait for a slow model.
    """
    waiting, results = queue.SimpleQueue[Job](), queue.SimpleQueue[tuple[T] | None]()
    errors: list[BaseException] = []
    for job in jobs:
        waiting.put(job)

    def serve() -> None:
        try:
            while not stop.is_set():
                for result in work(waiting.get_nowait()):
                    results.put((result,))
        except (queue.Empty, StoppedError):
            pass
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            results.put(None)

    threads = [threading.Thread(target=serve, daemon=True) for _ in jobs[:workers]]
    try:
        for thread in threads:
            thread.start()
        for _ in threads:
            yield from (result for (result,) in iter(results.get, None))
    finally:
        stop.set()
    if errors:
        raise errors[0]
