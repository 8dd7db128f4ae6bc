"""What an answer says about each claim: the records that it names, from the nearest outwards, and the field."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from ...evidence.cells import Cell, Document
from ...evidence.names import name_of
from ...evidence.tree import Field
from ...evidence.words import listed
from . import measures, tallies
from .answer import Answer, Claim, Match
from .columns import Columns
from .effort import Effort
from .fields import Fields
from .layout import Layout
from .lookup import Lookup
from .mentions import Mentions, Name
from .options import Aliases

MAX_CELLS = 120
"""How many cells of one field are weighed against each other."""

_MAX_FIELDS = 24
"""A word that is in the names of more fields than this names none of them."""
_MAX_QUESTION_CHARS = 400
_MAX_NAMES = 24
"""A scope with more names than this points to no record."""
_MATCH_COST = 4
_SAMPLE = 12


class Binder:
    """One answer, read against the evidence."""

    def __init__(
        self, answer: Answer, documents: list[Document], aliases: Aliases, rounded: bool, question: str = ""
    ) -> None:
        self.answer, self.documents, self.rounded, self.question = answer, documents, rounded, question
        self.effort = Effort()
        self.mentions = Mentions(answer, documents)
        self.fields = Fields(answer, documents, aliases, self.mentions.covered)
        tallies.add(answer, self.fields)
        lookup = Lookup(answer, documents, rounded, self.mentions.singled_out, self.effort)
        for claim in answer.claims:
            lookup.match(claim)
            self.effort.spend(len(documents) + _MATCH_COST * len(claim.matches))
        self.mentions.add_figures()
        self.layout = Layout(answer)
        self.columns = Columns(documents)
        self._paired = set(map(answer.sentence_at, answer.positions(listed("respectively"))))

    def counterpart(self, claim: Claim) -> Name | None:
        """The name in the same place of its series as the claim, in a sentence that says "respectively"."""
        sentence = claim.sentence
        if sentence not in self._paired:
            return None
        alike = [other for other in self.answer.neighbours(claim) if not other.is_name]
        names = self.mentions.individuals(sentence)
        is_series = not claim.is_name and len(names) == len(alike) + 1 > 1
        return names[sum(other.first < claim.first for other in alike)] if is_series else None

    def asked(self, claim: Claim) -> list[Name]:
        """The record that the user asked about, if the answer names none and opens with this figure."""
        is_reply = claim is self.answer.claims[0] and not claim.sentence.position and not claim.in_range
        if not is_reply or not 0 < len(self.question) <= _MAX_QUESTION_CHARS:
            return []
        if any(name.is_proper for name in self.mentions.names):
            return []
        question = Answer(self.question, self.answer.locale)
        if not listed("comparisons").isdisjoint(question.words):
            return []
        mentions = Binder(question, self.documents, Aliases({}), self.rounded).mentions
        return [name for name in mentions.within(range(len(question.words))) if name.is_proper]


class Binding:
    def __init__(self, binder: Binder, claim: Claim) -> None:
        self.binder, self.claim = binder, claim
        clause = binder.layout.clause(claim)
        self.label = binder.fields.label(claim, clause)
        self.scopes: list[list[Name]] = []
        """The names around the claim, the nearest first."""
        self._best: dict[Field, list[Cell]] = {}
        self._named_fields: list[Field] | None = None
        if name := binder.counterpart(claim):
            self.scopes, self.in_clause, self.in_sentence = [[name]], 1, 1
            return
        turn = None if claim.header else binder.layout.turn(clause)
        if not claim.header:
            self._add_scopes(
                [[clause if turn is None else range(turn if turn < claim.first else clause.start, clause.stop)]]
            )
        self.in_clause = self.in_sentence = len(self.scopes)
        """How many of the scopes lie within its clause, and within its sentence."""
        if turn is None and not (claim.is_name and binder.layout.has_own_subject(claim, clause)):
            self._look_further()

    def _look_further(self) -> None:
        binder, claim = self.binder, self.claim
        if binder.mentions.names:
            self._add_scopes(binder.layout.scopes(claim))
            self.in_sentence = len(self.scopes)
            if not any(name.is_proper for names in self.scopes for name in names):
                self._add_scopes(binder.layout.antecedents(claim), with_dates=False)
            self._add_scopes(binder.layout.surroundings(claim))
        if names := binder.asked(claim):
            self.scopes.append(names)

    def ranked(self) -> Sequence[Match]:
        """The claim's matches, the best-named first. Ties keep their order, which is newest source first."""
        matches = self.claim.matches
        return matches if len(matches) < 2 else sorted(matches, key=self._merit, reverse=True)

    def fit(self, cell: Cell) -> list[int]:
        """How many names of each scope a cell has."""
        self.binder.effort.spend(1)
        return [sum([name.covers(cell) for name in names]) for names in self.scopes]

    def support(self, cell: Cell) -> frozenset[str]:
        """The words of the claim's clause that describe a cell."""
        words = self.binder.fields.shared(cell.field, self.label.near)
        if cell.in_prose or cell.is_embedded:
            before, after = cell.context()
            words |= self.label.tight.intersection((*before, *after))
        return words

    def named_fields(self) -> list[Field]:
        """The fields that the claim's label names, the best first."""
        if self._named_fields is None:
            self._named_fields = self.fields_with(self.label.heads)
        return self._named_fields

    def fields_with(self, words: Iterable[str]) -> list[Field]:
        fields, label = self.binder.fields, self.label
        options = (some for some in map(fields.with_word, words) if len(some) <= _MAX_FIELDS)
        named = dict.fromkeys(field for some in options for field in some if fields.is_named(field, label))
        return sorted(named, key=lambda field: -len(fields.shared(field, label.near)))

    def best_of(self, field: Field) -> list[Cell]:
        """The comparable cells of a field that fit the names around the claim best."""
        if field not in self._best:
            cells = [cell for cell in self._nearest(field) if measures.is_comparable(self.claim.figure, cell)]
            fits = [self.fit(cell) for cell in cells]
            best = max(fits, default=None)
            self._best[field] = [cell for cell, fit in zip(cells, fits, strict=True) if fit == best]
        return self._best[field]

    def names_an_amount(self) -> bool:
        return any(cell.is_amount for field in self.named_fields() for cell in self.best_of(field)[:1])

    def target(self) -> Cell | None:
        """The one cell that the answer names by both record and field."""
        return next((cells[0] for cells in map(self.best_of, self.named_fields()) if len(cells) == 1), None)

    def is_computed(self, field: Field = ()) -> bool:
        """Whether the clause speaks of a total, a difference or a mean that the field's name does not."""
        cues = self.label.near & listed("sums", "differences", "means")
        return bool(cues - name_of(field).words) or self.shows_its_work()

    def shows_its_work(self) -> bool:
        claim = self.claim
        return self.binder.answer.before(claim, 1) == ["="] and claim is not claim.sentence.claims[0]

    def _add_scopes(self, scopes: Iterable[list[range]], with_dates: bool = True) -> None:
        within = self.binder.mentions.within
        for ranges in scopes:
            found = dict.fromkeys([name for words in ranges for name in within(words, self.claim)])
            if 0 < len(found) <= _MAX_NAMES:
                seen = {name for names in self.scopes for name in names}
                new = (name for name in found if name not in seen)
                if names := [name for name in new if not name.moment or (with_dates and not self._is_alike(name))]:
                    self.scopes.append(names)

    def _is_alike(self, name: Name) -> bool:
        """One date does not say which record another date belongs to, nor one time another."""
        moments = self.claim.figure.moments if self.claim.is_name else ()
        return bool(moments and name.moment and (name.moment.hour is None) == (moments[0].hour is None))

    def _nearest(self, field: Field) -> Iterable[Cell]:
        """The cells of a field that the nearest scope names, or a sample if none does."""
        columns = self.binder.columns
        for names in self.scopes:
            lists = sorted((columns.named(field, name) for name in names), key=len)
            if cells := dict.fromkeys(islice(chain.from_iterable(lists), MAX_CELLS)):
                return cells
        return columns.cells(field)[:_SAMPLE]

    def _merit(self, match: Match) -> tuple[object, ...]:
        words = len(self.support(match.cell))
        return not match.fault, bool(words), self.fit(match.cell), words, match.exact, not match.cell.in_prose
