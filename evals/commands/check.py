"""`groundwire check`."""

from pathlib import Path
from typing import Annotated

import typer

from ..conversations import read_conversations
from ..results import InputError, Result
from ..terminal import AllowUncheckedOption, JsonOption, PolicyOption, Printer, load_guard


def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="JSON or JSON Lines; - is standard input.")],
    policy: PolicyOption = None,
    as_json: JsonOption = False,
    allow_unchecked: AllowUncheckedOption = False,
) -> None:
    """Grade the last answer of each conversation."""
    guard, printer = load_guard(policy), Printer(as_json=as_json)
    for file in files:
        for entry in read_conversations(file):
            if isinstance(entry, InputError):
                printer.problem(entry)
            else:
                printer.result(Result(entry.id, guard.check(entry.conversation), entry.place, entry.conversation))
    printer.totals(guard)
    raise printer.exit(allow_unchecked=allow_unchecked)
