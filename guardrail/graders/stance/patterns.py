"""Patterns over words. Each takes the positions where it may start, and gives those where it can end.

All starts advance together and nothing repeats without a bound, so no text can make a pattern backtrack.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from .words import STEM, Words, each

Need = frozenset[str]
"""Forms, one of which a sentence must hold."""


class Pattern:
    """Matches the empty text. Every other pattern refines it."""

    def step(self, words: Words, starts: int) -> int:
        return starts

    @property
    def needs(self) -> tuple[Need, ...]:
        """What any sentence that matches must hold, the rarest first."""
        return ()

    def occurs(self, words: Words) -> bool:
        return bool(self.step(words, words.everywhere))

    def matches(self, words: Words) -> Iterator[tuple[int, int]]:
        """The first and last token of the longest match from each start."""
        if self.occurs(words):
            for start in each(words.everywhere):
                if (ends := self.step(words, start)) > start:
                    yield start.bit_length() - 1, ends.bit_length() - 2


class Word(Pattern):
    def __init__(self, form: str) -> None:
        self.form = form

    def step(self, words: Words, starts: int) -> int:
        return (starts & words.at.get(self.form, 0)) << 1

    @cached_property
    def needs(self) -> tuple[Need, ...]:
        return (frozenset([self.form]),) if self.form[-1].isalpha() else ()


class Series(Pattern):
    def __init__(self, parts: Iterable[Pattern]) -> None:
        self.parts = tuple(parts)

    def step(self, words: Words, starts: int) -> int:
        for part in self.parts:
            if not (starts := part.step(words, starts)):
                break
        return starts

    @cached_property
    def needs(self) -> tuple[Need, ...]:
        return rarest_first(need for part in self.parts for need in part.needs)


class Choice(Pattern):
    def __init__(self, options: Iterable[Pattern]) -> None:
        self.options = tuple(options)

    def step(self, words: Words, starts: int) -> int:
        if self not in words.memo:
            singles, phrases = self._index
            present = words.at.keys()
            possible = [option for option, need in phrases if need is None or not present.isdisjoint(need)]
            words.memo[self] = words.positions(singles.intersection(present)), possible
        positions, possible = words.memo[self]
        ends: int = (starts & positions) << 1
        for option in possible:
            ends |= option.step(words, starts)
        return ends

    @cached_property
    def needs(self) -> tuple[Need, ...]:
        if not all(option.needs for option in self.options):
            return ()
        return (frozenset().union(*(option.needs[0] for option in self.options)),)

    @cached_property
    def _index(self) -> tuple[frozenset[str], list[tuple[Pattern, Need | None]]]:
        """The single words, which one look-up settles, and the other options with what each needs most."""
        singles = frozenset(option.form for option in self.options if isinstance(option, Word))
        others = [option for option in self.options if not isinstance(option, Word)]
        return singles, [(option, option.needs[0] if option.needs else None) for option in others]


class Gap(Pattern):
    """From `least` to `most` words of any kind, within one clause."""

    def __init__(self, least: int, most: int) -> None:
        self.least, self.most = least, most

    def step(self, words: Words, starts: int) -> int:
        passable, ends = words.everywhere & ~words.breaks, 0 if self.least else starts
        for count in range(1, self.most + 1):
            starts = (starts & passable) << 1
            if count >= self.least:
                ends |= starts
        return ends


class ClauseStart(Pattern):
    def step(self, words: Words, starts: int) -> int:
        return starts & words.clause_starts


class ClauseEnd(Pattern):
    def step(self, words: Words, starts: int) -> int:
        return starts & words.clause_ends


class NotBefore(Pattern):
    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    def step(self, words: Words, starts: int) -> int:
        if not self.pattern.step(words, starts):
            return starts
        return sum(start for start in each(starts) if not self.pattern.step(words, start))


class NotAfter(Pattern):
    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    def step(self, words: Words, starts: int) -> int:
        if self not in words.memo:
            words.memo[self] = self.pattern.step(words, words.everywhere)
        ends: int = words.memo[self]
        return starts & ~ends


def rarest_first(needs: Iterable[Need]) -> tuple[Need, ...]:
    """In every language the commonest words are short, so the shortest word of a need shows how often it is met."""
    return tuple(sorted(dict.fromkeys(needs), key=_shortest, reverse=True))


def _shortest(need: Need) -> int:
    return min(len(form.removeprefix(STEM)) for form in need)
