"""Turn a source's text into the data that it spells. Nothing is evaluated, and no entity is expanded."""

from typing import Any

from .cache import SizedCache
from .documents import decode_text
from .values import Mixed

__all__ = ["Mixed", "decode"]

_cache = SizedCache(decode_text, capacity=12_000_000)


def decode(text: str) -> Any:
    """Dicts, lists and scalars where the text has structure, else the text. Callers must not change the result."""
    return _cache.get(text)
