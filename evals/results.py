"""A graded answer with where it came from, and what could not be read."""

from collections import Counter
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

    def to_dict(self) -> dict[str, Any]:
        verdict = self.verdict.to_dict()
        return {"version": verdict["version"], "id": self.id, **verdict, **self.details}


def exit_code(statuses: Counter[str], *, problems: int = 0, allow_unchecked: bool = False) -> int:
    """2 if the job could not be done in full, 1 if an answer failed or went unchecked, else 0."""
    if problems or not statuses["pass"] + statuses["fail"]:
        return 2
    return int(bool(statuses["fail"] or (statuses["unchecked"] and not allow_unchecked)))
