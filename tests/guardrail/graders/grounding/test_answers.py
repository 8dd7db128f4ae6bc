"""Model-labelled answers, in `answers/*.toml`. A figure at fault is marked with its rule, as in «i:12%».

An answer that starts with ✗ is one that the grader is known to get wrong.
"""

import re
import tomllib
from itertools import zip_longest
from pathlib import Path

import pytest

from groundwire import Guard

MARK = re.compile("«([a-z]):(.*?)»")
RULES = {
    "i": {"invented"},
    "d": {"derived"},
    "m": {"mismatched"},
    "a": {"misattributed"},
    "x": {"invented", "derived", "mismatched", "misattributed"},
}
GUARD = Guard()


def history(case):
    messages = [{"role": role, "content": case[role]} for role in ("system", "user") if role in case]
    results = case.get("tool", [])
    for result, arguments in zip_longest([results] if isinstance(results, str) else results, case.get("arguments", [])):
        function = {"name": case.get("name", "lookup"), "arguments": arguments or "{}"}
        messages.append({"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]})
        messages.append({"role": "tool", "tool_call_id": "1", "content": result})
    return messages


def answers():
    for path in sorted(Path(__file__).with_name("answers").glob("*.toml")):
        for number, case in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["case"], 1):
            for position, marked in enumerate(case["answers"], 1):
                marks = [pytest.mark.xfail(strict=True)] if marked.startswith("✗ ") else []
                name = f"{path.stem}-{number}.{position}"
                yield pytest.param(history(case), marked.removeprefix("✗ "), id=name, marks=marks)


def faults(marked):
    """The span of each marked figure in the plain answer, with the rules that may name it."""
    for mark in MARK.finditer(marked):
        start = len(MARK.sub(r"\2", marked[: mark.start()]))
        yield range(start, start + len(mark[2])), RULES[mark[1]]


@pytest.mark.parametrize(("messages", "marked"), list(answers()))
def test_exactly_the_marked_figures_are_flagged(messages, marked):
    verdict = GUARD.check([*messages, {"role": "assistant", "content": MARK.sub(r"\2", marked)}])
    found = [finding for finding in verdict.findings if finding.grader == "grounding"]
    expected = list(faults(marked))

    def agrees(finding, span, rules):
        return finding.start < span.stop and span.start < finding.end and finding.rule in rules

    unexpected = [(f.rule, f.text, f.note) for f in found if not any(agrees(f, *fault) for fault in expected)]
    missed = [
        verdict.answer[span.start : span.stop]
        for span, rules in expected
        if not any(agrees(f, span, rules) for f in found)
    ]
    assert (verdict.reasons, unexpected, missed) == ({}, [], [])
