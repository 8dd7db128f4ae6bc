"""Totals over a replay, in constant memory."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..results import Result

_LATENCY_STEP = 1.01
"""Latencies are counted in buckets that are this far apart."""
_MOST_NAMES = 1000
"""Models, tools and reasons come from the traces, so there may be any number of them."""
_OTHERS = "(others)"

Statuses = Counter[str]


@dataclass(slots=True)
class Summary:
    statuses: Statuses = field(default_factory=Counter)
    graders: defaultdict[str, Statuses] = field(default_factory=lambda: defaultdict(Counter))
    models: defaultdict[str, Statuses] = field(default_factory=lambda: defaultdict(Counter))
    tools: defaultdict[str, Statuses] = field(default_factory=lambda: defaultdict(Counter))
    rules: Counter[str] = field(default_factory=Counter)
    """How many answers broke each."""
    reasons: defaultdict[str, Statuses] = field(default_factory=lambda: defaultdict(Counter))
    """Why graders could not decide."""
    figures: int = 0
    figures_cited: int = 0
    answers_with_figures: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    priced: int = 0
    """How many answers the cost covers."""
    parities: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    changes: Counter[str] = field(default_factory=Counter)
    _latencies: Counter[int] = field(default_factory=Counter)

    def add(self, result: Result) -> None:
        verdict, details, status = result.verdict, result.details, result.verdict.status
        self.statuses[status] += 1
        for grader, outcome in verdict.graders.items():
            self.graders[grader][outcome] += 1
        _count(self.models, details["model"] or "(unknown)", status)
        for tool in details["tools"] or ["(none)"]:
            _count(self.tools, tool, status)
        for reason in set(verdict.reasons.values()):
            _count(self.reasons, reason, status)
        for code in {finding.code for finding in verdict.findings}:
            self.rules[code] += 1
        flagged = {finding.start for finding in verdict.findings if finding.grader == "grounding"}
        cited = {citation.start for citation in verdict.citations} - flagged
        self.figures += len(cited) + len(flagged)
        self.figures_cited += len(cited)
        self.answers_with_figures += bool(cited or flagged)
        self.input_tokens += details["input_tokens"] or 0
        self.output_tokens += details["output_tokens"] or 0
        if details["cost"] is not None:
            self.cost, self.priced = self.cost + details["cost"], self.priced + 1
        if details["latency"]:
            self._latencies[round(math.log(details["latency"], _LATENCY_STEP))] += 1
        if details["recorded"]:
            self.parities[details["parity"]] += 1
            self.actions[details["recorded"]["action"] or "(unknown)"] += 1
        if details["change"]:
            self.changes[details["change"]] += 1

    def latency(self, share: float) -> float | None:
        """The seconds within which this share of the turns ended."""
        left = share * self._latencies.total()
        for bucket, count in sorted(self._latencies.items()):
            if (left := left - count) <= 0:
                return _LATENCY_STEP**bucket
        return None


def _count(groups: defaultdict[str, Statuses], name: str, status: str) -> None:
    groups[name if name in groups or len(groups) < _MOST_NAMES else _OTHERS][status] += 1
