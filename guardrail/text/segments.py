"""Cut an answer into the units that a reader sees: sentences, list items, table rows, headings and code blocks."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, cast

from .. import languages

Kind = Literal["sentence", "item", "row", "heading", "code", "blank"]

_LINE = re.compile(r"[^\n]++\n?|\n")
_OPENING = re.compile(
    r"[ \t\u200e\u200f]*+(?:(?P<code>`{3,}+(?![^\n]*`)|~{3,})|(?P<heading>#{1,6}\s)|(?P<row>\|)"
    r"|(?P<item>(?:[-*+•–]|\d{1,3}[.)])[ \t])|(?P<blank>\s*\Z))"
)
_STOP = re.compile(r"""[.!?؟…۔。](?:["'”’»)*_]|\[\^?\d{1,3}\]){0,8}+[ \t]++(?=\S)""")
_DOTTED_WORD = re.compile(r"[\w.]*")
_NEXT_WORD = re.compile(r"\w{0,20}")


class Unit(NamedTuple):
    """A stretch of text with the white space after it. Units cover their text without gaps."""

    start: int
    end: int
    kind: Kind
    indent: int = 0


@lru_cache(maxsize=32)
def units(text: str) -> tuple[Unit, ...]:
    return tuple(iter_units(text))


def iter_units(text: str) -> Iterator[Unit]:
    """The units of a text. A boundary depends on nothing past the word that follows it, so streams can rely on it."""
    fence, block_start = "", 0
    for line in _LINE.finditer(text):
        start, end = line.span()
        opening = _OPENING.match(text, start, end)
        kind = opening.lastgroup if opening else None
        if fence:
            if line[0].strip().startswith(fence) and not line[0].strip().strip(fence[0]):
                yield Unit(block_start, end, "code")
                fence = ""
        elif opening and kind == "code":
            fence, block_start = opening["code"], start
        elif kind in ("heading", "row", "item", "blank"):
            yield Unit(start, end, cast(Kind, kind), len(line[0]) - len(line[0].lstrip()))
        else:
            for first, last in sentences(text, start, end):
                yield Unit(first, last, "sentence")
    if fence:
        yield Unit(block_start, len(text), "code")


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans of the sentences in one line."""
    for stop in _STOP.finditer(text, start, end):
        if stop[0][0] != "." or _ends_sentence(text, start, stop):
            yield start, stop.end()
            start = stop.end()
    yield start, end


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    dot, end = stop.span()
    before = text[max(start, dot - 12) : dot].rpartition(" ")[2]
    if not before.isalnum():
        before = _DOTTED_WORD.findall(before[::-1])[0][::-1]
    if before.isdecimal():  # a list number, or the day in "14. August"
        is_day = len(before) < 3 and _word_at(text, end).lower() in languages.words("text", "after_ordinal_dot")
        return not is_day and bool(text[start : dot - len(before)].strip(" \t*_"))
    if len(before) == 1 and before.isupper() and text[dot + 1] == " ":  # an initial, if a name follows
        name = _word_at(text, end)
        if len(name) > 3 and name[1].islower():
            return False
    return not text[end].islower() and before.lower() not in languages.words("text", "abbreviations")


def _word_at(text: str, position: int) -> str:
    return str(_NEXT_WORD.findall(text, position, position + 20)[0])
