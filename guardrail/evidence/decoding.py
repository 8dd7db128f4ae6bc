"""Turn a source's text into the data that it spells."""

from typing import Any

from ..text import jsontext


def decode(text: str) -> Any:
    """Dicts, lists and scalars where the text has structure, else the text. Callers must not change the result."""
    try:
        return jsontext.loads(text)
    except ValueError:
        return text
