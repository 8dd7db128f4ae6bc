"""The guard: one policy, applied the same way inline and offline."""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self

from .conversation import Conversation
from .formats import read_conversation
from .grader import Grader
from .grading import grade
from .policy import Policy, fingerprint
from .verdict import Verdict, masked


class Guard:
    """Grades answers under one policy. It holds no conversation's state, so threads and tasks can share it."""

    def __init__(self, policy: Policy | None = None, *, graders: Iterable[Grader] = ()) -> None:
        self.policy = policy or Policy()
        self.graders = (*self.policy.build_graders(), *graders)
        self.fingerprint = fingerprint(self.policy.evidence, self.graders)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], **options: Any) -> Self:
        return cls(Policy.from_file(path), **options)

    def check(
        self, messages: Iterable[object] | Conversation, *, evidence: object = (), now: datetime | None = None
    ) -> Verdict:
        conversation = self.prepare(read_conversation(messages, evidence=evidence, now=now))
        verdict = grade(conversation, self.graders, self.fingerprint)
        return masked(verdict, self.policy.leaks.masker(conversation)) if self.policy.leaks.enabled else verdict

    def prepare(self, conversation: Conversation) -> Conversation:
        now = conversation.now or datetime.now(UTC)
        sources = tuple(self.policy.evidence.sources(conversation.messages))
        return replace(conversation, sources=sources, now=now if now.tzinfo else now.replace(tzinfo=UTC))
