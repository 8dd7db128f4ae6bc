"""`groundwire replay`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from groundwire import Guard
from groundwire.model.explanation import Explanation

from ... import replay as replaying
from ...files.policy import load_guard
from ...replay.bad_records import UnnamedRecordsError
from ...replay.display import comparison, progress_bar, summary_parts
from ...replay.executors import available_cores, collect_rarely
from ...replay.fixtures import Fixtures
from ...replay.summary import Summary
from ...report import Report
from ...results import InputError, Result
from ...stores import ScoreWriter, Store, is_store_url, open_store
from ...terminal import console, print_error, printable
from ...terminal.printer import Printer
from .. import trace_options as options
from ..options import AllowUncheckedOption, HtmlOption, JsonOption, PolicyOption


def replay(
    paths: options.PathsArgument,
    policy: PolicyOption = None,
    as_json: JsonOption = False,
    allow_unchecked: AllowUncheckedOption = False,
    html: HtmlOption = None,
    services: options.ServiceOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    ids: options.IdOption = None,
    statuses: options.StatusOption = None,
    length_limit: options.LengthLimitOption = None,
    write_scores: Annotated[
        bool, typer.Option("--write-scores", help="Put each verdict on its trace, in the store that it came from.")
    ] = False,
    save_failures: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the failing conversations for `groundwire check`.")
    ] = None,
    price: Annotated[
        list[str] | None, typer.Option(metavar="MODEL=IN,OUT", help="US dollars a million tokens. * is a wildcard.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes. Default: one a core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    export: Annotated[
        str | None, typer.Option(metavar="URL", help="Send metrics and evaluation events to this OTLP/HTTP endpoint.")
    ] = None,
) -> None:
    """Grade every final answer in recorded traces."""
    collect_rarely()
    guard, progress = load_guard(policy), replaying.Progress()
    selection = options.read_selection(services, since, until, ids)
    options.protect_inputs(paths, save_failures, html)
    sources = [open_store(path) if is_store_url(path) else path for path in paths]
    scores = ScoreWriter([source for source in sources if isinstance(source, Store)]) if write_scores else None
    title = ", ".join(Path(path.partition("?")[0]).name for path in paths[:5])
    output = _Output(statuses, as_json=as_json, report=Report(html, title, guard) if html else None)
    items = replaying.replay(
        sources,
        guard,
        prices=options.read_prices(price),
        selection=selection,
        workers=workers or available_cores(),
        scheduler=scheduler,
        progress=progress,
        conversations=bool(save_failures or html),
        length_limit=length_limit,
    )
    fixtures = Fixtures(save_failures, guard) if save_failures else None
    with ExitStack() as stack:
        exporting = None
        if export:
            from ...export import ReplayExport  # the SDK is slow to import

            exporting = stack.enter_context(ReplayExport(export, guard))
        if (errors := console(stderr=True)).is_terminal:
            output.human = errors if output.human.is_terminal else output.human  # so that text goes above the bar
            stack.enter_context(progress_bar(progress, errors))
        for item in items:
            if isinstance(item, InputError):
                output.problem(item)
                continue
            output.result(item)
            if exporting:
                exporting.add(item)
            if fixtures and item.verdict.status == "fail":
                fixtures.add(item)
            if scores:
                scores.add(item)
    output.totals(guard)
    if scores:
        for problem in scores.finish():
            output.problem(problem)
        output.human.print(f"{scores.count:,} score{'s' * (scores.count != 1)} written")
    if exporting and exporting.problem:
        output.problem(exporting.problem)
    if fixtures:
        output.human.print(f"{fixtures.count:,} saved to {save_failures}" if fixtures.count else "no failures to save")
    if not output.statuses:
        print_error(f"nothing could be graded: {options.why_no_answers(progress, selection)}")
        raise typer.Exit(2)
    raise output.exit(allow_unchecked=allow_unchecked)


class _Output(Printer):
    """Counts every answer, whichever of them it prints."""

    def __init__(self, shown: list[options.Status] | None, *, as_json: bool, report: Report | None) -> None:
        super().__init__(as_json=as_json, report=report)
        self.summary, self._shown = Summary(), shown

    def result(self, result: Result, explanations: Sequence[Explanation] | None = None) -> None:
        self.summary.add(result)
        verdict = result.verdict
        # Unasked, the summary gives each reason once, and not for each unchecked answer.
        if verdict.status in self._shown if self._shown else self.as_json or verdict.findings:
            super().result(result, explanations)
            if not (self.as_json or verdict.findings or verdict.reasons):
                self.human.print(printable(f"pass: {result.location}"))
        else:
            self.count(result)
        if difference := comparison(result):
            self.human.print(difference)

    def problem(self, problem: object) -> None:
        super().problem(problem)
        self.problems += problem.count - 1 if isinstance(problem, UnnamedRecordsError) else 0

    def totals(self, guard: Guard) -> None:
        for part in summary_parts(self.summary) if self.statuses else ():
            self.human.print(part)
        super().totals(guard)

    def exit(self, *, allow_unchecked: bool) -> typer.Exit:
        code = super().exit(allow_unchecked=allow_unchecked).exit_code
        return typer.Exit(code or int(bool(self.summary.parities["disagree"])))
