"""Show a cited value where it stands: in its record, or in its sentence."""

from collections.abc import Callable
from typing import Any

from groundwire import Citation, Conversation
from groundwire.evidence import paths
from groundwire.evidence.decoding import decode
from groundwire.text import jsontext

_NEIGHBOURS = 6
_CELL_CHARS = 80
_PROSE_CHARS = 160


def surroundings(citation: Citation, conversation: Conversation, mask: Callable[[str], str]) -> dict[str, Any] | None:
    """`{"cells", "at"}` for a value in a record or list, `{"prose"}` for one in text, None for a formula."""
    if citation.message_index is None:
        return None
    message = conversation.messages[citation.message_index]
    for text in filter(None, (message.text, message.artifact)):
        try:
            parent, key, value = _follow(decode(text), citation.path)
        except (LookupError, TypeError, ValueError):
            continue
        if parent is None or (isinstance(value, str) and len(value) > _CELL_CHARS):
            return {"prose": _excerpt(mask(value if isinstance(value, str) else text), citation)}
        keys = list(parent) if isinstance(parent, dict) else range(len(parent))
        position = keys.index(key)
        first = max(0, position - _NEIGHBOURS)
        near = keys[first : position + _NEIGHBOURS + 1]
        return {"cells": [[mask(str(name)), _brief(parent[name], mask)] for name in near], "at": position - first}
    return None


def _follow(value: Any, path: str) -> tuple[Any, Any, Any]:
    parent = key = None
    for key in paths.parse(path):
        parent = decode(value) if isinstance(value, str) else value
        if not isinstance(parent, dict | list):
            raise TypeError("the path leads past a value")
        value = parent[key]  # type: ignore[index]
    return parent, key, value


def _brief(value: object, mask: Callable[[str], str]) -> str:
    if isinstance(value, dict | list):
        plural = "s" * (len(value) != 1)
        return f"{{{len(value)} field{plural}}}" if isinstance(value, dict) else f"[{len(value)} item{plural}]"
    text = mask(value if isinstance(value, str) else jsontext.dumps(value).strip('"'))
    return text if len(text) <= _CELL_CHARS else text[:_CELL_CHARS] + "…"


def _excerpt(text: str, citation: Citation) -> list[str]:
    """The text before the value, the value, and the text after it."""
    literal = next((spelling for spelling in (citation.value, citation.text) if spelling and spelling in text), "")
    start = text.find(literal)
    before, after = text[:start], text[start + len(literal) :]
    return [
        "…" * (len(before) > _PROSE_CHARS) + before[-_PROSE_CHARS:],
        literal,
        after[:_PROSE_CHARS] + "…" * (len(after) > _PROSE_CHARS),
    ]
