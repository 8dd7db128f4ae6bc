"""The results folder: `latest.json`, and the same run as Markdown, JUnit XML and HTML."""

import json
import re
from pathlib import Path

from groundwire import Guard
from groundwire.text import jsontext

from ..files import open_text, write_atomically
from ..report import Check, Rate, Report
from ..results import InputError
from ..suites.case import Case
from .formatting import label
from .junit import junit
from .markdown import markdown
from .records import RunRecord, Totals

_OPENINGS = {
    "latest.json": re.compile(r'\{\s*"version": ?\d+,\s*"groundwire":'),
    "latest.md": re.compile(r"## groundwire eval: "),
    "latest.xml": re.compile(r'<\?xml [^>]*>\s*<testsuites name="groundwire"'),
}


def read_run(path: Path) -> RunRecord:
    with open_text(path) as stream:
        text = stream.read()
    try:
        return RunRecord.model_validate(jsontext.loads(text))
    except ValueError:
        raise InputError(f"{path}: these are not version 1 results") from None


class Output:
    """Made before the run, so that a file which must not be overwritten is found before anything is spent."""

    def __init__(self, folder: Path, title: str, guard: Guard) -> None:
        self._folder = folder
        for name, opening in _OPENINGS.items():
            _refuse_foreign_file(folder / name, opening)
        self._report = Report(folder / "latest.html", title, guard)
        try:
            self.history: list[Totals] = read_run(folder / "latest.json").history
        except InputError:
            self.history = []

    def add(self, case: Case, suite: str) -> None:
        if not case.scored:
            return
        check = Check(case.name, case.status == "pass", case.detail)
        if case.result is None:
            self._report.add_check(check, suite=suite)
        else:
            is_unchecked = case.status == case.result.verdict.status == "unchecked"
            self._report.add(case.result, suite=suite, case=None if is_unchecked else check)

    def checkpoint(self, run: RunRecord) -> None:
        write_atomically(self._folder / "latest.json", json.dumps(run.to_dict(), ensure_ascii=False, indent=1) + "\n")

    def write(self, run: RunRecord) -> None:
        self.checkpoint(run)
        write_atomically(self._folder / "latest.md", markdown(run))
        write_atomically(self._folder / "latest.xml", junit(run))
        ran = [suite for suite in run.suites if suite.status != "skipped"]
        gates = [
            Check(f"{suite.name}: {gate.name}", gate.passed, gate.detail)
            for suite in ran
            for gate in suite.gates
            if not suite.advisory
        ]
        gates += [
            Check(suite.name, False, suite.reason or run.reason)
            for suite in ran
            if suite.blocks and suite.status != "fail"
        ]
        self._report.write(
            gates=gates,
            suites=[Rate(suite.name, suite.passed, suite.total, label(suite)) for suite in ran],
            runs=[Rate(f"{past.started:%Y-%m-%d %H:%M}", past.passed, past.total) for past in run.history],
        )


def _refuse_foreign_file(path: Path, opening: re.Pattern[str]) -> None:
    if path.exists():
        with open_text(path) as stream:
            start = stream.read(200)
        if start and not opening.match(start):
            raise InputError(f"{path}: groundwire did not write this, so it is not overwritten; use --output")
