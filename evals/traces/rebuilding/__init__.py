"""Rebuild conversations from steps, one for each answer that a user was given."""

from collections.abc import Collection, Iterable

from ..steps import Step
from .answers import Answer, answer_of, charge
from .calls import find_calls
from .finals import find_finals
from .guarded import Recorded, find_guarded
from .history import Historian
from .tree import Tree

__all__ = ["Answer", "Recorded", "rebuild"]


def rebuild(steps: Iterable[Step], answer_tools: Collection[str]) -> list[Answer]:
    """The answers in order of time. The steps may come from any number of traces, in any order."""
    tree = Tree(steps)
    calls = find_calls(tree, answer_tools)
    historian = Historian(tree, calls, answer_tools)
    answers = find_guarded(tree, calls, historian)
    answers += [answer_of(call, historian) for call in find_finals(tree, calls, historian)]
    answers.sort(key=lambda answer: (answer.step.end, answer.step.trace_id, answer.step.span_id))
    charge(answers, calls, historian)
    return answers
