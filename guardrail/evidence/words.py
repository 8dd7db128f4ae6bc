"""Words in the form in which answers, keys and labels are compared, and the lists that give some a role."""

import re
from functools import cache, lru_cache
from itertools import accumulate

from .. import languages
from ..text.folding import fold, lower

_MIN_STEM = 4
_MIN_ROOT = 3
"""What must be left once a plural `s` or a prefix is cut."""

_LETTER = r"(?:[^\W_]|[\u064b-\u065f\u0670\u200c])"
_TOKEN = re.compile(rf"({_LETTER}{{1,64}}+(?:[.,٫٬]\d{{1,32}}+){{0,12}}+|[,;:()|=،؛{{}}—–.!?؟\n])")
_ASCII_TOKEN = re.compile(r"([A-Za-z0-9]{1,64}+(?:[.,][0-9]{1,32}+){0,12}+|[,;:()|={}.!?\n])")
_KEY_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z][0-9]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


class Tokens:
    """A text's words and the punctuation that divides them."""

    __slots__ = ("starts", "words", "written")

    def __init__(self, text: str) -> None:
        parts = (_ASCII_TOKEN if text.isascii() else _TOKEN).split(text)
        self.written = parts[1::2]
        self.words = list(map(stem, self.written))
        self.starts = list(accumulate(map(len, parts)))[:-1:2]


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """A word without its case, its article and its regular ending."""
    root = _cut_affixes(lower(fold(word).text))
    return _synonyms().get(root, root)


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
