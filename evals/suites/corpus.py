"""The corpus suite: labelled answers, scored by precision and recall for each rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from groundwire import Verdict
from groundwire.model.verdict import Status

from ..answers.grading import read_results
from ..answers.judgements import Judgement, Judgements
from ..results import InputError
from ..terminal.listing import first
from .support.answers import read_answers
from .support.case import Case
from .support.context import Context
from .support.expected_rules import Rules, expected_rules
from .support.suite import Metrics, Suite, Texts

_UNFLAGGED = "unflagged"
"""Stands for the rule of a fault that a reader found and no grader did."""
_MOST_PROBLEMS = 20


class Corpus(Suite):
    paths: Texts
    """Conversations, each with every rule that it breaks in `expect`. With `labels`, conversations or traces."""
    labels: Texts = ()
    """Labels files. The answers that they judge are then the cases."""
    rules: Rules = ("*.*",)
    """The rules that the labels cover. `*` is a wildcard."""

    def run(self, context: Context) -> Iterator[Case]:
        known = {f"{grader.name}.*" for grader in context.guard.graders}
        for case in self._judged_cases(context) if self.labels else self._expecting_cases(context):
            known.update(case.data["expect"], case.data["found"])
            yield case
        for pattern in self.rules:
            if not any(fnmatchcase(rule, pattern) for rule in known):  # a misspelt rule would pass every case
                raise InputError(f"rules has {pattern!r}, which is no case's rule, and not all of an enabled grader's")

    def metrics(self, cases: Sequence[Case]) -> Metrics:
        """Counted by answer. A rule that an unchecked answer breaks counts as missed."""
        expected = Counter(rule for case in cases for rule in case.data["expect"])
        found = Counter(rule for case in cases for rule in case.data["found"])
        right = Counter(rule for case in cases for rule in case.data["found"] if rule in case.data["expect"])
        metrics = {"precision": _share(right.total(), found.total()), "recall": _share(right.total(), expected.total())}
        for rule in sorted(expected | found):
            if rule != _UNFLAGGED:  # it is found only where it is expected, so its precision would say nothing
                metrics[f"precision.{rule}"] = _share(right[rule], found[rule])
            metrics[f"recall.{rule}"] = _share(right[rule], expected[rule])
        return metrics

    def _expecting_cases(self, context: Context) -> Iterator[Case]:
        for answer in read_answers(context, self.paths):
            expected = self._covered(expected_rules(answer))
            found = self._covered(finding.code for finding in answer.result.verdict.findings)
            faults = [f"missed {rule}" for rule in expected if rule not in found]
            faults += [f"false alarm {rule}" for rule in found if rule not in expected]
            status, detail = self._outcome(answer.result.verdict, faults)
            yield answer.case(status, detail, expect=expected, found=found)

    def _judged_cases(self, context: Context) -> Iterator[Case]:
        labels, problems = context.files(self.labels), []
        judgements = Judgements.from_files(labels)
        paths = [str(path) for path in context.files(self.paths) if path not in labels]
        for item in read_results(paths, context.guard, all_answers=judgements.needs_all_answers):
            if isinstance(item, InputError):
                problems.append(str(item))
            elif judgement := judgements.of(item):
                expected, found, faults = self._compare(judgement, item.verdict)
                status, detail = self._outcome(item.verdict, faults)
                cost, latency = item.details.get("cost"), item.details.get("latency")
                data = {"expect": expected, "found": found}
                yield Case(item.id, status, detail, item, cost=cost, latency=latency, data=data)
        for name, cause in judgements.unmatched():
            yield Case(name, "unchecked", f"its labels fit no answer: {cause}", data={"expect": [], "found": []})
        if problems:
            raise InputError("\n".join(first(problems, _MOST_PROBLEMS)))

    def _compare(self, judgement: Judgement, verdict: Verdict) -> tuple[list[str], list[str], list[str]]:
        """The rules expected, the rules found, and the faults. A finding that nobody judged counts neither way."""
        marks = [mark for mark in judgement.findings if self._covered([mark.rule])]
        expected = {mark.rule for mark in marks if mark.label == "right"}
        found = {mark.rule for mark in marks if mark.stands(verdict)}
        faults = [
            f"{'missed' if mark.label == 'right' else 'false alarm'} {mark.rule} at {mark.start}"
            for mark in marks
            if mark.stands(verdict) != (mark.label == "right")
        ]
        if judgement.missed:
            expected.add(_UNFLAGGED)
            if judgement.catches_the_miss(verdict):
                found.add(_UNFLAGGED)
            else:
                faults.append(f"missed: {judgement.note or 'a fault that a reader marked'}")
        return sorted(expected), sorted(found), faults

    def _outcome(self, verdict: Verdict, faults: Sequence[str]) -> tuple[Status, str]:
        if reasons := [reason for grader, reason in verdict.reasons.items() if self._concerns(grader)]:
            return "unchecked", "; ".join(dict.fromkeys(reasons))
        return "fail" if faults else "pass", ", ".join(faults)

    def _covered(self, rules: Iterable[str]) -> list[str]:
        return sorted({rule for rule in rules if any(fnmatchcase(rule, pattern) for pattern in self.rules)})

    def _concerns(self, grader: str) -> bool:
        return any(fnmatchcase(grader, pattern.partition(".")[0]) for pattern in self.rules)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
