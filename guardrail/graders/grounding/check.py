"""Decide each claim of one answer."""

from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from ...conversation import Conversation
from ...evidence.cells import Cell, documents
from ...grader import Unchecked
from ...verdict import Citation, Finding
from . import conversions, counts, report, schedules, spans, superlatives, tallies
from .answer import Answer, Claim
from .arithmetic import Arithmetic
from .binding import Binder, Binding
from .fields import Aliases, Fields
from .formulas import Formula
from .lookup import Lookup
from .mentions import Mentions
from .report import Fault

if TYPE_CHECKING:
    from . import Grounding

_MAX_TRIED = 120
_VAGUE_WORD = 2
_SMALL_WORD = 10
_MAX_EARLIER_ANSWERS = 4
_MAX_EARLIER_CHARS = 10_000

Outcome = Citation | Fault | None


def check(settings: "Grounding", aliases: Aliases, conversation: Conversation) -> Iterator[Finding | Citation]:
    is_unsure = False
    for outcome in _Check(settings, aliases, conversation).outcomes():
        if isinstance(outcome, Citation):
            yield outcome
        elif (level := getattr(settings, outcome.rule)) == "allow":
            if outcome.citation:
                yield outcome.citation
        elif conversation.gaps:
            is_unsure = is_unsure or level == "error"
        else:
            yield outcome.finding(conversation.answer, level)
    if is_unsure:
        raise Unchecked("; ".join(conversation.gaps))


