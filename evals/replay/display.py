"""Show a replay in the terminal: its progress, what differs from production, and its summary."""

import sys
import time
from collections.abc import Iterator, Mapping

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ..rates import wilson
from ..results import Result
from ..terminal import printable
from .progress import Progress
from .summary import Statuses, Summary

_QUIET_SECONDS = 1.5
_MOST_ROWS = 12
_LONGEST_NAME = 60
_PARITIES = {
    "agree": "agree",
    "disagree": "DISAGREE",
    "evidence_differs": "differ where the trace lacks what the guard read",
    "policy_differs": "ran under another policy",
    "not_captured": "have no recorded text",
}


def progress_bar(progress: Progress, console: Console) -> Live:
    """It appears only on a terminal, and only once a run proves long."""
    began = time.monotonic()

    def render() -> RenderableType:
        if time.monotonic() - began < _QUIET_SECONDS:
            return Group()
        if progress.graded is None:
            label, done, total = (
                f"reading {progress.bytes_read / 1e6:,.0f} MB",
                progress.bytes_read,
                progress.bytes_total,
            )
        else:
            label, done, total = f"grading {progress.graded:.0%}", round(1000 * progress.graded), 1000
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(total, done, width=40), label)
        return row

    return Live(console=console, get_renderable=render, transient=True, redirect_stdout=sys.stdout.isatty())


def comparison(result: Result) -> Text | None:
    """How an answer's verdict differs from the one recorded, if that needs saying."""
    details, verdict = result.details, result.verdict
    if not (recorded := details["recorded"]):
        return None
    then = _with_rules(recorded["status"], recorded["rules"])
    now = _with_rules(verdict.status, sorted({finding.code for finding in verdict.findings}))
    if details["parity"] == "disagree":
        heading, style = "error[parity]", "bold red"
        message = f"the same policy and evidence gave {then} in production, and {now} here"
    elif details["change"]:
        heading, style = f"newly {details['change']}", "bold cyan"
        message = f"{then} under policy {recorded['policy']}, {now} under {verdict.policy}"
    elif details["parity"] == "evidence_differs":
        heading, style = "warning[parity]", "bold yellow"
        message = f"{then} in production and {now} here, but the trace does not hold exactly what the guard read"
    else:
        return None
    place = printable(result.location)
    return Text.assemble((heading, style), f": {printable(message)}\n", (" --> ", "blue"), f"{place}\n")


def _with_rules(status: str, rules: list[str]) -> str:
    return f"{status} ({', '.join(rules)})" if rules else status


def summary_parts(summary: Summary) -> Iterator[RenderableType]:
    lines = [["", "", "pass", "fail", "unchecked", "pass rate", "95% interval"]]
    groups = {"grader": summary.graders, "rule": _rules(summary), "model": summary.models, "tool": summary.tools}
    for label, rows in groups.items():
        ranked = list(rows) if label == "grader" else sorted(rows, key=lambda name: (-rows[name]["fail"], name))
        for number, name in enumerate(ranked[:_MOST_ROWS]):
            lines.append(["" if number else label, printable(name[:_LONGEST_NAME]), *_cells(rows[name])])
        if len(ranked) > _MOST_ROWS:
            lines.append(["", f"and {len(ranked) - _MOST_ROWS:,} more", *[""] * 5])
    # Not a rich table, which would shorten names to fit a log's 80 columns.
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, cells in enumerate(lines):
        padded = [f"{cell:{align}{width}}" for cell, align, width in zip(cells, "<<>>>>>", widths, strict=True)]
        yield Text("  ".join(padded).rstrip(), "" if number else "bold")
    yield Text()
    for label, line in _lines(summary):
        yield Text.assemble((f"{label:<10}", "bold"), printable(line))
    yield Text()


def _rules(summary: Summary) -> Mapping[str, Statuses]:
    """An answer passes a rule if the rule's grader decided and did not raise it, even as a warning."""
    rows = {}
    for code, broken in summary.rules.items():
        grader = summary.graders.get(code.rpartition(".")[0], summary.statuses)
        kept = max(0, grader["pass"] + grader["fail"] - broken)
        rows[code] = Statuses({"pass": kept, "fail": broken, "unchecked": grader.total() - kept - broken})
    return rows


def _cells(statuses: Statuses) -> list[str]:
    counts = [f"{statuses[status]:,}" for status in ("pass", "fail", "unchecked")]
    if not (decided := statuses["pass"] + statuses["fail"]):
        return [*counts, "-", "-"]
    low, high = wilson(statuses["pass"], decided)
    return [*counts, f"{statuses['pass'] / decided:.1%}", f"{low:.1%} to {high:.1%}"]


def _lines(summary: Summary) -> Iterator[tuple[str, str]]:
    total = summary.statuses.total()
    figures = (
        f"{summary.figures:,} figures in {summary.answers_with_figures:,} of them, {summary.figures_cited:,} cited"
    )
    yield "checked", f"{total - summary.statuses['unchecked']:,} of {total:,} answers; {figures}"
    for reason, statuses in sorted(summary.reasons.items(), key=lambda item: -item[1].total())[:_MOST_ROWS]:
        yield "unchecked", f"{statuses.total():,}: {reason}"
    if summary.input_tokens or summary.output_tokens:
        yield "tokens", f"{summary.input_tokens:,} in, {summary.output_tokens:,} out"
        covered = "" if summary.priced == total else f" for the {summary.priced:,} answers with a known price"
        unknown = "unknown; install the 'evals' extra, or pass --price"
        yield "cost", f"${summary.cost:,.{2 if summary.cost >= 1 else 4}f}{covered}" if summary.priced else unknown
    if median := summary.latency(0.5):
        yield "latency", f"median {median:.3g} s, 95th percentile {summary.latency(0.95):.3g} s"
    if parities := summary.parities:
        yield "guarded", ", ".join(f"{count:,} {action}" for action, count in summary.actions.most_common())
        yield "parity", ", ".join(f"{parities[key]:,} {words}" for key, words in _PARITIES.items() if parities[key])
    if parities["policy_differs"]:
        yield "change", f"{summary.changes['blocked']:,} newly blocked, {summary.changes['released']:,} newly released"
