"""Call a user's async code from a worker thread."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable
from functools import cache

_starting = threading.Lock()


def finished(value: object) -> object:
    """The value, awaited if need be."""
    if not inspect.isawaitable(value):
        return value
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(_wait(value), loop).result()


async def _wait(awaitable: Awaitable[object]) -> object:
    try:
        return await awaitable
    except SystemExit as error:  # it would end the loop, and every later call would hang
        raise RuntimeError(f"it exited with {error.code}") from None


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since an async client belongs to the loop that first used it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
