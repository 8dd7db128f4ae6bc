"""A run as Markdown, for a README or a pull request."""

import re
from collections.abc import Iterable, Iterator

from ..terminal import printable
from ..terminal.listing import first
from .formatting import describe_changes, dollars, interval, metric_tables, percent, seconds, traits
from .records import RunRecord, SuiteRecord

_MOST_LINES = 20
# With the parts of an address that would make it a link, and an underscore unless it is inside a word.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|:(?=//)|(?<=www)\.|(?<![^\W_])_|_(?![^\W_])", re.IGNORECASE)


def markdown(run: RunRecord) -> str:
    data = " ".join(filter(None, (run.data_version, run.data_digest)))
    facts = f"Policy {run.policy} · data {data} · groundwire {run.groundwire} · {run.started:%Y-%m-%d %H:%M} UTC"
    header = ["Suite", "Kind", "Result", "Passed", "Pass rate", "95% interval", "Cost per answer", "p95 latency"]
    blocks = [
        f"## groundwire eval: {run.status}",
        _escape(facts + (f" · {run.reason}" if run.reason else "")),
        _table(header, map(_row, run.suites)),
        *(block for suite in run.suites for block in _section(suite)),
    ]
    return "\n\n".join(blocks) + "\n"


def _row(suite: SuiteRecord) -> list[str]:
    score = (
        [f"{suite.passed:,}/{suite.total:,}", percent(suite.passed / suite.total), interval(suite)]
        if suite.total
        else [""] * 3
    )
    cost = "" if suite.cost_per_answer is None else dollars(suite.cost_per_answer)
    latency = "" if suite.p95_latency is None else seconds(suite.p95_latency)
    return [suite.name, ", ".join(traits(suite)), suite.status, *score, cost, latency]


def _section(suite: SuiteRecord) -> Iterator[str]:
    lines = [f"Error: {suite.reason}"] if suite.status == "error" else []
    lines += [f"Gate failed: {gate.name} {gate.detail}" for gate in suite.gates if not gate.passed]
    lines += first([f"Baseline: {change}" for change in describe_changes(suite)], _MOST_LINES)
    lines += first([f"Case {case.title}: {case.detail or case.status}" for case in suite.misses], _MOST_LINES)
    if lines or suite.metrics:
        yield f"### {_escape(suite.name)}"
    yield from (_table(header, rows) for header, *rows in metric_tables(suite.metrics))
    if lines:
        yield "\n".join(f"- {_escape(line)}" for line in lines)


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(_escape, row))} |" for row in (header, ["---"] * len(header), *rows))


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
