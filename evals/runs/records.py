"""The format of `latest.json`. Every other output renders from it, and all its texts are masked."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from groundwire.model.verdict import Status

from ..results import with_session

ChangeKind = Literal["regressed", "fixed", "changed", "added", "removed"]


class CaseRecord(BaseModel):
    name: str
    """Unique in its suite: the id, the arm, and a number if that is not enough."""
    id: str
    arm: str | None = None
    status: Status
    scored: bool = True
    detail: str = ""
    cost: float | None = None
    latency: float | None = None
    question: str | None = None
    verdict: dict[str, Any] | None = None
    """As `groundwire check --json` or `groundwire replay --json` prints it."""
    data: dict[str, Any] = {}

    @property
    def session(self) -> str | None:
        return self.verdict.get("session_id") if self.verdict else None

    @property
    def title(self) -> str:
        return with_session(self.name, self.session)


class GateRecord(BaseModel):
    name: str
    passed: bool
    value: float
    limit: float
    detail: str


class Change(BaseModel):
    """How one case differs from the baseline."""

    name: str
    kind: ChangeKind
    before: str | None
    after: str | None


class SuiteRecord(BaseModel):
    name: str
    kind: str
    safety: bool = False
    advisory: bool = False
    status: Literal["pass", "fail", "error", "skipped", "incomplete"] = "incomplete"
    reason: str = ""
    """Why it was skipped, or could not be finished."""
    passed: int = 0
    failed: int = 0
    unchecked: int = 0
    total: int = 0
    """Of the scored cases."""
    cost_per_answer: float | None = None
    p95_latency: float | None = None
    seconds: float = 0.0
    metrics: dict[str, float | None] = {}
    gates: list[GateRecord] = []
    changes: list[Change] = []
    cases: list[CaseRecord] = []

    @property
    def blocks(self) -> bool:
        """Whether it fails the build."""
        return not self.advisory and self.status not in ("pass", "skipped")

    @property
    def misses(self) -> list[CaseRecord]:
        return [case for case in self.cases if case.scored and case.status != "pass"]


class Totals(BaseModel):
    """One whole run, for the chart of runs over time."""

    started: datetime
    policy: str
    passed: int
    total: int


class RunRecord(BaseModel):
    version: Literal[1] = 1
    groundwire: str
    """The library's version."""
    status: Literal["pass", "fail", "error", "incomplete"] = "incomplete"
    reason: str = ""
    started: datetime
    policy: str
    data_version: str | None = None
    data_digest: str = ""
    live: bool = False
    spent: float = 0.0
    """US dollars that this run paid to models, as far as their prices are known."""
    history: list[Totals] = []
    suites: list[SuiteRecord] = []

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1}.get(self.status, 2)

    def to_dict(self) -> dict[str, Any]:
        # The suites are plain data already, and pydantic's JSON mode refuses the lone surrogates that answers may hold.
        return {**self.model_dump(mode="json", exclude={"suites"}), **self.model_dump(include={"suites"})}
