"""The team's answers, each with its labels and the conversation that it belongs to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from groundwire import Conversation, Finding, Verdict
from groundwire.model.conversation import digest

from ..answers.judgements import Judgement, Judgements
from ..results import Result


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """An answer, or a mutant of one."""

    id: str
    conversation: Conversation
    verdict: Verdict
    """Under the policy as it stands."""
    group: str
    """Shared by the answers of one conversation, which are too alike to be measured against each other."""
    judgement: Judgement | None = None
    session: str | None = None
    change: str = ""
    """What was corrupted, in a mutant."""


class Block(NamedTuple):
    """One error in one answer."""

    sample: Sample
    finding: Finding

    @property
    def label(self) -> Literal["right", "wrong"] | None:
        return self.sample.judgement.label_of(self.finding) if self.sample.judgement else None

    def stands(self, verdict: Verdict) -> bool:
        """Whether its words are still in error, under whichever of the grader's rules."""
        own = self.finding
        return any(
            other.code == own.code if own.start == own.end else other.start < own.end and own.start < other.end
            for other in verdict.errors
            if other.grader == own.grader
        )


def read_samples(results: Iterable[Result], judgements: Judgements) -> list[Sample]:
    """In an order that does not depend on the input's, so that the first few are a fair sample."""
    samples = [
        Sample(result.id, result.conversation, result.verdict, _group(result), judgements.of(result), result.session)
        for result in results
        if result.conversation and result.verdict.answer is not None
    ]
    return sorted(samples, key=lambda sample: (digest(sample.group, sample.conversation.answer), sample.id))


def _group(result: Result) -> str:
    """The session, else the opening exchange, with which every later answer's history begins."""
    assert result.conversation
    if result.session:
        return digest(result.session)
    opening: list[str] = []
    for message in result.conversation.messages:
        if opening or message.role == "user":
            opening.append(message.text)
            if message.role == "assistant" and message.text and not message.calls:
                return digest(*opening)
    return digest(*opening, result.conversation.answer)
