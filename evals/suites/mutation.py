"""The mutation suite: corrupt answers that pass, and count how many the policy catches."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from groundwire import Guard, Policy, Verdict
from groundwire.model.verdict import Status

from ..results import Result
from .mutants import MUTATIONS, Kind, Original, visible_figures
from .support.answers import read_answers, summarise
from .support.case import Case
from .support.context import Context
from .support.masking import mask_case
from .support.suite import Metrics, Suite, Texts


class Mutation(Suite):
    paths: Texts
    """Conversations and traces. Those that do not pass are left out."""
    mutations: tuple[Kind, ...] = Field(default=tuple(MUTATIONS), min_length=1)
    per_answer: int = Field(default=2, ge=1, le=100)
    """The most mutants of each kind that one answer gives."""

    def run(self, context: Context) -> Iterator[Case]:
        citer = _citing_guard(context.guard.policy)
        for answer in read_answers(context, self.paths):
            result = answer.result
            if result.verdict.passed:
                yield from self._mutate(result, citer, context)
            else:
                yield Case(
                    result.id,
                    "unchecked",
                    f"not mutated, as it does not pass: {summarise(result.verdict)}",
                    scored=False,
                )

    def metrics(self, cases: Sequence[Case]) -> Metrics:
        caught = {
            kind: [case.status == "pass" for case in cases if case.data.get("mutation") == kind]
            for kind in self.mutations
        }
        return {f"caught.{kind}": sum(hits) / len(hits) if hits else None for kind, hits in caught.items()}

    def _mutate(self, result: Result, citer: Guard, context: Context) -> Iterator[Case]:
        conversation, guard, locale = result.conversation, context.guard, context.guard.policy.grounding.locale
        assert conversation
        cited = {citation.start: citation for citation in citer.check(conversation).citations}
        # An altered secret would slip past the mask, and all but give the secret away.
        shown = mask_case(Case(result.id, "pass", conversation.answer, result), guard, context.secrets).detail
        figures = [
            (figure, cited[figure.start])
            for figure in visible_figures(conversation.answer, locale)
            if figure.start in cited and shown.startswith(conversation.answer[figure.start : figure.end], figure.start)
        ]
        origin = {"session_id": result.session} if result.session else {}
        for kind in dict.fromkeys(self.mutations):
            original = Original(conversation, figures, locale, random.Random(ascii((kind, conversation.answer))))
            for number, mutant in enumerate(itertools.islice(MUTATIONS[kind](original), self.per_answer), 1):
                name = f"{result.id}/{kind}-{number}"
                changed = replace(conversation, answer=mutant.answer, messages=mutant.messages or conversation.messages)
                verdict = guard.check(changed)
                status, outcome = _outcome(verdict)
                graded = Result(name, verdict, result.place, changed, origin)
                yield Case(name, status, f"{outcome}: {mutant.change}", graded, data={"mutation": kind})


def _citing_guard(policy: Policy) -> Guard:
    """Says which figures have sources even when the policy has grounding off, which is then what gets measured."""
    grounding = policy.grounding.model_copy(update={"enabled": True})
    others = {name: {"enabled": False} for name in ("actions", "provenance", "stance")}
    return Guard(Policy.model_validate({"evidence": policy.evidence, "grounding": grounding, **others}))


def _outcome(verdict: Verdict) -> tuple[Status, str]:
    if verdict.status == "fail":
        return "pass", "caught"
    if verdict.status == "unchecked":
        return "unchecked", f"unchecked ({summarise(verdict)})"
    return "fail", "only a warning" if verdict.findings else "not caught"
