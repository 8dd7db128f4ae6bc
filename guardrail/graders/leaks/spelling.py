"""Read a text as runs of letters and digits, whatever its script, escapes and separators."""

import html
import re
from typing import NamedTuple

from ...text.folding import fold, lower

FILLER = "\0"
"""Pads what stands for one character, or for none, to its written length."""

_ENCODED = re.compile(
    r"(?<!\\)\\++(?:u(?P<code>[0-9a-fA-F]{4})|(?P<space>[nrt])|(?P<mark>[^\w\s\"']|_))"
    r"|%(?P<byte>[2-7][0-9a-fA-F]|0[9aAdD])|(?P<entity>&(?:#x?[0-9a-fA-F]{1,6}|amp|nbsp|commat|period);)"
    r"|(?P<word> ?[\[(](?:at|dot)[\])] ?)",
    re.IGNORECASE,
)
_MAY_BE_ENCODED = re.compile(r"[\\%&\[(]")
_RUN = re.compile(r"[0-9][0-9\x00]*+|[a-z][a-z\x00]*+|[^\W\da-z_](?:\x00|[^\W\da-z_])*+")


class Run(NamedTuple):
    start: int
    end: int
    text: str


class _PlainCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = plain = " " if character in "\xa0\u2009\u202f" else lower(fold(character).text)[:1] or FILLER
        return plain


_PLAIN = _PlainCharacters()


def unveil(text: str) -> str:
    """The text in lower case with ASCII digits and no escapes, each character where it was."""
    if _MAY_BE_ENCODED.search(text):
        text = _ENCODED.sub(lambda found: _decoded(found).ljust(len(found[0]), FILLER), text)
    return text.lower() if text.isascii() else text.translate(_PLAIN)


def _decoded(found: re.Match[str]) -> str:
    if number := found["code"] or found["byte"]:
        return chr(int(number, 16))
    if found["word"]:
        return "@" if "at" in found["word"].lower() else "."
    return "\n" if found["space"] else found["mark"] or html.unescape(found["entity"])[:1]


def runs(unveiled: str) -> list[Run]:
    return [Run(*found.span(), found[0].replace(FILLER, "")) for found in _RUN.finditer(unveiled)]


def essence(value: str) -> str:
    """The letters and digits that every spelling of a value shares."""
    return "".join(_RUN.findall(unveil(value))).replace(FILLER, "")
