"""A suite's result for a terminal, or for a failing test."""

from collections.abc import Iterator

from rich.text import Text

from groundwire import Finding, Verdict

from ..terminal import printable
from ..terminal.diagnostics import diagnose
from ..terminal.listing import first
from .formatting import describe_changes, dollars, grouped, label, percent
from .records import CaseRecord, RunRecord, SuiteRecord

_STYLES = {"pass": "bold green", "warning": "bold yellow", "skipped": "dim"}
_MOST_LINES = 20
_MOST_TOLERATED = 5


def describe_suite(suite: SuiteRecord) -> Text:
    status = "warning" if suite.advisory and suite.status in ("fail", "error") else suite.status
    heading = Text.assemble((f"{status:8}", _STYLES.get(status, "bold red")), (printable(suite.name), "bold"))
    heading.append(f" ({label(suite)})" if label(suite) else "", "dim")
    if suite.status == "skipped":
        return heading.append(f": {suite.reason}")
    if suite.total:
        heading.append(f": {suite.passed:,} of {suite.total:,} passed ({percent(suite.passed / suite.total)})")
    lines = [heading, *(Text(f"{'':8}{printable(line)}") for line in _remarks(suite))]
    if suite.blocks:
        found = [_diagnose(case) for case in suite.misses[:_MOST_LINES] if case.verdict and case.verdict["findings"]]
        lines += [Text(), *found] if found else []
    return Text("\n").join(lines)


def describe_run(run: RunRecord) -> Text:
    facts = [f"policy {run.policy}", f"data {printable(run.data_version or run.data_digest)}"]
    facts += [f"spent {dollars(run.spent)}"] if run.spent else []
    reason = printable(run.reason) or "no suite fails the build"
    return Text.assemble((run.status, _STYLES.get(run.status, "bold red")), f": {reason} ({', '.join(facts)})")


def _remarks(suite: SuiteRecord) -> Iterator[str]:
    """Each opens with a word of ours, because CI runners obey lines that open with their own marks."""
    yield from first([f"error: {line}" for line in suite.reason.splitlines()], _MOST_LINES)
    yield from (f"gate failed: {gate.name} {gate.detail}" for gate in suite.gates if not gate.passed)
    if suite.blocks and _wants_every_trace_to_pass(suite):
        yield "help: recorded traces hold faults too; to fail only on a change, set a baseline and min_pass_rate = 0"
    for group, members in grouped(suite.metrics).items():
        yield f"{group}: {', '.join(map(' '.join, members.items()))}"
    yield from first([f"baseline: {change}" for change in describe_changes(suite)], _MOST_LINES)
    misses = [f"{case.status} {case.title}: {case.detail}" for case in suite.misses]
    yield from first(misses, _MOST_LINES if suite.blocks else _MOST_TOLERATED)
    notes = [f"note {case.name}: {case.detail}" for case in suite.cases if not case.scored and not case.arm]
    yield from first(notes, _MOST_TOLERATED)


def _wants_every_trace_to_pass(suite: SuiteRecord) -> bool:
    is_strict = any(gate.name == "failures" and not gate.passed for gate in suite.gates)
    has_traces = any(case.verdict and case.verdict.get("trace_id") for case in suite.misses)
    return suite.kind == "replay" and is_strict and has_traces


def _diagnose(case: CaseRecord) -> Text:
    assert case.verdict
    findings = tuple(Finding(**finding) for finding in case.verdict["findings"])
    session = case.session and f"session {case.session}"
    name = ", ".join(filter(None, (case.verdict["place"], session, f"case {case.name}")))
    return diagnose(Verdict(case.verdict["answer"], "", {}, findings), name)
