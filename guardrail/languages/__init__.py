"""Language knowledge as data: one folder a language, one TOML file a topic."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

DEFAULT = "en"

_WORD = re.compile(r"[^\W\d_]+")


@cache
def tables(topic: str) -> Mapping[str, Mapping[str, Any]]:
    """Each language's `<topic>.toml`, by language code, for the languages that have one."""
    files = sorted(Path(__file__).parent.glob(f"*/{topic}.toml"), key=lambda file: (file.parent.name != DEFAULT, file))
    return {file.parent.name: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


@cache
def words(topic: str, key: str) -> frozenset[str]:
    """One list, gathered from every language."""
    return frozenset(word for table in tables(topic).values() for word in table.get(key, ()))


def phrase(topic: str, key: str, language: str) -> str:
    """A fixed text in that language, else in English."""
    return str(tables(topic).get(language, {}).get(key) or tables(topic)[DEFAULT][key])


def detect(*texts: str) -> str:
    """The language of the first text that shows one, by its commonest words and its own letters."""
    for text in texts:
        sample = text[:600].lower()
        found = _WORD.findall(sample)
        scores = {
            code: sum(word in common for word in found) + sum(map(sample.count, letters)) / 2
            for code, (common, letters) in _signs().items()
        }
        best = max(scores, key=scores.__getitem__)
        if scores[best]:
            return best
    return DEFAULT


@cache
def _signs() -> dict[str, tuple[frozenset[str], str]]:
    return {code: (frozenset(table["common"].split()), table["letters"]) for code, table in tables("text").items()}
