"""Gather results, and render the page."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from groundwire import Guard
from groundwire.text import jsontext

from ..files import open_text, write_atomically
from ..results import InputError, Result
from ..suites.case import Case
from .cells import surroundings
from .timeline import Timeline

# Of each status, so that a run of any size gives a page that opens, and passes never crowd out failures.
MOST_LISTED = 20_000
_MOST_PROBLEMS = 200
_QUESTION_CHARS = 600
_FACT_CHARS = 2000
_SIGNATURE = "<title>groundwire: "
_ASSETS = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Check:
    """A gate, or a suite that could not finish."""

    name: str
    passed: bool
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Rate:
    """A suite's score, or an earlier run's."""

    name: str
    passed: int
    total: int
    detail: str = ""
    tables: Sequence[Sequence[Sequence[str]]] = ()
    """Its metrics. The first row of each table is the header."""


class Report:
    """Counts every result, and lists up to `MOST_LISTED` of each status."""

    def __init__(self, path: Path, title: str, guard: Guard) -> None:
        if path.is_dir() or (path.is_file() and not _is_replaceable(path)):
            raise InputError(f"{path}: this is not a groundwire report, so it is not overwritten; name another file")
        self._path, self._title, self._guard = path, title, guard
        self._rows: list[dict[str, Any]] = []
        self._statuses: Counter[str] = Counter()
        self._rules: Counter[tuple[str, str]] = Counter()
        self._figures = 0
        self._timeline = Timeline()
        self._problems: list[str] = []

    def add(self, result: Result) -> None:
        if self._count(result.verdict.status, result):
            self._rows.append(self._describe(result))

    def add_case(self, case: Case, suite: str) -> None:
        """List a masked case. Its status says whether it did what was expected, which may be to fail the policy."""
        if self._count(case.status, case.result):
            row: dict[str, Any] = self._describe(case.result) if case.result else {"id": case.id, "facts": {}}
            data = {"cost": case.cost, "latency": case.latency, **case.data}
            drafts = data.pop("drafts", ())
            row["facts"] |= _facts(data)
            self._rows.append({**row, "status": case.status, "suite": suite, "case": case.detail, "drafts": drafts})

    def add_problem(self, problem: object) -> None:
        self._problems.append(str(problem))

    def write(self, *, gates: Sequence[Check] = (), suites: Sequence[Rate] = (), runs: Iterable[Rate] = ()) -> None:
        """`runs` are earlier runs and this one, oldest first. Two or more take the place of the answers' own times."""
        import jinja2  # a run without a report need not load it

        history = [{"label": run.name, "counts": {"pass": run.passed, "fail": run.total - run.passed}} for run in runs]
        script, style = ((_ASSETS / name).read_text(encoding="utf-8") for name in ("report.js", "report.css"))
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True)
        page = templates.get_template("report.html").render(
            title=self._title,
            noun="cases" if suites else "answers",
            policy=self._guard.fingerprint,
            written=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
            statuses=self._statuses,
            total=self._statuses.total(),
            unlisted=self._statuses.total() - len(self._rows),
            figures=self._figures,
            rules=self._rules.most_common(),
            bars=history if len(history) > 1 else self._timeline.bars(),
            gates=gates,
            suites=suites,
            problems=self._problems[:_MOST_PROBLEMS],
            problem_count=len(self._problems),
            data=jsontext.dumps(self._rows).replace("<", "\\u003c"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            style=style,
        )
        write_atomically(self._path, page)

    def _count(self, status: str, result: Result | None) -> bool:
        """Add it to the totals, and say whether there is room to list it."""
        if result:
            findings = result.verdict.findings
            self._rules.update(sorted({(finding.code, finding.severity) for finding in findings}))
            self._figures += len(result.verdict.citations) + sum(each.grader == "grounding" for each in findings)
            self._timeline.add(result.details.get("time"), status)
        self._statuses[status] += 1
        return self._statuses[status] <= MOST_LISTED

    def _describe(self, result: Result) -> dict[str, Any]:
        verdict, conversation = result.verdict.to_dict(), result.conversation
        row = {key: verdict[key] for key in ("answer", "status", "graders", "reasons", "findings", "citations")}
        if conversation:
            mask = self._guard.mask(conversation)
            row["question"] = mask(conversation.question)[:_QUESTION_CHARS]
            for shown, citation in zip(row["citations"], result.verdict.citations, strict=True):
                shown["around"] = surroundings(citation, conversation, mask)
        return {"id": result.id, **row, "facts": _facts({"place": result.place, **result.details})}


def _is_replaceable(path: Path) -> bool:
    with open_text(path) as stream:
        start = stream.read(1000)
    return not start or _SIGNATURE in start


def _facts(values: Mapping[str, Any]) -> dict[str, str]:
    texts = {key: value if isinstance(value, str) else jsontext.dumps(value) for key, value in values.items() if value}
    return {key: text[:_FACT_CHARS] + "…" * (len(text) > _FACT_CHARS) for key, text in texts.items()}
