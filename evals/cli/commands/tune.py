"""`groundwire tune`."""

from pathlib import Path
from typing import Annotated

import typer

from groundwire.policy import find_policy

from ... import tuning
from ...answers.grading import read_results
from ...answers.judgements import Judgements
from ...files.policy import load_guard
from ...replay.executors import available_cores
from ...results import InputError
from ...terminal import console, print_error, print_json, printable
from ...terminal.listing import first
from ...tuning import display
from ...tuning.policy_file import PolicyFile
from .. import trace_options as options
from ..options import JsonOption, PolicyOption

_DEFAULTS = tuning.Limits()
_MOST_STRANGERS = 3


def tune(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Traces, or files of conversations.")],
    labels: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Labels, from a report or by hand. May be repeated.")
    ] = None,
    policy: PolicyOption = None,
    write: Annotated[bool, typer.Option("--write", help="Put the proposals into the policy file.")] = False,
    max_faults: Annotated[
        int, typer.Option(min=0, metavar="N", help="Labelled faults that the proposals may let through.")
    ] = _DEFAULTS.faults,
    max_cost: Annotated[
        float, typer.Option(min=0, max=100, metavar="POINTS", help="Points of mutants caught that they may lose.")
    ] = _DEFAULTS.cost,
    mutate: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many answers to corrupt, to measure that cost.")
    ] = _DEFAULTS.mutated,
    as_json: JsonOption = False,
    services: options.ServiceOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
) -> None:
    """Group the blocked answers by cause, and propose a policy without the false blocks."""
    guard, human = load_guard(policy), console(stderr=as_json)
    file = PolicyFile.read(policy or find_policy(Path.cwd()) or Path("groundwire.toml"))
    judgements, selection = Judgements.from_files(labels or ()), options.read_selection(services, since, until, None)
    results, problems = [], 0
    for item in read_results(
        paths, guard, all_answers=judgements.needs_all_answers, selection=selection, workers=available_cores()
    ):
        if isinstance(item, InputError):
            problems += 1
            print_error(item)
        else:
            results.append(item)
    if not (samples := tuning.read_samples(results, judgements)):
        raise InputError("nothing to tune on: no answer was found; `groundwire show` prints what is read from traces")
    strangers = first([f"  {name}: {cause}" for name, cause in judgements.unmatched()], _MOST_STRANGERS)
    if labels and not any(sample.judgement for sample in samples):
        heading = "no label fits any of these answers" if strangers else "there are no labels in it"
        raise InputError("\n".join([f"{labels[0]}: {heading}", *strangers]))
    if strangers:
        for warning in ("warning: these labels fit no answer, so their faults are not counted", *strangers):
            console(stderr=True).print(printable(warning))

    found = tuning.tune(samples, guard, tuning.Limits(max_faults, max_cost, mutate))
    text = file.changed((each.change for each in found.proposals), found.policy) if found.proposals else file.text
    diff, is_written = file.diff(text), write and text != file.text and not problems
    for line in display.as_text(found, diff):
        human.print(line)
    if is_written:
        file.write(text)
    if as_json:
        print_json(display.as_json(found, diff, written=is_written))
    if problems:
        raise InputError(f"part of the input could not be read{', so the policy was not written' * write}")
    if diff:
        human.print(printable(f"Wrote {file.path}." if is_written else "Nothing was written; --write applies this."))
