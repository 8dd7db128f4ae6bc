"""A text made ready for reading, and the look-ups that every reader makes in it."""

import re
import string
from collections.abc import Iterator

from ..text.folding import Folded, lower
from .lexicon.index import language_of, lexicon_for
from .lexicon.scales import KEY_LENGTH, Passage, key_of, leading_tokens, scale_at, scale_words, scale_words_in
from .lexicon.spelling import has_markup, plain, unmarked
from .lexicon.terms import Term

Neighbour = tuple[Term, int]
"""A term beside a number, and the offset of its far end."""

NOTHING = Term()

_CHUNK, _LONGEST_WORD = 1 << 16, 40
_FIRST_UNSPACED = "\u0e00"
_NEXT = re.compile(r"(?:-| {0,2}+)([^\W\d_]{1,40}+|\S)")
_STARTS_A_WORD = re.compile(r" (?:[a-z][0-9]|[^d\W]['’][^\W\d])")
"""As in "500 M8 bolts" and "2024 s'élève", where the letter is no scale or unit."""
_PREVIOUS = re.compile(r" {0,2}+([^\W\d_]{1,40}+|\S)")
_WORD = re.compile(r"[^\W\d_]++")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_LETTERS_ONLY = bytes(code if chr(code) in string.ascii_lowercase else ord(" ") for code in range(256))
_ODD_SPACE_OR_HYPHEN = re.compile("[\u00a0\u2000-\u200a\u202f\u2010\u2011]")


