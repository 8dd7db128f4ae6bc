"""Take one text through the stages: claims, supports, scores and decisions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from math import inf
from operator import attrgetter
from typing import NamedTuple

from ...evidence.facts import Fact
from ...evidence.library import Library
from ...text.reading import read_answer
from .budget import Budget
from .claims import Claim, Context, Mentions, Passage, claims_of
from .claims.peers import peers_of
from .decision import Decision, blame_once, decide
from .scores import Arithmetic, Contest, Referee, Usage
from .scores.plain import plainly_named
from .scores.unsupported import named_fact
from .supports import Conflict, Lookup, Support
from .supports.formulas import Known, Operand, Search
from .supports.scales import with_one_scale
from .weights import LIMIT

_MAX_PLAIN, _MAX_PLAIN_IN_A_CELL = 8, 500
"""A value comes back in many rows of a long table."""
_PRECISE, _LONG_TABLE = 30, 8
_BY_CHANCE = Conflict("kind", "value of a record that the answer does not name")


class Options(NamedTuple):
    locale: str | None = None
    rounded: bool = True
    allow: tuple[str, ...] = ()
    aliases: Mapping[str, tuple[str, ...]] = {}
    is_partial: bool = False
    """Whether more of the text is still to come."""
    is_formula: bool = False
    """Whether the text is the operands of a calculation, which have no words and may be shares as fractions."""


class Analysis:
    def __init__(
        self,
        text: str,
        background: Sequence[str],
        library: Library,
        options: Options,
        budget: Budget,
        traced: Callable[[Library, Support], Support],
    ) -> None:
        """Find the claims and their supports. `traced` follows a calculator's result back to its operands."""
        self.library, self._options = library, options
        self.passage = Passage(read_answer(text), background, options.locale)
        self.claims = claims_of(self.passage, options.allow, options.is_partial)
        self.mentions = Mentions(self.passage, library, options.aliases)
        self.supports: dict[Claim, Sequence[Support]] = {}
        self.context: Callable[[Claim], Context] = cache(partial(_context_of, self.passage, self.mentions))
        """No method, since the referee would then hold the analysis in a circle, for the garbage collector to free."""
        lookup = Lookup(self.passage, library, self.mentions, options.rounded, budget)
        find = lookup.operand_supports if options.is_formula else lookup.supports
        names_first = sorted(self.claims, key=attrgetter("is_name"), reverse=True)  # they name the amounts' records
        for claim in names_first:
            found = self.supports[claim] = [traced(library, support) for support in find(claim)]
            facts = [each.fact for each in found if not each.conflict and each.kind in ("value", "argument")]
            if facts and (claim.is_name or claim.may_be_year or claim.is_stated):
                self.mentions.add_figure(claim, facts)
        self.supports |= with_one_scale(self.supports)
        peers = peers_of(self.passage, self.claims)
        self.known = Known(self.passage, self.claims, peers)
        self._usage = Usage(self.supports, peers)
        self.referee = Referee(library, lookup, self._usage, self.mentions, self.context)

    def decisions(self, today: Callable[[], datetime], earlier: Callable[[], Iterable[Operand]]) -> list[Decision]:
        """`earlier` gives the figures of the answers before. It and `today` are called only for arithmetic."""
        decided = {claim: self._by_value(claim) for claim in self.claims}
        for claim, decision in decided.items():
            if decision.contest and not decision.conflict and claim.figure.kind != "ordinal":
                self.known.cited[claim] = decision.contest.support
            elif claim.is_given:
                self.known.cited[claim] = None
        if doubtful := [each for claim, each in decided.items() if claim.is_stated and (each.rule or not each.contest)]:
            decided |= self._by_formula(doubtful, decided.values(), today(), earlier)
        return blame_once([decision for claim, decision in decided.items() if claim.mood != "background"])

    def plain_support(self, claim: Claim) -> Support | None:
        """A calculator's result, or a fact that the figure's own words name."""
        is_cell = self.passage.block_of(claim.sentence).kind == "cell"
        tried = self.supports[claim][: _MAX_PLAIN_IN_A_CELL if is_cell else _MAX_PLAIN]
        sound = [each for each in tried if each.kind == "value" and not each.conflict]
        for each in sound:
            if each.working:
                return each
        return plainly_named(self.passage, self.mentions, self.library, claim, sound)

    def _by_value(self, claim: Claim) -> Decision:
        supports = self.supports[claim]
        if self._options.is_formula or not supports:
            return decide(claim, [Contest(each) for each in sorted(supports, key=lambda e: bool(e.conflict))[:1]])
        if support := self.plain_support(claim):
            return Decision(claim, None, contest := Contest(support), tried=(contest,))
        *lost, last = self.referee.contests(claim)
        if last.margin <= 0 and not last.support.conflict and self.referee.is_coincidence(claim):
            last = last._replace(support=last.support._replace(conflict=_BY_CHANCE))
        return decide(claim, [*lost, last])

    def _by_formula(
        self,
        doubtful: list[Decision],
        decided: Iterable[Decision],
        today: datetime,
        earlier: Callable[[], Iterable[Operand]],
    ) -> dict[Claim, Decision]:
        """The doubtful decisions made again, and any whose rival the answer turns out to compute with."""
        searches = {each.claim: self._search(each, today) for each in doubtful}
        worked = Arithmetic(self.library, self._usage, self.mentions, self.known, searches).work_out(earlier)
        tables = {fact.column.table for fact in self._usage.operands}
        rivalled = (each.claim for each in decided if each.contest and each.contest.support.fact.column.table in tables)
        found = {claim: self._by_value(claim) for claim in rivalled if claim not in worked}
        for before in doubtful:
            claim, formula = before.claim, worked.get(before.claim)
            is_explained = formula is not None and formula.is_accepted
            target = None if is_explained else named_fact(self.library, self._usage, claim, self.context(claim))
            if not is_explained and not (before.contest and not before.conflict):
                self.known.operands.pop(claim, None)  # it stood in only while the search went on
            found[claim] = decide(claim, found.get(claim, before).tried, formula, target)
        return found

    def _search(self, by_value: Decision, today: datetime) -> Search:
        claim = by_value.claim
        own = {support.fact for support in self.supports[claim] if support.is_exact}
        return Search(claim, self.context(claim), self.library, self.known, today, own, self._ceiling(by_value))

    def _ceiling(self, by_value: Decision) -> float:
        """The most that a formula may cost. A figure that a source holds is likelier a misplaced copy than a result."""
        claim = by_value.claim
        sound = [each.fact for each in self.supports[claim] if not (each.conflict and each.conflict.about == "kind")]
        is_a_rate = claim.figure.kind == "percent" and by_value.rule == "misattributed"
        if not sound or (is_a_rate and not any(map(_may_be_a_rate, sound))):
            return inf
        is_precise = claim.is_name or abs(claim.figure.value) >= _PRECISE * claim.figure.step
        cued = LIMIT["formula_with_cue"] * (2 - is_precise) if self.context(claim).computes else 0
        margin = max(0.0, by_value.contest.margin - LIMIT["clear_margin"]) if by_value.contest else 0
        return LIMIT["formula_over_source"] + cued - margin


def _may_be_a_rate(fact: Fact) -> bool:
    return (
        fact.in_prose
        or fact.column.table.size < _LONG_TABLE
        or bool(fact.measure.certain.unit)
        or not fact.name.kinds.isdisjoint(("ratio", "change"))
    )


def _context_of(passage: Passage, mentions: Mentions, claim: Claim) -> Context:
    return Context(passage, mentions, claim.first, claim.last)
