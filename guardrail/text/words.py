"""Words in the form in which answers, keys and labels are compared. The language files give them their meanings."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, compress, count, pairwise
from typing import Literal, NamedTuple, get_args
from unicodedata import normalize

from .. import languages
from .folding import fold, lower

# fmt: off
Cue = Literal[
    "filler", "copula", "conjunction", "link", "from", "to", "by", "than", "of", "per", "contrast", "pronoun", "self",
    "negation", "inclusion", "respectively", "rise", "fall", "more", "less", "outflow", "level", "highest", "lowest",
    "runner_up", "restriction", "sum", "difference", "remainder", "mean", "median", "share", "times", "period",
    "earlier", "later", "current", "past", "example", "assumption", "offer", "request", "quotation", "filter",
    "self_rating", "ordering", "none", "steady", "partial", "only", "idiom", "section",
    "modal", "versus", "noun", "steady_state", "preposition", "price", "state", "until", "found", "trouble",
    "speed", "surplus", "shortfall", "definite", "ending", "traffic", "location", "agent", "means", "cause", "article",
    "single", "pair", "deduction", "sooner", "afterwards",
    "improving", "worsening", "better", "worse", "best", "worst", "warmth", "active_fall",
]
Kind = Literal[
    "money", "count", "identity", "ratio", "change", "signed", "movement", "date", "timed", "unit", "limit", "status",
    "name", "generic", "start", "end", "previous", "present", "truncated", "arithmetic", "debt", "total",
    "zone", "periodic", "key", "price", "expected", "cursor", "rank", "place", "party", "calendar", "year",
    "charge", "lasting", "traffic", "settled", "yardstick", "allowance",
    "welcome", "unwelcome", "temperature", "method", "reason", "coming", "bookkeeping",
]
# fmt: on

_MAX_REMEMBERED = 16_384
_MIN_ROOT = 3
_MIN_ACCENTED = 4
_TOKEN = re.compile(
    r"([\w\u064b-\u065f\u0670\u200c]{1,64}+(?:(?![.,٫٬'’])|(?:(?<=\d)[.,٫٬]\d{1,32}+){0,12}+(?:(?<=n)['’]t)?)"
    r"|[,;:()|=،؛—–?؟+×÷▲▼↑↓→])(['’]s\b|)"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_KEY_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z][0-9]+|[A-Z]+s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


class Word(NamedTuple):
    plain: str
    """In lower case, without accents or variant letters."""
    stem: str
    """One spelling for its inflections, abbreviations and translations. Empty for punctuation and fillers."""
    cues: frozenset[Cue]


class Tokens(NamedTuple):
    words: list[Word]
    starts: list[int]


class Vocabulary(dict[str, Word]):
    """The words of one language as they are met. A dict finds them in half the time of `lru_cache`."""

    def __init__(self, language: str) -> None:
        table = languages.tables("grounding")[language]
        self._prefixes = ["", *map(_plain, table.get("prefixes", "").split())]
        self._suffixes = ["", *map(_plain, table.get("suffixes", "").split())]
        self._cues: dict[str, frozenset[Cue]] = {}
        for cue, entries in table["cues"].items():
            if cue not in get_args(Cue):
                raise ValueError(f"{language}/grounding.toml: no cue is called {cue!r}")
            for entry in ("_".join(map(_plain, phrase.split("_"))) for phrase in entries.split()):
                self._cues[entry] = self._cues.get(entry, frozenset()) | {cue}
        self._openers = {tuple(entry.split("_")[:2]) for entry in self._cues if "_" in entry}
        """The first two words of each phrase."""
        self._concepts = _concepts(languages.DEFAULT) | _concepts(language)

    def __missing__(self, written: str) -> Word:
        if written[0].isdigit() and written.isascii():  # numbers seldom come back
            return Word(written, written.lower().replace(",", ""), frozenset())
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        plain = _plain(written) or written
        forms = list(self._forms(plain))
        cues = next((self._cues[form] for form in forms if form in self._cues), frozenset())
        if "filler" in cues or not plain[:1].isalnum():
            stem = ""
        else:
            known = (self._concepts.get(form) or self._concepts.get(root(form)) for form in forms)
            stem = next(filter(None, known), None) or _without_article(root(plain))
        word = self[written] = Word(plain, stem, cues)
        return word

    def tokens(self, text: str) -> Tokens:
        """A text's words and dividing marks. The cue of a phrase, such as "for example", replaces its words' own."""
        pieces = _TOKEN.split(text.replace("_", " "))  # in threes: what lies between words, a word, and its "'s"
        words = list(map(self.__getitem__, pieces[1::3]))
        plains, end = [word.plain for word in words], 0
        for at in compress(count(), map(self._openers.__contains__, pairwise(plains))):
            for size in (3, 2) if at >= end else ():
                if at + size <= len(words) and (cues := self._cues.get("_".join(plains[at : at + size]))):
                    end = at + size
                    words[at:end] = [Word(word.plain, word.stem, cues) for word in words[at:end]]
                    break
        return Tokens(words, list(accumulate(map(len, pieces)))[:-1:3])

    def _forms(self, plain: str) -> Iterator[str]:
        """The word, and what is left of it without each clitic and ending."""
        yield plain
        for suffix in self._suffixes:
            for prefix in self._prefixes:
                if plain.startswith(prefix) and plain.endswith(suffix):
                    form = plain[len(prefix) : len(plain) - len(suffix)]
                    if len(form) >= _MIN_ROOT:
                        yield form
                        if suffix and "\u0600" < form[-1] < "\u06ff":
                            yield form.removesuffix("ت") + "ه"  # the feminine ending, which a suffix turns into t


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(language if language in languages.tables("grounding") else languages.DEFAULT)


def root(plain: str) -> str:
    """An English word without its regular ending, so that "delivery" and "delivered" meet."""
    if len(plain) <= _MIN_ROOT:
        return plain
    if plain.endswith(("ies", "ied")) and len(plain) > 4:
        plain = plain[:-3] + "y"
    elif plain.endswith("s") and not plain.endswith(("ss", "us", "is")):
        plain = plain[:-1]
    for ending, shortest in (("ment", 4), ("ing", 3), ("ed", 3), ("ly", 4), ("e", 3), ("y", 4)):
        if plain.endswith(ending) and len(plain) - len(ending) >= shortest:
            plain = plain[: -len(ending)]
            return plain[:-1] if ending != "y" and plain[-1] == plain[-2] not in "lsfe" else plain.removesuffix("e")
    return plain


@lru_cache(maxsize=8192)
def stems(text: str) -> tuple[str, ...]:
    """The stems of a label or a key, such as `medianPrice` or `Q2 sales`, in whichever language it is."""
    return tuple(filter(None, map(stem_of, split_key(text))))


@lru_cache(maxsize=8192)
def stem_of(written: str) -> str:
    """The stem of a word of unknown language."""
    english = vocabulary(languages.DEFAULT)[written]
    is_cut = written.endswith("e") and written[:-1] in _concepts(languages.DEFAULT) and written[:-1] != english.stem
    if not english.stem or (english.stem in _meanings() and not is_cut):  # the French "solde" is not "sold"
        return english.stem
    return _foreign_stem(written) or english.stem


def split_key(key: str) -> list[str]:
    return _KEY_WORD.findall(fold(key[:200]).text)


@cache
def of_kind(kind: Kind) -> frozenset[str]:
    """The stems that mark a field as one of a kind."""
    return frozenset(stems(word)[0] for word in languages.tables("grounding")[languages.DEFAULT]["kinds"][kind].split())


@cache
def kinds_by_stem() -> dict[str, frozenset[Kind]]:
    marks = {stem for kind in get_args(Kind) for stem in of_kind(kind)}
    return {stem: frozenset(kind for kind in get_args(Kind) if stem in of_kind(kind)) for stem in marks}


@cache
def relatives() -> dict[str, frozenset[str]]:
    """For a stem, the others in its groups: "cost" may well name a `price`."""
    found: dict[str, frozenset[str]] = {}
    for group in languages.tables("grounding")[languages.DEFAULT]["related"]:
        members = frozenset(filter(None, map(stem_of, group.split())))
        found.update({member: found.get(member, frozenset()) | members for member in members})
    return found


@cache
def refutations() -> dict[str, frozenset[str]]:
    """For the stem of a state, those of the statuses that rule it out."""
    table = languages.tables("grounding")[languages.DEFAULT]["refuted_by"]
    return {
        stem_of(said): frozenset(map(stem_of, held.split()))
        for states, held in table.items()
        for said in states.split("_")
    }


@cache
def alternatives() -> dict[str, frozenset[str]]:
    """For the stem of a category, those of the values that rule it out, as "variable" does "fixed"."""
    found: dict[str, frozenset[str]] = {}
    for line in languages.tables("grounding")[languages.DEFAULT]["exclusive"]:
        choices = [frozenset(map(stem_of, choice.split("/"))) for choice in line.split()]
        for choice in choices:
            others = frozenset[str]().union(*choices) - choice
            found.update({stem: found.get(stem, frozenset()) | others for stem in choice})
    return found


@lru_cache(maxsize=8192)
def _foreign_stem(written: str) -> str:
    codes = [code for code in languages.tables("grounding") if code != languages.DEFAULT]
    if written.isascii():  # an unknown English word must not pay for every language's affixes
        return next(filter(None, (_concepts(code).get(written.lower()) for code in codes)), "")
    return next((stem for code in codes if (stem := vocabulary(code)[written].stem) in _meanings()), "")


@cache
def _concepts(language: str) -> dict[str, str]:
    """Each word that a language lists under an English one, with the stem of that one."""
    is_english = language == languages.DEFAULT
    english = {} if is_english else _concepts(languages.DEFAULT)
    return {
        root(form) if is_english else form: english.get(root(concept), root(concept))
        for concept, entries in languages.tables("grounding")[language]["concepts"].items()
        for form in map(_plain, [*entries.split(), *[concept] * is_english])
    }


@cache
def _meanings() -> frozenset[str]:
    return frozenset(stem for code in languages.tables("grounding") for stem in _concepts(code).values())


def _plain(word: str) -> str:
    """Keys are written without accents. A short word keeps them, since "à" is not "a"."""
    if word.isascii():
        return word.lower()
    word = lower(fold(word).text)
    return word if len(word) < _MIN_ACCENTED else _ACCENT.sub("", normalize("NFD", word))


def _without_article(word: str) -> str:
    for article in ("وال", "بال", "لل", "ال"):
        if word.startswith(article) and len(word) - len(article) >= _MIN_ROOT:
            return word[len(article) :]
    return word
