"""Words in the form in which answers, keys and labels are compared, and the lists that give some a role."""

import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from unicodedata import normalize

from .. import languages
from ..text.folding import fold, lower

_MAX_REMEMBERED = 16_384
_MIN_STEM = 4
_MIN_ROOT = 3
"""What must be left once a plural `s` or a prefix is cut."""

_LETTER = r"(?:[^\W_]|[\u064b-\u065f\u0670\u200c])"
_TOKEN = re.compile(rf"({_LETTER}{{1,64}}+(?:[.,٫٬]\d{{1,32}}+){{0,12}}+|[,;:()|=،؛{{}}—–.!?؟\n▲▼↑↓])")
_ASCII_TOKEN = re.compile(r"([A-Za-z0-9]{1,64}+(?:[.,][0-9]{1,32}+){0,12}+|[,;:()|={}.!?\n])")
_ACCENT = re.compile("[\u0300-\u036f]")
_KEY_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z][0-9]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


class Tokens:
    """A text's words and the punctuation that divides them."""

    __slots__ = ("starts", "words", "written")

    def __init__(self, text: str) -> None:
        parts = (_ASCII_TOKEN if text.isascii() else _TOKEN).split(text)
        self.written = parts[1::2]
        self.words = list(map(stem, self.written))
        self.starts = list(accumulate(map(len, parts)))[:-1:2]


class _Stems(dict[str, str]):
    """Every word of every answer is looked up here, and a dict does that in half the time of `lru_cache`."""

    def __missing__(self, word: str) -> str:
        if word[-1:].isdigit() and word.isascii():  # numbers seldom come back, and have no affixes
            return word.lower()
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        root = _cut_affixes(_without_accents(lower(fold(word).text)))
        self[word] = found = _synonyms().get(root, root)
        return found


stem: Callable[[str], str] = _Stems().__getitem__
"""A word without its case, its article and its regular ending."""


def _without_accents(word: str) -> str:
    """Keys are written without them. A short word keeps them, since "à" is not "a"."""
    return word if word.isascii() or len(word) < _MIN_STEM else _ACCENT.sub("", normalize("NFD", word))


def _cut_affixes(word: str) -> str:
    prefixes, suffixes = _affixes()
    for prefix in prefixes:
        if word.startswith(prefix) and len(word) - len(prefix) >= _MIN_ROOT:
            word = word[len(prefix) :]
    if word.endswith("ies") and len(word) > _MIN_STEM + 1:
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith("ss") and len(word) > _MIN_ROOT:
        word = word[:-1]
    for suffix in suffixes:
        if word.endswith(suffix) and len(word) - len(suffix) >= _MIN_STEM:
            return word[: -len(suffix)]
    return word


def phrase(text: str) -> tuple[str, ...]:
    """The stems of a text's words, without its punctuation."""
    return tuple(stem(word) for word in _TOKEN.findall(text) if word[0].isalnum())


def split_key(key: str) -> list[str]:
    """The words of `medianPrice`, `median_price` `period1` or `q2_sales`, as written."""
    return _KEY_WORD.findall(fold(key[:200]).text)


@cache
def listed(*roles: str) -> frozenset[str]:
    """The stems that any language lists under any of these roles."""
    tables = languages.tables("grounding").values()
    return frozenset(stem(word) for table in tables for role in roles for word in table.get(role, "").split())


@cache
def _affixes() -> tuple[tuple[str, ...], ...]:
    tables = languages.tables("grounding").values()
    return tuple(
        tuple(fold(affix).text for table in tables for affix in table.get(role, "").split())
        for role in ("prefixes", "suffixes")
    )


@cache
def _synonyms() -> dict[str, str]:
    groups = (group.split() for table in languages.tables("grounding").values() for group in table.get("synonyms", ()))
    return {_cut_affixes(word): _cut_affixes(group[0]) for group in groups for word in group}
