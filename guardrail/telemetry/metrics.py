"""The guard's metrics. Attributes come from the policy, never from a conversation."""

from collections.abc import Iterable, Sequence

from opentelemetry.metrics import Meter

from ..formats.usage import Usage
from ..outcome import Outcome

_CHECK_BUCKETS = (0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.05, 0.1, 0.25, 1, 5)
_REPAIR_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.05, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)


class Metrics:
    def __init__(self, meter: Meter) -> None:
        self._answers = meter.create_counter("groundwire.answers", "{answer}", "Answers, by status and action.")
        self._findings = meter.create_counter("groundwire.findings", "{finding}", "Findings in first drafts.")
        self._figures = meter.create_counter("groundwire.figures", "{figure}", "Figures checked in first drafts.")
        self._reasks = meter.create_counter("groundwire.reasks", "{reask}", "Times that a model was asked again.")
        self._tokens = meter.create_counter("groundwire.reask.tokens", "{token}", "Tokens that re-asks used.")
        self._check = meter.create_histogram(
            "groundwire.check.duration", "s", "One check.", explicit_bucket_boundaries_advisory=_CHECK_BUCKETS
        )
        self._repair = meter.create_histogram(
            "groundwire.repair.duration", "s", "One repair.", explicit_bucket_boundaries_advisory=_REPAIR_BUCKETS
        )

    def record(self, outcome: Outcome, checks: Iterable[float], seconds: float, reasks: Sequence[Usage]) -> None:
        first = outcome.drafts[0]
        common = {"groundwire.policy": first.policy, "groundwire.origin": "inline"}
        action = {**common, "groundwire.action": outcome.action}
        self._answers.add(1, {**action, "groundwire.status": outcome.verdict.status})
        for finding in first.findings:
            self._findings.add(1, {**common, "groundwire.grader": finding.grader, "groundwire.rule": finding.rule})
        self._figures.add(len(first.citations) + sum(f.grader == "grounding" for f in first.findings), common)
        for spent in checks:
            self._check.record(spent, common)
        if not first.passed:
            self._repair.record(seconds, action)
        for usage in reasks:
            self._reasks.add(1, common)
            self._tokens.add(usage.input_tokens, {**common, "gen_ai.token.type": "input"})
            self._tokens.add(usage.output_tokens, {**common, "gen_ai.token.type": "output"})