class _Check:
    def __init__(self, settings: "Grounding", aliases: Aliases, conversation: Conversation) -> None:
        self._settings, self._aliases, self._conversation = settings, aliases, conversation
        self._answer = answer = Answer(conversation.answer, settings.locale, aliases.spellings, settings.allow)
        self._superlatives = superlatives.find(answer)
        sources = conversation.sources if answer.claims or self._superlatives else ()
        self._documents = evidence = documents(sources, settings.locale)
        rounded = settings.matching == "rounded"
        mentions = Mentions(answer, evidence, settings.locale)
        fields = Fields(answer, evidence, aliases, mentions.covered)
        tallies.add(answer, fields)
        lookup = Lookup(answer, evidence, rounded, mentions.records)
        for claim in answer.claims:
            lookup.match(claim)
        mentions.add_figures()
        self._binder = Binder(answer, evidence, mentions, fields)
        self._arithmetic = Arithmetic(self._binder, rounded)
        self._cited: dict[Claim, Cell] = {}
        self._earlier: dict[int, dict[tuple[str, Decimal], Formula]] = {}

    def outcomes(self) -> Iterator[Citation | Fault]:
        bindings = [self._binder.bind(claim) for claim in self._answer.claims]
        objections = {binding: self._cite(binding) for binding in bindings}
        if len(self._cited) < len(bindings):
            for claim, cell in self._cited.items():
                self._arithmetic.learn(claim, cell)
        for binding, objection in objections.items():
            if cell := self._cited.get(binding.claim):
                if not binding.claim.is_implied:
                    yield report.citation(binding.claim, cell)
            elif outcome := self._explain(binding, objection):
                yield outcome
        for outdone in superlatives.outdone(self._binder, self._superlatives, self._cited):
            yield report.outdone(self._answer, outdone)
        yield from spans.faults(self._binder, self._cited)

    def _cite(self, binding: Binding) -> Fault | None:
        """Cite the best cell that stands, or say why none does."""
        claim, objection = binding.claim, None
        if claim.figure.kind == "time" and (other := schedules.contradiction(self._answer, claim)):
            return report.other_day(claim, *other)
        for match in binding.ranked(claim.matches)[:_MAX_TRIED]:
            cell = match.cell
            rival = None if claim.figure.kind == "identifier" else binding.rival(cell)
            if not rival and binding.is_by_chance(cell):
                objection = objection or report.unrelated(claim, cell)
                continue
            if not rival and not match.fault:
                self._cited[claim] = cell
                return None
            if not rival and (not objection or objection.rule != "mismatched"):
                objection = report.mismatched(claim, match)
            elif rival and not objection and not match.fault:
                objection = report.misattributed(claim, cell, rival)
        return objection

    def _explain(self, binding: Binding, objection: Fault | None) -> Outcome:
        """What to make of a claim that no cell bears out."""
        claim = binding.claim
        if self._binder.mentions.spell_out(claim):
            return None
        if claim.is_implied:
            target = binding.target()
            return report.contradicted(claim, target) if target and target.value != claim.figure.value else None
        lists = counts.candidates(self._answer, binding, self._documents) if counts.is_count(claim) else None
        if lists is not None:
            for count in (*lists, *counts.of_named_records(binding, self._documents)):
                if count.size == claim.figure.value:
                    self._arithmetic.learn(claim, None)
                    return report.count_citation(claim, count)
            if counts.counts_own_list(self._answer, claim) and not any(count.is_named for count in lists):
                return None
        if formula := conversions.converted(claim.figure, self._documents, self._settings.matching == "rounded"):
            fault = report.derived(claim, formula)
            return fault.citation if self._restates(claim, formula) else fault
        if objection and (objection.rule == "mismatched" or (binding.target() and not binding.is_computed())):
            return objection
        if self._is_figure_of_speech(binding, lists or []):
            self._arithmetic.learn(claim, None)
            return None
        formula = self._arithmetic.explain(binding, in_answer_only=bool(objection) and not binding.is_computed())
        if formula := formula or (None if objection else self._computed_earlier(claim)):
            self._arithmetic.learn(claim, formula.terms[0].cell, formula.value)
            return report.derived(claim, formula)
        named = next((count for count in lists or () if count.is_named), None)
        return objection or report.invented(claim, binding.target(), named, self._documents)

    def _restates(self, claim: Claim, formula: Formula) -> bool:
        """Whether a converted figure stands in brackets after the source's own: "165°F (74°C)"."""
        quoted = (cell.value for other, cell in self._cited.items() if other.sentence is claim.sentence)
        in_brackets = claim.figure.sign == "()" or "(" in self._answer.words[max(0, claim.first - 2) : claim.first + 1]
        return in_brackets and formula.terms[0].value in quoted

    def _computed_earlier(self, claim: Claim) -> Formula | None:
        """The formula of a figure that an earlier answer worked out. That answer is a hint, and never a source."""
        messages = self._conversation.messages
        said = [at for at, message in enumerate(messages) if message.role == "assistant" and claim.text in message.text]
        if not said or claim.is_name:
            return None
        at = said[0]
        if (
            at not in self._earlier
            and len(self._earlier) < _MAX_EARLIER_ANSWERS
            and len(messages[at].text) <= _MAX_EARLIER_CHARS
        ):
            sources = tuple(source for source in self._conversation.sources if source.index < at)
            earlier = _Check(self._settings, self._aliases, Conversation((), messages[at].text, sources=sources))
            self._earlier[at] = earlier.formulas()
        return self._earlier.get(at, {}).get((claim.figure.kind, claim.figure.value))

    def formulas(self) -> dict[tuple[str, Decimal], Formula]:
        list(self.outcomes())
        return self._arithmetic.found

    def _is_figure_of_speech(self, binding: Binding, lists: list[counts.Count]) -> bool:
        """A small number in words is prose ("the two sides") unless it counts something that the evidence holds."""
        claim, figure = binding.claim, binding.claim.figure
        if not figure.spelled or figure.kind not in ("quantity", "ordinal") or figure.unit:
            return False
        if figure.value > (_SMALL_WORD if claim.matches else _VAGUE_WORD) or any(
            map(binding.best_of, binding.named_fields())
        ):
            return False
        is_narrowed = binding.in_sentence > 0
        can_be_named = claim.text.isascii()  # the keys that would name a list are English
        return is_narrowed or not any(count.is_named or not can_be_named for count in lists)
