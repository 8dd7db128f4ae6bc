"""`groundwire replay`."""

from typing import Annotated

import typer

from ..replay import replay as run
from ..results import InputError
from ..terminal import AllowUncheckedOption, JsonOption, PolicyOption, Printer, load_guard


def replay(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...")],
    policy: PolicyOption = None,
    as_json: JsonOption = False,
    allow_unchecked: AllowUncheckedOption = False,
) -> None:
    """Grade every final answer in recorded traces."""
    guard, printer = load_guard(policy), Printer(as_json=as_json)
    for item in run(paths, guard):
        if isinstance(item, InputError):
            printer.problem(item)
        else:
            printer.result(item)
    printer.totals(guard)
    raise printer.exit(allow_unchecked=allow_unchecked)
