"""Find terms in prose, and tell a mention that asserts a term from one that denies it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from .. import languages
from .folding import Folded, fold, lower

Span = tuple[int, int]

_REACH = 90
"""How many characters from a term a denial may stand."""
_MOST_ITEMS = 4
_NEVER = "(?!)"
_GAP = r"[\s*_‐‑–-]{0,4}"
_WORD = re.compile(r"[\w']+")


def plain(text: str) -> Folded:
    """The spelling that terms are matched against."""
    if text.isascii():
        return Folded(text.lower())
    folded = fold(text)
    return Folded(lower(folded.text), folded.cuts, folded.removed)


@lru_cache(maxsize=256)
def terms(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Matches any of the phrases in plain text, with plural endings and clitics. A final `*` is any ending."""
    spellings = sorted({plain(phrase).text.strip() for phrase in phrases}, key=lambda phrase: (-len(phrase), phrase))
    return _whole_words(_GAP.join(map(_inflected, re.split(r"[\s-]+", phrase))) for phrase in spellings)


def _inflected(word: str) -> str:
    stem = word.rstrip("*")
    script = "arabic" if "\u0600" <= stem[:1] <= "\u06ff" else "latin"
    if script == "arabic" and len(stem) > 4:
        stem = stem.removeprefix("ال")
    ending = r"\w{0,12}" if word.endswith("*") else _affixes(f"{script}_suffixes")
    return _affixes(f"{script}_prefixes") + re.escape(stem) + ending


@cache
def _affixes(key: str) -> str:
    listed = sorted(_listed(key), key=len, reverse=True)
    return f"(?:{'|'.join(listed)})?" if listed else ""


def _listed(key: str) -> list[str]:
    return [fold(entry).text for table in languages.tables("wording").values() for entry in table.get(key, ())]


def _whole_words(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns) or _NEVER})(?![^\W_])")


@cache
def cues(key: str) -> re.Pattern[str]:
    """Matches one list of the `wording` tables, in every language."""
    return _whole_words(_listed(key))


@cache
def _clause_break() -> re.Pattern[str]:
    return re.compile(rf"[;؛:!?؟()|—\n]|[.,،](?!\d)|\s[-–]\s|{cues('conjunctions').pattern}")


def clause(text: str, start: int, end: int) -> Span:
    """The clause around a span of plain text, as far as a denial can reach."""
    first, last = max(0, start - _REACH), min(len(text), end + _REACH)
    for mark in _clause_break().finditer(text, first, start):
        first = mark.end()
    closing = _clause_break().search(text, end, last)
    return first, closing.start() if closing else last


def asserted(text: str, mentions: Iterable[Span]) -> Iterator[Span]:
    """The mentions that plain text does not deny. A denial covers a whole list: "not sales, deals or transfers"."""
    for listed in _lists(text, mentions):
        if not _is_denied(text, listed[0][0], listed[-1][1]):
            yield from listed


def _lists(text: str, mentions: Iterable[Span]) -> Iterator[list[Span]]:
    listed: list[Span] = []
    for mention in mentions:
        if listed and not _joins_items(text[listed[-1][1] : mention[0]]):
            yield listed
            listed = []
        listed.append(mention)
    if listed:
        yield listed


def _joins_items(gap: str) -> bool:
    if len(gap) > 40 or any(mark.isdigit() or mark in ".;؛:!?؟|\n" for mark in gap):
        return False
    other_words = _WORD.findall(cues("list_words").sub("", gap))
    return len(other_words) <= 2 and not cues("turns").search(gap)


def _list_opening(text: str, first: int, end: int) -> int:
    """Where the clause starts if it is only the last item of "a, b, or c"."""
    if not cues("alternatives").search(text, first, end + 20):
        return first
    for _ in range(_MOST_ITEMS):
        if first == 0 or text[first - 1] not in ",،" or len(text[first:end].partition(",")[0].split()) > 4:
            break
        first = clause(text, first - 1, first - 1)[0]
    return first


def _is_denied(text: str, start: int, end: int) -> bool:
    first, last = clause(text, start, end)
    before = cues("false_denials").sub("", text[_list_opening(text, first, end) : start].rstrip())
    for denial in cues("denials_before").finditer(before):
        between = before[denial.end() :]
        if len(_WORD.findall(between)) <= 7 and not any(map(str.isdigit, between)):
            return True
    after = cues("denials_after").search(text, end, last)
    between = text[end : after.start()] if after else ""
    return bool(after) and len(_WORD.findall(between)) <= 4 and not any(map(str.isdigit, between))
