"""A graded answer with where it came from, and what could not be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from groundwire import Conversation, GroundwireError, Verdict


class InputError(GroundwireError):
    """Input that cannot be used. The message is `file:line: cause`."""


@dataclass(frozen=True, slots=True)
class Result:
    """What `check`, `replay`, `eval` and `serve` hand to terminals and reports."""

    id: str
    verdict: Verdict
    place: str = ""
    """The file, with the line where there is one."""
    conversation: Conversation | None = None
    """Not masked: pass it through `Guard.mask` before showing or storing any of it."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further JSON keys, such as `trace_id` and `model`."""

    @property
    def session(self) -> str | None:
        return str(session) if (session := self.details.get("session_id")) else None

    @property
    def location(self) -> str:
        """Where a reader finds it. The id is last, because a diagnostic adds the line and column."""
        return ", ".join(filter(None, (self.place, self.session and f"session {self.session}", f"answer {self.id}")))

    def to_dict(self) -> dict[str, Any]:
        verdict = self.verdict.to_dict()
        return {"version": verdict["version"], "id": self.id, **verdict, **self.details}


def with_session(name: str, session: str | None) -> str:
    """A traced answer's id is a span's hash, which tells a reader nothing."""
    return f"{name} (session {session})" if session else name


def was_graded(verdict: Verdict) -> bool:
    """Leaks cannot be judged in a recording that masked them, but the other graders' work still counts."""
    return verdict.status != "unchecked" or verdict.reasons.keys() == {"leaks"} < verdict.graders.keys()
