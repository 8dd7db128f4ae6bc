"""Grade the samples and their mutants under a changed policy, and compare two policies."""

import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Self

from groundwire import Citation, Guard, Policy, Verdict
from groundwire.figures import find_figures

from ..suites.mutants import MUTATIONS, Original
from .changes import Change
from .samples import Sample

MISS = "marked as a miss"
"""Stands for the rule of a fault that no finding showed."""

_MUTANTS_OF_A_KIND = 2
_LOST_EXAMPLES = 2
_CONTEXT_CHARS = 40


class Trial:
    """A policy, as a chain of changes. A sample is graded again only when asked for, and if the change may matter."""

    def __init__(self, guard: Guard, last: "tuple[Trial, Change] | None" = None) -> None:
        self.guard, self._last = guard, last
        self._verdicts: dict[Sample, Verdict] = {}

    @property
    def policy(self) -> Policy:
        return self.guard.policy

    def after(self, change: Change) -> Self:
        return type(self)(Guard(change.applied(self.policy)), (self, change))

    def verdict(self, sample: Sample) -> Verdict:
        if self._last is None:
            return sample.verdict
        if sample not in self._verdicts:
            parent, change = self._last
            before = parent.verdict(sample)
            self._verdicts[sample] = (
                self.guard.check(sample.conversation) if change.may_alter(sample, before) else before
            )
        return self._verdicts[sample]

    def fails(self, sample: Sample) -> bool:
        """A change to one rule leaves the other rules' errors, so a sample that has any is not graded again."""
        if self._last:
            parent, change = self._last
            if change.rule and any(error.code != change.rule for error in parent.verdict(sample).errors):
                return True
        return self.verdict(sample).status == "fail"


class Fault(NamedTuple):
    """A labelled fault: a finding marked right, or an answer marked as a miss."""

    answer: str
    rule: str
    text: str
    session: str | None = None


class LostMutant(NamedTuple):
    answer: str
    change: str
    text: str
    """The corrupted answer, around the change."""
    session: str | None = None


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def points(self) -> float:
        return 100 * self.part / self.whole if self.whole else 0.0


@dataclass(frozen=True, slots=True)
class Effect:
    """What a policy does that another did not. All but the faults are counted outside the conversations left out."""

    conversations: int
    released: Share
    """Of the answers that were blocked."""
    newly_blocked: int
    faults: int
    """How many labelled faults were caught before, in every conversation."""
    faults_lost: tuple[Fault, ...]
    faults_uncaught: int
    """How many more are labelled, and were not caught before."""
    mutants: int
    """Of the answers that the new policy passes. Both policies are given the same ones."""
    caught: int
    """By the old policy."""
    lost: int
    """Those of `caught` that the new policy lets through."""
    lost_examples: tuple[LostMutant, ...]

    @property
    def cost(self) -> float | None:
        """In points of mutants caught. What the new policy gains does not make up for what it loses."""
        return 100 * self.lost / self.mutants if self.mutants else None

    @property
    def cost_error(self) -> float:
        """The standard error of the cost, since losses are rare events."""
        return 100 * math.sqrt(self.lost) / self.mutants if self.mutants else 0.0


