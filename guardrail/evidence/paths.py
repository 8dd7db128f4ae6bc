"""JSONPaths: write the path of a value, and match paths against patterns such as `$.reviews[*].text`.

A pattern has `.key`, `['key']`, `[3]`, the wildcards `.*` and `[*]`, and `..key` for any depth. It covers the values
that it names and everything inside them. The leading `$.` may be left out.
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

Key = str | int


class _Wildcard(Enum):
    ANY_KEY = "*"
    ANY_DEPTH = ".."


_STEP = re.compile(
    r"""(?P<depth>\.\.)|\[(?P<index>[0-9]{1,18})\]|(?P<any>\[\*\]|\.?\*)"""
    r"""|\[(?P<quoted>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")\]|\.?(?P<name>[^.\[\]*]+)""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def build(keys: Iterable[Key]) -> str:
    """The path that these keys and list positions lead to: `$.rows[2]['unit price']`."""
    return "$" + "".join(map(step, keys))


@lru_cache(maxsize=1024)
def step(key: Key) -> str:
    """What one key adds to a path."""
    if isinstance(key, int):
        return f"[{key}]"
    if key.isidentifier():
        return f".{key}"
    return "['" + key.replace("\\", "\\\\").replace("'", "\\'") + "']"


def matches(path: str | Sequence[Key], pattern: str) -> bool:
    """Whether the pattern covers a path, given as text or as its keys."""
    keys = parse(path) if isinstance(path, str) else path
    positions = {0}
    for wanted in parse(pattern):
        if wanted is _Wildcard.ANY_DEPTH:
            positions = set(range(min(positions), len(keys) + 1))
        else:
            positions = {at + 1 for at in positions if at < len(keys) and wanted in (_Wildcard.ANY_KEY, keys[at])}
        if not positions:
            return False
    return True


@lru_cache(maxsize=256)
def parse(pattern: str) -> tuple[Key | _Wildcard, ...]:
    """A pattern's steps, or a `ValueError` that says where it goes wrong."""
    steps: list[Key | _Wildcard] = []
    position = 1 if pattern.startswith("$") else 0
    while position < len(pattern):
        found = _STEP.match(pattern, position)
        if not found:
            raise ValueError(f"{pattern!r} is not a path: cannot read it from character {position + 1}")
        if found["index"]:
            steps.append(int(found["index"]))
        elif found["quoted"]:
            steps.append(_ESCAPE.sub(r"\1", found["quoted"][1:-1]))
        else:
            steps.append(found["name"] or (_Wildcard.ANY_DEPTH if found["depth"] else _Wildcard.ANY_KEY))
        position = found.end()
    return tuple(steps)


def _parsed(pattern: str) -> str:
    parse(pattern)
    return pattern


PathPatterns = tuple[Annotated[str, AfterValidator(_parsed)], ...]
"""A setting that names parts of a result."""
