"""The phrases of the `provenance` language tables, compiled on first use."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ... import languages
from ...text.folding import fold

_PLACEHOLDER = re.compile(r"<(\w+)>")


@cache
def pattern(key: str) -> re.Pattern[str]:
    """Matches one list, in every language, in folded lower-case text."""
    tables = languages.tables("provenance").values()
    entries = [_expand(entry, table) for table in tables for entry in table.get(key, ())]
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(entries)})(?![^\W_])")


def _expand(entry: str, table: Mapping[str, Any]) -> str:
    return fold(_PLACEHOLDER.sub(lambda name: f"(?:{table['words'][name[1]]})", entry)).text


@cache
def words(key: str) -> frozenset[str]:
    tables = languages.tables("provenance").values()
    return frozenset(word for table in tables for word in fold(table.get(key, "")).text.split())


@cache
def triggers(key: str, ascii_only: bool) -> tuple[str, ...]:
    return tuple(word.replace("_", " ") for word in words(f"{key}_triggers") if word.isascii() or not ascii_only)