class Bench:
    """The samples, and mutants of `most_mutated` of them. Answers with figures or findings are taken first."""

    def __init__(self, samples: Sequence[Sample], guard: Guard, most_mutated: int, seed: int = 0) -> None:
        self._samples, self._guard, self._seed = samples, guard, seed
        self._mutated = sorted(samples, key=lambda each: not (each.verdict.citations or each.verdict.findings))
        del self._mutated[most_mutated:]
        self._mutants: dict[Sample, list[Sample]] = {}

    def compare(self, before: Trial, after: Trial, left_out: Collection[str]) -> Effect:
        others = [sample for sample in self._samples if sample.group not in left_out]
        blocked = [sample for sample in others if before.verdict(sample).status == "fail"]
        mutants = list(self._mutants_for(after, left_out))
        caught = [(sample, mutant) for sample, mutant in mutants if _has_new_error(before, sample, mutant)]
        lost = [(sample, mutant) for sample, mutant in caught if not after.fails(mutant)]
        faults = list(zip(self._faults(before), self._faults(after), strict=True))
        were_caught = sum(was_caught for (_, was_caught), _ in faults)
        return Effect(
            conversations=len({sample.group for sample in others}),
            released=Share(sum(after.verdict(sample).passed for sample in blocked), len(blocked)),
            newly_blocked=sum(before.verdict(each).passed and not after.verdict(each).passed for each in others),
            faults=were_caught,
            faults_lost=tuple(fault for (fault, was_caught), (_, is_caught) in faults if was_caught and not is_caught),
            faults_uncaught=len(faults) - were_caught,
            mutants=len(mutants),
            caught=len(caught),
            lost=len(lost),
            lost_examples=tuple(islice(_examples(lost), _LOST_EXAMPLES)),
        )

    def uncaught(self, trial: Trial) -> list[Fault]:
        return [fault for fault, is_caught in self._faults(trial) if not is_caught]

    def catch_rate(self, trial: Trial) -> Share:
        """As the mutation suite counts it: each policy has the mutants of the answers that it passes."""
        caught = [trial.fails(mutant) for _, mutant in self._mutants_for(trial, ())]
        return Share(sum(caught), len(caught))

    def _faults(self, trial: Trial) -> Iterator[tuple[Fault, bool]]:
        """Every labelled fault, and whether the policy catches it."""
        for sample in self._samples:
            if judgement := sample.judgement:
                verdict, answer = trial.verdict(sample), sample.verdict.answer or ""
                for mark in judgement.findings:
                    if mark.label == "right":
                        fault = Fault(sample.id, mark.rule, answer[mark.start : mark.end], sample.session)
                        yield fault, mark.stands(verdict)
                # An answer with a missed fault may be blocked only by luck, and releasing it still lets the fault out.
                if judgement.missed:
                    fault = Fault(sample.id, MISS, judgement.note or _excerpt(answer, 0), sample.session)
                    yield fault, verdict.status == "fail"

    def _mutants_for(self, trial: Trial, left_out: Collection[str]) -> Iterator[tuple[Sample, Sample]]:
        """Each answer that the policy passes, with each of its mutants."""
        for sample in self._mutated:
            if sample.group not in left_out and (verdict := trial.verdict(sample)).passed:
                if sample not in self._mutants:
                    self._mutants[sample] = list(self._mutate(sample, verdict))
                yield from ((sample, mutant) for mutant in self._mutants[sample])

    def _mutate(self, sample: Sample, verdict: Verdict) -> Iterator[Sample]:
        """A figure that a change has released is corrupted too, although it may have no source to cite."""
        conversation, locale = sample.conversation, self._guard.policy.grounding.locale
        released = (each for each in sample.verdict.errors if each.grader == "grounding")
        cited = {each.start: Citation(each.start, each.end, each.text, "", "$") for each in released}
        cited |= {citation.start: citation for citation in verdict.citations}
        figures = [
            (each, cited[each.start]) for each in find_figures(conversation.answer, locale) if each.start in cited
        ]
        for kind, mutate in MUTATIONS.items():
            chance = random.Random(ascii((self._seed, kind, conversation.answer)))
            original = Original(conversation, figures, locale, chance)
            for mutant in islice(mutate(original), _MUTANTS_OF_A_KIND):
                changed = replace(conversation, answer=mutant.answer, messages=mutant.messages or conversation.messages)
                yield Sample(sample.id, changed, self._guard.check(changed), sample.group, change=mutant.change)


def _examples(lost: Iterable[tuple[Sample, Sample]]) -> Iterator[LostMutant]:
    for sample, mutant in lost:
        old, new = sample.conversation.answer, mutant.conversation.answer
        # An altered secret would slip past the mask, so an answer that has one is never shown.
        if (sample.verdict.answer, mutant.verdict.answer) == (old, new):
            place = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
            yield LostMutant(sample.id, mutant.change, _excerpt(new, place), sample.session)


def _excerpt(text: str, place: int) -> str:
    start = max(0, place - _CONTEXT_CHARS)
    end = start + 2 * _CONTEXT_CHARS
    return "…" * bool(start) + " ".join(text[start:end].split()) + "…" * (end < len(text))


def _has_new_error(trial: Trial, sample: Sample, mutant: Sample) -> bool:
    """A mutant of a blocked answer is blocked anyway, so it counts as caught only if the corruption is."""
    old, new = (Counter((each.code, each.text) for each in trial.verdict(one).errors) for one in (sample, mutant))
    return bool(new - old)
