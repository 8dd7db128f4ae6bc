"""Print a command's results, and choose its exit code."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

import typer

from groundwire import Guard
from groundwire.model.explanation import Explanation

from ..results import Result, was_graded
from .diagnostics import diagnose, explained
from .streams import console, print_error, print_json


class Report(Protocol):
    """A second destination for what is printed."""

    def add(self, result: Result) -> None: ...
    def add_problem(self, problem: object) -> None: ...
    def write(self) -> None: ...


class Printer:
    """Prints results as they come, and keeps the counts that decide the exit code."""

    def __init__(self, *, as_json: bool, report: Report | None = None) -> None:
        self.as_json, self.report = as_json, report
        self.human = console(stderr=as_json)
        self.statuses: Counter[str] = Counter()
        self.problems = self.graded = 0

    def count(self, result: Result) -> None:
        self.statuses[result.verdict.status] += 1
        self.graded += was_graded(result.verdict)
        if self.report:
            self.report.add(result)

    def result(self, result: Result, explanations: Sequence[Explanation] | None = None) -> None:
        self.count(result)
        if self.as_json:
            more = {} if explanations is None else {"explanations": [each.to_dict() for each in explanations]}
            print_json(result.to_dict() | more)
            return
        if result.verdict.findings or result.verdict.reasons:
            self.human.print(diagnose(result.verdict, result.location))
        if explanations:
            self.human.print(explained(explanations, result.location))

    def problem(self, problem: object) -> None:
        self.problems += 1
        if self.report:
            self.report.add_problem(problem)
        print_error(problem)

    def totals(self, guard: Guard) -> None:
        counts, total = self.statuses, self.statuses.total()
        unread = f"; {self.problems:,} could not be read" if self.problems else ""
        self.human.print(
            f"{total:,} answer{'s' * (total != 1)}: {counts['pass']:,} passed, {counts['fail']:,} failed, "
            f"{counts['unchecked']:,} unchecked{unread} (policy {guard.fingerprint})"
        )

    def exit(self, *, allow_unchecked: bool) -> typer.Exit:
        """2 if the job could not be done in full, 1 if an answer failed or went unchecked, else 0."""
        if self.report:
            self.report.write()
        if not self.problems and not self.graded:
            print_error("nothing could be graded")
        if self.problems or not self.graded:
            return typer.Exit(2)
        return typer.Exit(int(bool(self.statuses["fail"] or (self.statuses["unchecked"] and not allow_unchecked))))
