"""Which fields of the evidence the words around a claim name."""

from collections.abc import Set as AbstractSet
from functools import cache
from typing import NamedTuple

from ... import languages
from ...evidence.cells import Document
from ...evidence.names import name_of
from ...evidence.tree import Field
from ...evidence.words import listed, stem
from .answer import Answer, Claim
from .options import Aliases

_REACH = 10
"""How many words a label may stand from its figure."""
_MAX_LINKS = 3
_LINKS = frozenset(":=(—–")


@cache
def _ordinals() -> dict[str, str]:
    tables = languages.tables("grounding").values()
    return {stem(word): str(at) for table in tables for at, word in enumerate(table.get("ordinals", ()), 1)}


class Label(NamedTuple):
    heads: list[str]
    """The nearest word on each side that can name a field."""
    tight: frozenset[str]
    """The phrases that those words are part of. Only these can show that a figure is in the wrong field."""
    near: frozenset[str]
    """Every word of the claim's clause. Any of these can show that it is in the right one."""


class Fields:
    def __init__(self, answer: Answer, documents: list[Document], aliases: Aliases, names: set[int]) -> None:
        self._answer, self._documents, self._aliases, self._names = answer, documents, aliases, names
        self._fillers = listed("fillers")
        self._with_word = self._find_fields()

    def label(self, claim: Claim, clause: range) -> Label:
        words = self._answer.words
        in_figure, numbered = self._answer.in_figure, _ordinals()
        near = frozenset(
            numbered.get(words[at], words[at]) for at in clause if at not in in_figure or len(words[at]) > 1
        )
        if claim.header:
            header = [word for word in words[claim.header.start : claim.header.stop] if word not in listed("fillers")]
            row = words[claim.sentence.first + 1 : claim.first]
            stub = row[: row.index("|")] if "|" in row else []
            return Label([*header, *stub], frozenset((*header, *stub)), near.union(header, stub))
        inside = words[claim.first : claim.last] if claim.figure.kind != "money" else ()
        own = [word for word in inside if word.isalpha() and self.with_word(word)]
        after = self._after(claim, clause, listed("partitives"))
        is_named_after = any(map(self.with_word, (*own, *after)))
        is_attribute = bool(after or claim.figure.unit) and words[claim.first - 1] in listed("determiners")
        before = [] if own or is_attribute else self._before(claim, clause)
        if not after and not own and not any(map(self.with_word, before)):
            after = self._after(claim, clause, listed("attributives", "auxiliaries"))
            is_named_after = any(map(self.with_word, after))
        heads = [*own, *after] if is_named_after else before[:1]
        return Label(heads, frozenset((*before, *own, *after)), near)

    def with_word(self, word: str) -> list[Field]:
        return self._with_word.get(word, [])

    def among(self, words: frozenset[str]) -> AbstractSet[str]:
        """Those of the words that are in the name of some field."""
        return self._with_word.keys() & words

    def is_alias(self, word: str) -> bool:
        return word in self._aliases.keys

    def shared(self, field: Field, words: frozenset[str]) -> frozenset[str]:
        """The words that are part of a field's name."""
        own = name_of(field).words
        return (own | self._aliases.of(field) if self._aliases.keys else own) & words

    def is_named(self, field: Field, label: Label) -> bool:
        """Whether a label has an alias of the field, or at least half of the words of its key."""
        if aliases := self._aliases.of(field):
            return not aliases.isdisjoint(label.heads) or name_of(field).core <= label.tight
        core = name_of(field).core
        return 2 * len(core & label.tight) >= len(core) > 0

    def _find_fields(self) -> dict[str, list[Field]]:
        """For each word of the answer, the fields that have it in their name or as an alias."""
        found: dict[str, list[Field]] = {}
        for names in (document.index.names for document in self._documents):
            for word in names.fields.keys() & self._answer.vocabulary:
                known = found.get(word)
                found[word] = list(dict.fromkeys((*known, *names.fields[word]))) if known else names.fields[word]
            for field in names.columns if self._aliases.keys else ():
                for alias in self._aliases.of(field):
                    if field not in found.get(alias, ()):
                        found[alias] = [*found.get(alias, ()), field]
        return found

    def _after(self, claim: Claim, clause: range, links: frozenset[str]) -> list[str]:
        """The noun that a figure counts: "12 open tickets", "23 g of protein"."""
        words, found = self._answer.words, list[str]()
        start = claim.last
        while start + 1 < min(clause.stop, claim.last + _MAX_LINKS) and {words[start], words[start + 1]} <= links:
            start += 1
        for at in range(start, min(clause.stop, start + 3)):
            word = words[at]
            if at == start and (word in links or word == "("):
                continue
            if not word[:1].isalnum() or word in listed("fillers", "separators") or at in self._answer.in_figure:
                break
            found.append(word)
        return found

    def _before(self, claim: Claim, clause: range) -> list[str]:
        """The phrase that leads to a figure, nearest word first, read through fillers and the names of records."""
        answer, found = self._answer, list[str]()
        run = 0
        for at in range(claim.first - 1, max(claim.sentence.first, clause.start - 1, claim.first - _REACH) - 1, -1):
            word = answer.words[at]
            if (
                at in answer.in_figure
                and at not in self._names
                and not (word[-1:].isdigit() and len(word) > 1 and self.with_word(word))
            ):
                return found[: len(found) - run]  # the words next to a figure are its own: "20 points in 35 minutes"
            if at < clause.start:
                break
            if word in listed("by") and not found and not claim.is_name:
                break
            is_field_word = bool(self.with_word(word))
            if found and not is_field_word and word in listed("inclusions"):
                found, run = [], 0  # "pay after tax" is no tax
            elif (
                (at in self._names and not is_field_word)
                or word in self._fillers
                or word in _LINKS
                or (word == ")" and not found)
            ):
                run = 0
            elif not word[:1].isalnum() or word in listed("separators"):
                break
            elif is_field_word or word not in listed("rises", "falls"):
                found.append(word)
                run += 1
            elif not found and listed("levels").isdisjoint(answer.words[at : claim.first]):
                break  # "rent fell 3%" gives a change, and not the rent
        return found
