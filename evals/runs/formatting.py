"""Figures and labels as every output words them."""

import math
from collections import defaultdict
from collections.abc import Iterator

from ..rates import wilson
from .records import SuiteRecord


def percent(share: float) -> str:
    """Never 100% or 0% unless it is so."""
    shown = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    return f"{shown:.1%}".replace(".0%", "%")


def dollars(amount: float) -> str:
    return f"${number(amount)}"


def seconds(duration: float) -> str:
    return f"{number(duration)} s"


def number(value: float | None) -> str:
    """At least three significant digits, and no exponent."""
    if value is None:
        return "n/a"
    places = max(2, 2 - math.floor(math.log10(abs(value)))) if value else 2
    return f"{value:,.{places}f}".rstrip("0").rstrip(".")


def interval(suite: SuiteRecord) -> str:
    return "–".join(map(percent, wilson(suite.passed, suite.total)))


def traits(suite: SuiteRecord) -> list[str]:
    return [suite.kind, *["safety"] * suite.safety, *["advisory"] * suite.advisory]


def label(suite: SuiteRecord) -> str:
    """What the suite's name does not already say."""
    return ", ".join(trait for trait in traits(suite) if trait != suite.name)


def grouped(metrics: dict[str, float | None]) -> dict[str, dict[str, str]]:
    """`recall.search` is the member `search` of the group `recall`. Plain names make up the group `metrics`."""
    groups = defaultdict[str, dict[str, str]](dict)
    for name, value in metrics.items():
        group, dot, member = name.partition(".")
        groups[group if dot else "metrics"][member or name] = number(value)
    return groups


def metric_tables(metrics: dict[str, float | None]) -> list[list[list[str]]]:
    """Each has a header row. Groups with the same members share one, so that arms or rules can be compared."""
    groups, tables = grouped(metrics), []
    for members in dict.fromkeys(map(tuple, groups.values())):
        columns = [name for name, group in groups.items() if tuple(group) == members]
        tables.append([["", *columns], *([member, *(groups[name][member] for name in columns)] for member in members)])
    return tables


def describe_changes(suite: SuiteRecord) -> Iterator[str]:
    titles = {case.name: case.title for case in suite.cases}
    for change in suite.changes:
        states = " → ".join(filter(None, (change.before, change.after)))
        yield f"{change.kind} {titles.get(change.name, change.name)}: {states}"