class Scan:
    """Offsets are those of `text`, which is folded and has no emphasis marks; `original` maps them back."""

    def __init__(self, source: str, locale: str | None) -> None:
        self.source = source
        self.text = source
        self._layers: list[Folded] = []
        if not source.isascii():
            self._rewrite(plain(source))
        if has_markup(self.text):
            self._rewrite(unmarked(self.text))
        self.lower = lower(self.text)
        if not self.lower.isascii():
            self.lower = _ODD_SPACE_OR_HYPHEN.sub(lambda odd: " " if odd[0].isspace() else "-", self.lower)
        self._backward, self._size = self.lower[::-1], len(self.lower)
        has_ascii_words = self.lower.isascii() or not _WORD.search("".join(_BEYOND_ASCII.findall(self.lower)))
        self.words = _words(self.lower, is_ascii=has_ascii_words)
        self.locale = locale.lower().replace("_", "-") if locale else ""
        self.language = language_of(
            "" if has_ascii_words and "¿" not in source and "¡" not in source else source,
            self.words,
            self.locale.partition("-")[0],
        )
        """Empty when neither the text nor the locale tells."""
        self.lexicon = lexicon_for(self.lower, self.language)
        self.decimal_mark = self.lexicon.decimal_mark
        self._is_english = has_ascii_words and self.language == "en" and self.locale[:2] in ("", "en")
        self._scale_words = scale_words(self._is_english)
        self.has_leading_scales = not leading_tokens().isdisjoint(self.words)
        self.has_universal_time = "utc" in self.words or "gmt" in self.words
        self.floor = 0
        """The end of the last figure. Nothing before it belongs to the next."""

    def _rewrite(self, layer: Folded) -> None:
        self.text = layer.text
        self._layers.insert(0, layer)

    def original(self, start: int, end: int) -> tuple[int, int]:
        for layer in self._layers:
            start, end = layer.span(start, end)
        return start, end

    def after(self, position: int) -> Neighbour:
        """The longest term that follows a position, and where it ends."""
        token = _NEXT.match(self.lower, position)
        if not token:
            return NOTHING, position
        word = token[1]
        if len(word) == 1 and _STARTS_A_WORD.match(self.lower, position):
            return NOTHING, position
        if word[:KEY_LENGTH] in self._scale_words or (word >= _FIRST_UNSPACED and word.isalpha()):
            return self._in_any_language(token)
        return self._listed(token) if word in self.lexicon.forward else (NOTHING, position)

    def _in_any_language(self, token: re.Match[str]) -> Neighbour:
        """The term at a token that may be a scale word of a language with no file, or be written without spaces."""
        term, end = self._listed(token)
        start, key = token.start(1), key_of(token[1])
        if words := scale_words_in(token[1], self._is_english):
            scale = scale_at(self.passage, start, words, (term, end))
            if scale and scale[1] >= end:
                return scale
        if term is NOTHING and len(key) == 1:
            for size in range(min(len(token[1]), KEY_LENGTH), 0, -1):
                if currency := self.lexicon.terms.get(token[1][:size]):
                    return currency, start + size
        return term, end

    @property
    def passage(self) -> Passage:
        return Passage(self.text, self.lower, self.language, self.locale)

    def _listed(self, token: re.Match[str]) -> Neighbour:
        alone, phrases = self.lexicon.forward.get(token[1], (None, ()))
        if phrases and self.lower.startswith(phrases, start := token.start(1)):
            for phrase in _standing(self.lower, phrases, start):
                if term := self._as_written(phrase, start):
                    return term, start + len(phrase)
        return (alone, token.end()) if alone else (NOTHING, token.start())

    def before(self, position: int, *, past_floor: bool = False) -> Neighbour:
        """The longest term that precedes a position, and where it starts."""
        token = _PREVIOUS.match(self._backward, self._size - position)
        if not token or not (entry := self.lexicon.backward.get(token[1])):
            return NOTHING, position
        alone, phrases = entry
        floor = 0 if past_floor else self.floor
        if phrases and self._backward.startswith(phrases, offset := token.start(1)):
            for phrase in _standing(self._backward, phrases, offset):
                start = self._size - offset - len(phrase)
                if start >= floor and (term := self._as_written(phrase[::-1], start)):
                    return term, start
        start = self._size - token.end()
        return (alone, start) if alone and start >= floor else (NOTHING, position)

    def _as_written(self, phrase: str, start: int) -> Term | None:
        term = self.lexicon.terms[phrase]
        return term if not term.cased or self.text.startswith(term.cased, start) else None

    def skip(self, position: int, role: str) -> int:
        """The position after a word of that role, if one follows."""
        term, end = self.after(position)
        return end if role in term.roles else position

    def char(self, position: int) -> str:
        """The character there, or a line break outside the text."""
        return self.lower[position : position + 1] or "\n"

    def name_at(self, token: str, position: int) -> tuple[int, int] | None:
        """The span of the fixed name, such as "S&P 500", that this word or number is part of."""
        names = self.lexicon.names.get(token)
        if not names or not (
            self.lower.startswith(names.tails, position) or self.lower.endswith(names.heads, 0, position)
        ):
            return None
        for name, offset in names.spellings:
            start = position - offset
            if start >= 0 and (self.lower.startswith(name, start) or self.text.startswith(name, start)):
                end = start + len(name)
                runs_on = self.char(end).isalnum() or (self.char(end) in ".,/:" and self.char(end + 1).isdigit())
                if not runs_on and not self.char(start - 1).isalnum():
                    return start, end
        return None


def _standing(text: str, phrases: tuple[str, ...], start: int) -> Iterator[str]:
    """The phrases that are at a position, and are not just the beginning of a longer word."""
    for phrase in filter(text[start : start + len(phrases[0])].startswith, phrases):
        last, following = phrase[-1], text[start + len(phrase) : start + len(phrase) + 1]
        if not (last.isalnum() and following.isalnum() and (following.isalpha() or last.isdigit())):
            yield phrase


def _words(text: str, *, is_ascii: bool) -> set[str]:
    if len(text) <= _CHUNK + _LONGEST_WORD:
        if is_ascii:
            return set(text.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split())
        return set(_WORD.findall(text))
    words: set[str] = set()
    for start in range(0, len(text), _CHUNK):
        words |= _words(text[start : start + _CHUNK + _LONGEST_WORD], is_ascii=is_ascii)
    return words
