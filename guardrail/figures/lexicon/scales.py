"""The scale words of every CLDR language, for texts in a language that has no file of its own.

A word that is also an ordinary word elsewhere, as the Turkish "bin" is, counts only where something shows its language:
the locale, a letter that only that language uses, or its country's currency beside the amount.
"""

import json
import re
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from ... import languages
from ...text.folding import lower
from .spelling import plain
from .terms import Term, terms_for

KEY_LENGTH = 3
_TOKEN = re.compile(r"[^\W\d_]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
# In these the first character is a prefix such as "kilo", or part of another word.
_NOT_SCALES = re.compile("千[米克瓦卡焦]|百[分帕]|兆[瓦赫字]|京都|조[각항]|만[큼에]|(?<= )[만억조천백](?!원)[가-힣]")
_LETTER = "[\\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]"
_WORD_GOES_ON = re.compile(_LETTER)
_CASE_ENDING = re.compile(rf"(?:(?![rřрt0-9]){_LETTER}){{1,3}}+(?!{_LETTER})")  # not "millionaires" or "millionth"
_LOWER_CASE_WORD = re.compile(r"(?<!\w)[^\W\dA-ZÀ-Þİ]\w*+")
_SHORTEST_INFLECTED, _LONGEST_NAME_LIKE = 6, 4
_SAMPLE = 2000


class Sense(NamedTuple):
    power: int
    spelling: str
    languages: list[str]
    letters: str
    """Those that tell these languages from the others in which the word occurs."""
    currencies: list[str]


class Word(NamedTuple):
    text: str
    is_clear: bool
    """Whether it is no ordinary word of another language."""
    senses: tuple[Sense, ...]


class Passage(NamedTuple):
    text: str
    lower: str
    language: str
    locale: str


@cache
def scale_words(in_english: bool) -> dict[str, list[Word]]:
    """The words that follow a number, by `key_of` their first token. English leaves few of them a chance."""
    index: dict[str, list[Word]] = {}
    english = terms_for(languages.DEFAULT, with_arabic_script=False)
    for word in _words()["after"]:
        if not in_english or (word.is_clear and word.text not in english):
            index.setdefault(key_of(_TOKEN.findall(word.text)[0]), []).append(word)
    return index


@lru_cache(maxsize=1024)
def scale_words_in(token: str, in_english: bool) -> list[Word]:
    """Those that a token may be, or be the start of."""
    alike = scale_words(in_english).get(key_of(token), ())
    return [word for word in alike if token.startswith(_TOKEN.findall(word.text)[0])]


def leading_scale_words() -> list[Word]:
    return _words()["before"]


@cache
def leading_tokens() -> frozenset[str]:
    """A token of each leading word, without which a text has none of them."""
    return frozenset(_TOKEN.findall(word.text)[0] for word in leading_scale_words() if len(word.text) > 1)


@cache
def _words() -> dict[str, list[Word]]:
    """The words on each side of a number, longest first."""
    table = json.loads((files(__package__) / "scales.json").read_bytes())
    return {
        side: [
            Word(lower(plain(word).text), entry["is_clear"], tuple(Sense(**sense) for sense in entry["senses"]))
            for word, entry in sorted(table[side].items(), key=lambda item: -len(item[0]))
        ]
        for side in ("after", "before")
    }


def key_of(token: str) -> str:
    return token[0] if token >= "\u0e00" and _UNSPACED.match(token) else token[:KEY_LENGTH]


def scale_at(passage: Passage, start: int, words: list[Word], listed: tuple[Term, int]) -> tuple[Term, int] | None:
    """The scale that starts here and its end. `listed` is what the language files make of the same text."""
    for word in words:
        if passage.lower.startswith(word.text, start) and (end := _word_end(passage.lower, start, word)):
            written = passage.text[start : start + len(word.text)]
            senses = [sense for sense in word.senses if _is_spelled_as(written, sense)]
            known = listed[0] if listed[1] >= end else None
            if senses and (powers := _powers(passage, (start, end), word.is_clear, senses, known)):
                is_dotted = senses[0].spelling.endswith(".") and passage.lower.startswith(". ", end)
                following = passage.text[end + 2 : end + 5]
                return _term(*powers), end + (is_dotted and not following.istitle())
    return None


def _word_end(text: str, start: int, word: Word) -> int | None:
    end = start + len(word.text)
    if _UNSPACED.match(word.text):
        return None if _NOT_SCALES.match(text, start) else end
    if not _WORD_GOES_ON.match(text, end):
        return end
    ending = _CASE_ENDING.match(text, end) if len(word.text) >= _SHORTEST_INFLECTED else None
    return ending.end() if ending else None


def _is_spelled_as(written: str, sense: Sense) -> bool:
    """A short word in another case is more likely a name or an acronym."""
    is_short = len(written) <= (_LONGEST_NAME_LIKE if written.isascii() else 1)
    return not is_short or sense.spelling.startswith(written) or (len(written) > 2 and written.islower())


def _powers(
    passage: Passage, span: tuple[int, int], is_clear: bool, senses: list[Sense], known: Term | None
) -> list[int]:
    """The powers of ten that the word may mean here, likeliest first."""
    spoken = passage.locale.partition("-")[0]
    is_foreign = spoken not in languages.tables("figures")
    for sense in senses:
        if (spoken in sense.languages and (is_foreign or not known)) or _is_shown(passage, span, sense):
            return [sense.power]
    powers = list(dict.fromkeys(sense.power for sense in senses))
    if not known:
        own = [sense.power for sense in senses if passage.language in sense.languages and len(sense.spelling) > 2]
        return own[:1] or (powers if is_clear else [])
    is_settled = passage.language == languages.DEFAULT or any(passage.language in each.languages for each in senses)
    may_be_foreign = passage.language or not "".join(_letters_of(passage.text[:_SAMPLE])).isascii()
    if known.scale and may_be_foreign and not is_settled and span[1] - span[0] > 2:
        powers = list(dict.fromkeys([known.scale.adjusted(), *powers]))  # "mil" is a million only in English
        return powers if len(powers) > 1 else []
    return []


def _is_shown(passage: Passage, span: tuple[int, int], sense: Sense) -> bool:
    if sense.currencies and passage.language != languages.DEFAULT:
        before = passage.text[max(0, span[0] - 20) : span[0]].rstrip("0123456789., \u00a0").rpartition(" ")[2]
        after = passage.text[span[1] : span[1] + 8].lstrip(". \u00a0").partition(" ")[0].rstrip(".,")
        if before in sense.currencies or after in sense.currencies:
            return True
    return bool(sense.letters) and not _letters_of(passage.text[:_SAMPLE]).isdisjoint(sense.letters)


@lru_cache(maxsize=8)
def _letters_of(text: str) -> frozenset[str]:
    """The letters of a text, but for those of names."""
    return frozenset() if text.isascii() else frozenset("".join(_LOWER_CASE_WORD.findall(text)))


@cache
def _term(power: int, *others: int) -> Term:
    return Term(
        scale=Decimal(10**power), other_scales=tuple(Decimal(10**other) for other in others), is_idle_after=False
    )
