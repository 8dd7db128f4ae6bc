"""What the encoder is shown: each sentence of the answer, after the end of the question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....text.segments import sentences, units
from .encoder import END, START, Encoder

_QUESTION_CHARS = 1000
_QUESTION_TOKENS = 32
_WINDOW = 64
_OVERLAP = 16
_MARKER = re.compile(r"\s*+(?:(?:[-*+•–>]|#{1,6}|\d{1,3}[.)])\s++)?")
# Emphasis, Arabic diacritics and tatweel, and unseen marks other than the non-joiner that Persian spelling needs.
_NOISE = re.compile("[*`\u00ad\u061c\u0640\u064b-\u065f\u0670\u200b\u200d-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")


class Window(NamedTuple):
    """One input to the encoder: a sentence, or a part of a long one."""

    start: int
    end: int
    tokens: tuple[int, ...]
    context: int
    """How many of the tokens come before the sentence."""


def windows(encoder: Encoder, question: str, answer: str) -> Iterator[Window]:
    """A window does not depend on the other sentences, so a stream and the whole answer get the same verdict."""
    context = (START, *encoder.tokens(_NOISE.sub("", question[-_QUESTION_CHARS:]))[-_QUESTION_TOKENS:])
    for start, end in _spans(answer):
        tokens = encoder.tokens(_NOISE.sub("", answer[start:end]))
        for first in range(0, max(len(tokens) - _OVERLAP, 1), _WINDOW - _OVERLAP):
            yield Window(start, end, (*context, *tokens[first : first + _WINDOW], END), len(context))


def _spans(answer: str) -> Iterator[tuple[int, int]]:
    """The sentences that have words, without list markers and white space."""
    for unit in units(answer):
        if unit.kind != "code":
            marker = _MARKER.match(answer, unit.start, unit.end)
            for start, end in sentences(answer, marker.end() if marker else unit.start, unit.end):
                if any(map(str.isalpha, text := answer[start:end].rstrip())):
                    yield start, start + len(text)
