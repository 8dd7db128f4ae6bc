"""The settings that change how an answer is read, in the form that a check uses."""

from collections.abc import Mapping
from typing import NamedTuple

from ...evidence.names import Phrase
from ...evidence.tree import Field
from ...evidence.words import phrase


class Aliases:
    """A policy's aliases, as words of the answer."""

    def __init__(self, table: Mapping[str, tuple[str, ...]]) -> None:
        self.spellings: dict[Phrase, str] = {}
        """One spelling for each alias, the longest first."""
        self.of_key: dict[str, frozenset[str]] = {}
        self.keys: dict[str, list[str]] = {}
        for key, aliases in table.items():
            phrases = [words for alias in aliases if (words := phrase(alias))]
            self.of_key[key] = frozenset(map(" ".join, phrases))
            for words in phrases:
                self.spellings[words] = " ".join(words)
                self.keys.setdefault(" ".join(words), []).append(key)
        self.spellings = dict(sorted(self.spellings.items(), key=lambda item: -len(item[0])))

    def of(self, field: Field) -> frozenset[str]:
        if not self.of_key or not field:
            return frozenset()
        return self.of_key.get(str(field[-1]), frozenset()) | self.of_key.get(".".join(map(str, field)), frozenset())


class Options(NamedTuple):
    locale: str | None
    rounded: bool
    allow: tuple[str, ...]
    aliases: Aliases
    allows_derived: bool
