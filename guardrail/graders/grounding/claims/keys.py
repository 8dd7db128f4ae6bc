"""The words of an answer that stand for a key which is written otherwise: `qty`, `dob`, `fy_2024`, or an alias."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count
from operator import itemgetter, not_

from ....evidence.labels import abbreviates, label_words
from ....evidence.library import Library
from ....text.words import stems
from .passage import Passage

Found = Iterator[tuple[int, tuple[str, ...]]]

_ACRONYM = 3


def key_words(passage: Passage, said: Sequence[str], library: Library) -> dict[int, tuple[str, ...]]:
    """For each such word, the stems of the keys. `said` has the stem of every word."""
    initials = "".join(map(itemgetter(0), passage.plains))
    found = dict(_abbreviated(passage, initials, library))
    found.update(_acronyms(initials, said, library))
    for at in compress(count(), map(not_, map(str.isalpha, passage.plains))):
        if len(plain := passage.plains[at]) > _ACRONYM and plain[0].isalpha() and plain[-1].isdigit():
            found[at] = stems(plain)
    return found


def _abbreviated(passage: Passage, initials: str, library: Library) -> Found:
    short: dict[str, dict[str, str]] = {}
    for document in library.documents:
        for key, stem in document.labels.abbreviations.items():
            short.setdefault(key[0], {})[key] = stem
    for at in compress(count(), map(short.__contains__, initials)) if short else ():
        plain, own_stem, cues = passage.words[at]
        opening = passage.text[passage.starts[at] : passage.starts[at] + 2]
        is_short = len(plain) in (2, 3) and opening.isupper()
        found = []
        for key, stem in short[plain[0]].items() if own_stem else ():
            if abbreviates(key, plain) or (is_short and key.startswith(plain)):
                found.append(stem)
        if not found or (cues - {"period"} and not passage.is_taken(at)):
            continue
        if not opening.istitle() or at == passage.sentences[passage.sentence_of[at]].first:  # else it is a name
            yield at, tuple(found)


def _acronyms(initials: str, said: Sequence[str], library: Library) -> Found:
    keys = {stem for each in library.documents for stem in each.labels.columns_with_word if len(stem) == _ACRONYM}
    for stem in sorted(keys):
        if (at := initials.find(stem)) >= 0 and said[at] and said[at + 2] and stem not in said:
            yield from ((at, (stem,)), (at + 2, (stem,)))


def aliased(said: Sequence[str], aliases: Mapping[str, tuple[str, ...]]) -> dict[int, list[tuple[str, ...]]]:
    """Where the policy's phrases for keys start, with the stems of each key that one may stand for."""
    places = [at for at, stem in enumerate(said) if stem]
    content = tuple(filter(None, said))
    found: dict[int, list[tuple[str, ...]]] = {}
    for key, phrases in aliases.items():
        for words in filter(None, map(label_words, phrases if stems(key) else ())):
            for start, at in enumerate(places):
                if content[start : start + len(words)] == words:
                    found.setdefault(at, []).append(stems(key))
    return found


def shortest(keys: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """The stems that a phrase for several keys says. One for both `rev` and `rev_q4` does not say "q4"."""
    own = (key for key in keys if not any(set(other) < set(key) for other in keys))
    return tuple(dict.fromkeys(stem for key in own for stem in key))
