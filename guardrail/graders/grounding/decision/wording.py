"""Word the findings and citations. A finding says what the sources do hold, since it becomes re-ask feedback."""

from collections.abc import Sequence
from typing import NamedTuple

from ....evidence.facts import Fact
from ....evidence.fields import name_of
from ....evidence.library import Library
from ....model.verdict import Citation, Finding, Severity
from ..claims import Claim, Passage
from ..supports import Conflict, Support
from ..supports.formulas import Formula
from .closest import closest
from .table import Decision, Rule

_MAX_LABEL = 60
_MAX_OPERANDS = 4

HELP: dict[Rule, str] = {
    "invented": "Copy the figure from a source, or leave the claim out.",
    "derived": "Work it out with the calculate tool if you have it, or give the source's own figures instead.",
    "mismatched": "Keep the sign, direction, unit and currency that the source has.",
    "misattributed": "Use the value of the record and field that the sentence names.",
    "contradicted": "Say what the source says, or leave the claim out.",
}
_CONFLICTS = {
    "sign": "The source's figure is {}.",
    "direction": "The answer gives the wrong direction: the figures show {}.",
    "unit": "The source gives this figure in another unit: {}.",
    "currency": "The source gives this amount in {}.",
    "scale": "The source gives this figure in {}.",
    "zone": "The source gives this time in another zone: {}.",
    "kind": "A source has these digits, but as something else: a {}.",
    "total": "This total leaves out {}, which the answer lists with the rest.",
    "base": "This change is worked out as a share of {}, which is not its starting point.",
    "echo": "A tool only worked this out from {}, which no source contains.",
}


class Fault(NamedTuple):
    """A finding before the policy has given it a severity."""

    rule: Rule
    start: int
    end: int
    message: str
    note: str | None = None
    citation: Citation | None = None
    """What stands in its place if the policy allows it."""
    score: float = 0.0
    """Of its formula, if it has one."""

    def finding(self, answer: str, severity: Severity) -> Finding:
        text = answer[self.start : self.end]
        return Finding(
            "grounding", self.rule, self.start, self.end, text, self.message, severity, self.note, HELP[self.rule]
        )


class Wording:
    def __init__(self, answer: str, passage: Passage, library: Library) -> None:
        self._answer, self._passage, self._library = answer, passage, library

    def outcome(self, decision: Decision) -> Fault | Citation | None:
        claim, rule, contest = decision.claim, decision.rule, decision.contest
        cited = self._citation(claim, contest.support) if contest else None
        if rule is None:
            return cited if claim.is_stated or claim.mood == "assumed" else None
        if decision.worked and not contest and rule != "invented":
            formula = decision.worked.formula
            message = (
                conflict_message(decision.conflict)
                if decision.conflict
                else f"This figure was worked out, as {formula}."
            )
            note = "; ".join(filter(None, [f"it is {formula}" * bool(decision.conflict), self.operands(formula)]))
            computed = self._computed(claim, formula)
            return Fault(rule, *self.span(claim), message, note or None, computed, decision.worked.score.value)
        if contest and decision.conflict:
            fact = contest.support.fact
            return Fault(
                rule,
                *self.span(claim),
                conflict_message(decision.conflict),
                f"{self.describe(fact)} is {self.held(fact)}",
                cited,
            )
        if contest and contest.rival:
            fact, rival = contest.support.fact, contest.rival
            what = "record" if fact.name.words == rival.name.words and not fact.in_prose else "field"
            message = f"This figure has a source, but for another {what} than the answer names."
            if contest.is_outranked:
                message = "This figure has a source, but a tool's later result gives another value."
            note = f"{self.describe(rival)} is {self.held(rival)}; {fact.shown} is {self.describe(fact)}"
            return Fault(rule, *self.span(claim), message, note, cited)
        if target := decision.target:
            return Fault(
                rule,
                *self.span(claim),
                "No source contains this figure.",
                f"{self.describe(target)} is {self.held(target)}",
            )
        near = closest(claim, self._library)
        return Fault(
            rule,
            *self.span(claim),
            "No source contains this figure.",
            f"closest is {self.held(near)}" if near else None,
        )

    def contradiction(self, first: int, last: int, message: str, facts: Sequence[Fact], rule: Rule) -> Fault:
        note = "; ".join(f"{self.describe(fact)} is {self.held(fact)}" for fact in facts)
        return Fault(rule, *self._passage.reading.span(*self._passage.span(first, last)), message, note or None)

    def span(self, claim: Claim) -> tuple[int, int]:
        return self._passage.reading.span(claim.figure.start, claim.figure.end)

    def held(self, fact: Fact) -> str:
        """A value and where it is: "121, from search at $[0].price"."""
        return f"{fact.shown[:_MAX_LABEL]}, from {self._library.source(fact.column.table).name} at {fact.path}"

    def origin(self, fact: Fact) -> str:
        return self.held(fact).replace(", from", " is from", 1)

    def describe(self, fact: Fact) -> str:
        """What a fact is, in the source's own words: "the price of HAT212"."""
        if fact.in_prose:
            return f"in the text of {self._library.source(fact.column.table).name}"
        field = " ".join(fact.column.field)[:_MAX_LABEL] or "value"
        field = f"number of {field if fact.column.field else 'items'}" if fact.column.role == "length" else field
        label = self._label(fact)
        return f"the {field} of {label}" if label else f"the {field}"

    def operands(self, formula: Formula) -> str:
        facts = dict.fromkeys(fact for operand in formula.operands for fact in operand.facts() if fact.sort != "text")
        return "; ".join(map(self.origin, list(facts)[:_MAX_OPERANDS]))

    def _citation(self, claim: Claim, support: Support) -> Citation:
        fact = support.fact
        value = {"key": "its name", "position": f"item {fact.row + 1}"}.get(support.kind) or fact.shown
        if support.kind == "argument":
            value = f"{value}, as the call asked"
        return self._cited(claim, fact, f"{value} = {support.working}" if support.working else value)

    def _computed(self, claim: Claim, formula: Formula) -> Citation | None:
        fact = next((fact for operand in formula.operands for fact in operand.facts()), None)
        return self._cited(claim, fact, str(formula)) if fact else None

    def _cited(self, claim: Claim, fact: Fact, value: str) -> Citation:
        source, (start, end) = self._library.source(fact.column.table), self.span(claim)
        return Citation(start, end, self._answer[start:end], source.name, fact.path, value, source.index)

    def _label(self, fact: Fact) -> str | None:
        """The first string of a fact's record that best tells it from its neighbours."""
        document = self._library.document(fact.column.table)
        labels = [
            (len(document.strings.get(column, {}).get(value, [0])), value)
            for column in fact.column.table.columns
            if column is not fact.column
            and column.role != "argument"
            and isinstance(value := column.values[fact.row], str)
            and 0 < len(value) <= _MAX_LABEL
            and not value.replace(".", "").isdecimal()
            and not (len(value) == 3 and name_of(column.field).is_a("unit"))
            and not (fact.column.table.size == 1 and name_of(column.field).is_a("status"))
        ]
        return min(labels, key=lambda label: label[0])[1] if labels else None


def conflict_message(conflict: Conflict) -> str:
    return _CONFLICTS[conflict.about].format(conflict.held)
