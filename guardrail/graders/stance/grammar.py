"""One language's knowledge of stance, read from its files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from ... import languages
from ...text.folding import fold
from .gate import Gate
from .notation import Notation
from .patterns import Need, Pattern, leading_need, rarest_first
from .rules import RULES
from .words import Morphology


@dataclass(frozen=True, slots=True)
class Cue:
    """Wording that breaks a rule, unless its surroundings show that the answer does not assert it."""

    rule: str
    match: Pattern
    excuses: frozenset[str]
    """The frames, such as `refusal`, in which the wording is clean."""
    beside: Pattern | None
    """Must be in the same sentence."""
    unless: Pattern | None
    """Must not be in the same sentence."""
    about: Pattern | None
    """Must be in the question, or in this sentence or one near it."""
    not_about: Pattern | None
    asked: Pattern | None
    """Must be in the question."""
    not_asked: Pattern | None
    financial: bool
    """Whether the wording is clean when the subject is an everyday one, such as food or the weather."""
    opening: bool
    """Whether only the answer's first sentence counts."""

    @property
    def needs(self) -> tuple[Need, ...]:
        asked = [need._replace(place="question") for need in self.asked.needs[:1]] if self.asked else []
        inside = rarest_first((*self.match.needs, *(self.beside.needs if self.beside else ())))
        return (*asked, *leading_need(self.match), *inside)


_CONDITIONS = ("beside", "unless", "about", "not_about", "asked", "not_asked")


class Grammar:
    """Each part is built when it is first needed, so a language that no answer uses costs nothing."""

    def __init__(self, code: str) -> None:
        self.code = code
        table = languages.tables("stance")[code]
        self.script = re.compile(f"[{table['script']}]")
        self._signs = frozenset(fold(table.get("signs", "")).text.split())
        self._letters: Sequence[str] = table.get("letters", ())
        self._gates: dict[frozenset[str], Gate[Cue]] = {}
        self._frames: dict[str, dict[str, Pattern]] = {}

    @cached_property
    def morphology(self) -> Morphology:
        return Morphology(self._tables["stance"]["morphology"])

    def likeness(self, text: str) -> int:
        """How many words and letters in the text tell this language from another in the same script."""
        words = sum(word in self._signs for word in fold(text).text.split())
        return words + sum(letter in f" {text}" for letter in self._letters)

    def named(self, name: str) -> Pattern:
        return self._notation.named(name)

    def frame(self, name: str) -> Mapping[str, Pattern]:
        """The markers of a frame, by how far they reach."""
        if name not in self._frames:
            markers = self._tables["stance"]["frames"].get(name, {})
            self._frames[name] = {reach: self._notation.pattern(text) for reach, text in markers.items()}
        return self._frames[name]

    def gate(self, rules: frozenset[str]) -> Gate[Cue]:
        if rules not in self._gates:
            cues = [cue for rule in RULES if rule in rules for cue in self._cues(rule)]
            openers = self.named("opener").forms() | self.named("filler").forms()
            self._gates[rules] = Gate([(cue, cue.needs) for cue in cues], self.morphology, openers)
        return self._gates[rules]

    def _cues(self, rule: str) -> Iterator[Cue]:
        """One cue for each alternative, since the gate can rule out a short pattern more often than a long one."""
        table = self._tables.get(f"stance-{rule}", {})
        for entry in table.get("cues", ()):
            excuses = frozenset([*table["excuses"], *entry.get("excuses", ())]).difference(entry.get("despite", ()))
            conditions = {key: self._notation.pattern(entry[key]) if key in entry else None for key in _CONDITIONS}
            flags = {"financial": table.get("financial", False), "opening": entry.get("opening", False)}
            for match in self._notation.options(entry["match"]):
                yield Cue(rule, match, excuses, **flags, **conditions)

    @cached_property
    def _tables(self) -> dict[str, Any]:
        files = {topic: languages.tables(topic) for topic in ("stance", *(f"stance-{rule}" for rule in RULES))}
        return {topic: _folded(tables[self.code]) for topic, tables in files.items() if self.code in tables}

    @cached_property
    def _notation(self) -> Notation:
        return Notation(_merged(self._tables.values(), "words"), _merged(self._tables.values(), "stems"))


@cache
def grammars() -> tuple[Grammar, ...]:
    return tuple(map(Grammar, languages.tables("stance")))


def _merged(tables: Iterable[Mapping[str, Any]], key: str) -> dict[str, str]:
    return {name: text for table in tables for name, text in table.get(key, {}).items()}


def _folded(value: Any) -> Any:
    """The files use ordinary spelling. A zero-width non-joiner is as optional as a hyphen."""
    if isinstance(value, str):
        return fold(value.replace("\u200c", "-")).text
    if isinstance(value, dict):
        return {_folded(key): _folded(item) for key, item in value.items()}
    return [_folded(item) for item in value] if isinstance(value, list) else value
