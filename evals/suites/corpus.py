"""The corpus suite: labelled answers, scored by precision and recall for each rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from ..results import InputError
from .answers import read_answers
from .case import Case
from .context import Context
from .labels import Rules, expected_rules
from .suite import Metrics, Suite, Texts


class Corpus(Suite):
    paths: Texts
    """Conversations, each with every rule that it breaks in `expect`."""
    rules: Rules = ("*.*",)
    """The rules that the labels cover. `*` is a wildcard."""

    def run(self, context: Context) -> Iterator[Case]:
        known = {f"{grader.name}.*" for grader in context.guard.graders}
        for answer in read_answers(context, self.paths):
            verdict = answer.result.verdict
            expected = self._covered(expected_rules(answer))
            found = self._covered(finding.code for finding in verdict.findings)
            known.update(expected, found)
            faults = [f"missed {rule}" for rule in expected if rule not in found]
            faults += [f"false alarm {rule}" for rule in found if rule not in expected]
            if reasons := [reason for grader, reason in verdict.reasons.items() if self._concerns(grader)]:
                yield answer.case("unchecked", "; ".join(dict.fromkeys(reasons)), expect=expected, found=found)
            else:
                yield answer.case("fail" if faults else "pass", ", ".join(faults), expect=expected, found=found)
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
            metrics[f"precision.{rule}"] = _share(right[rule], found[rule])
            metrics[f"recall.{rule}"] = _share(right[rule], expected[rule])
        return metrics

    def _covered(self, rules: Iterable[str]) -> list[str]:
        return sorted({rule for rule in rules if any(fnmatchcase(rule, pattern) for pattern in self.rules)})

    def _concerns(self, grader: str) -> bool:
        return any(fnmatchcase(grader, pattern.partition(".")[0]) for pattern in self.rules)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
