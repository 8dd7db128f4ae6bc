"""One spelling for text that has many, with the way back to the original offsets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

# Soft hyphen, Arabic diacritics and tatweel, zero-width and bidi marks.
_MARK = "[\u00ad\u061c\u0640\u064b-\u065f\u0670\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_UNSEEN = re.compile(f"{_MARK}{_MARK}*")  # `re` skips ahead to a lone class, not to a repeat
_VARIANTS = {"ي": "یىېئ", "ك": "کڪ", "ا": "أإآٱ", "ه": "ةۀە", "و": "ؤ", "'": "’‘ʼ"}
_MATH_DIGITS = [chr(code) for code in range(0x1D7CE, 0x1D800)]


class Folded(NamedTuple):
    text: str
    cuts: tuple[int, ...] = ()
    """Positions in `text` before which characters were removed."""
    removed: tuple[int, ...] = ()
    """How many characters had been removed in all, at each cut."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The original offsets of `text[start:end]`."""
        if not self.cuts:
            return start, end
        first = self._original(start)
        return first, self._original(end - 1) + 1 if end > start else first

    def _original(self, position: int) -> int:
        cut = bisect_right(self.cuts, position)
        return position + (self.removed[cut - 1] if cut else 0)


def fold(text: str) -> Folded:
    """Make digits ASCII, unify Arabic and Persian letters, and drop what cannot be seen. Case is kept."""
    if text.isascii():
        return Folded(text)
    visible = without(text, (mark.span() for mark in _UNSEEN.finditer(text)))
    (variants, plain), folded, position = _plain_characters(), visible.text, 0
    while variant := variants.search(folded, position):  # a pass for each variant beats a look-up for each character
        folded, position = folded.replace(variant[0], plain[variant[0]]), variant.end()
    return Folded(folded, visible.cuts, visible.removed)


def without(text: str, spans: Iterable[tuple[int, int]]) -> Folded:
    """The text less some spans, which are in order and do not overlap."""
    kept, cuts, removed, total, position = [], [], [], 0, 0
    for start, end in spans:
        kept.append(text[position:start])
        cuts.append(start - total)
        total += end - start
        removed.append(total)
        position = end
    return Folded("".join(kept) + text[position:], tuple(cuts), tuple(removed))


def lower(text: str) -> str:
    """Lower case, at the same length."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower()


@cache
def _plain_characters() -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for the characters that have a plainer spelling, and those spellings."""
    table = {variant: plain for plain, variants in _VARIANTS.items() for variant in variants}
    table.update({chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)})  # full-width ASCII
    for digit in filter(str.isdecimal, map(chr, (*range(0x600, 0x1D00), *range(0xA620, 0xAC00)))):
        table[digit] = str(unicodedata.decimal(digit))
    pattern = re.compile(f"[{''.join(table)}{_MATH_DIGITS[0]}-{_MATH_DIGITS[-1]}]")
    return pattern, table | {digit: str(unicodedata.decimal(digit)) for digit in _MATH_DIGITS}
