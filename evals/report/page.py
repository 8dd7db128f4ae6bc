"""Gather results, and render the page."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from groundwire import Guard
from groundwire.text import jsontext

from ..files import open_text, write_atomically
from ..results import InputError, Result
from .cells import surroundings
from .timeline import Timeline

# Of each status, so that a run of any size gives a page that opens, and passes never crowd out failures.
MOST_LISTED = 20_000
_MOST_PROBLEMS = 200
_QUESTION_CHARS = 600
_SIGNATURE = "<title>groundwire: "
_ASSETS = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Check:
    """A gate, or a case that has no answer."""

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


class Report:
    """Counts every result, and lists up to `MOST_LISTED` of each status."""

    def __init__(self, path: Path, title: str, guard: Guard) -> None:
        if path.is_file() and not _is_replaceable(path):
            raise InputError(f"{path}: this is not a groundwire report, so it is not overwritten; name another file")
        self._path, self._title, self._guard = path, title, guard
        self._rows: list[dict[str, Any]] = []
        self._statuses: Counter[str] = Counter()
        self._rules: Counter[tuple[str, str]] = Counter()
        self._figures = 0
        self._timeline = Timeline()
        self._problems: list[str] = []

    def add(self, result: Result, *, suite: str | None = None, case: Check | None = None) -> None:
        """List an answer. In a suite, `case` says whether it did what was expected, which may be to fail."""
        verdict = result.verdict
        status = verdict.status if case is None else _status(case)
        self._rules.update(sorted({(finding.code, finding.severity) for finding in verdict.findings}))
        self._figures += len(verdict.citations) + sum(finding.grader == "grounding" for finding in verdict.findings)
        self._timeline.add(result.details.get("time"), status)
        if self._count(status):
            self._rows.append(
                {**self._describe(result), "status": status, "suite": suite, "case": case and case.detail}
            )

    def add_check(self, check: Check, *, suite: str) -> None:
        if self._count(_status(check)):
            self._rows.append({"id": check.name, "status": _status(check), "suite": suite, "case": check.detail})

    def add_problem(self, problem: object) -> None:
        self._problems.append(str(problem))

    def write(self, *, gates: Sequence[Check] = (), suites: Sequence[Rate] = (), runs: Iterable[Rate] = ()) -> None:
        """`runs` are earlier runs and this one, oldest first. They take the place of the answers' own times."""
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
            bars=history or self._timeline.bars(),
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

    def _count(self, status: str) -> bool:
        self._statuses[status] += 1
        return self._statuses[status] <= MOST_LISTED

    def _describe(self, result: Result) -> dict[str, Any]:
        verdict, conversation = result.verdict.to_dict(), result.conversation
        row = {key: verdict[key] for key in ("answer", "graders", "reasons", "findings", "citations")}
        if conversation:
            mask = self._guard.mask(conversation)
            row["question"] = mask(conversation.question)[:_QUESTION_CHARS]
            for shown, citation in zip(row["citations"], result.verdict.citations, strict=True):
                shown["around"] = surroundings(citation, conversation, mask)
        facts = {"place": result.place, **result.details}
        return {"id": result.id, **row, "facts": {key: value for key, value in facts.items() if value}}


def _is_replaceable(path: Path) -> bool:
    with open_text(path) as stream:
        start = stream.read(1000)
    return not start or _SIGNATURE in start


def _status(check: Check) -> str:
    return "pass" if check.passed else "fail"
