"""Choose changes one at a time: the most exact kind first, and within a kind the one that removes most."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from groundwire import Guard, Policy

from .changes import Change, Kind
from .remedies import REMEDIES
from .samples import Block, Sample
from .trials import Bench, Effect, Fault, Trial

_FEWEST_UNLABELLED: dict[Kind, int] = {"arithmetic": 1, "units": 2, "phrase": 3}
"""Without labels, the conversations that must call for a change. Any other kind could hide a real fault unseen."""
_FEWEST_FOR_A_LEVEL = 3
_MOST_TRIED = 200
"""Of each kind."""


@dataclass(frozen=True, slots=True)
class Limits:
    faults: int = 0
    """The labelled faults that the changes may let through, in all."""
    cost: float = 2.0
    """The points of mutants caught that they may lose, in all."""
    mutated: int = 200
    """How many answers are mutated."""


@dataclass(frozen=True, slots=True)
class Proposal:
    change: Change
    removes: Sequence[Block]
    origins: frozenset[str]
    """The conversations that it is derived from: the first half of those in which it removes a block."""
    effect: Effect | None = None
    """On top of the proposals before it. None if it was refused before it was measured."""
    refusal: str = ""


@dataclass(frozen=True, slots=True)
class Tuning:
    samples: Sequence[Sample]
    has_labels: bool
    policy: Policy
    """With every proposal applied."""
    proposals: Sequence[Proposal] = ()
    refused: Sequence[Proposal] = ()
    total: Effect | None = None
    blocks: Sequence[Block] = ()
    remaining: frozenset[Block] = field(default_factory=frozenset)
    still_blocked: int = 0
    uncaught: Sequence[Fault] = ()
    """The labelled faults that `policy` does not catch."""


def tune(samples: Sequence[Sample], guard: Guard, limits: Limits | None = None) -> Tuning:
    """The samples' verdicts must be this guard's."""
    return _Search(samples, guard, limits or Limits()).run()


class _Search:
    def __init__(self, samples: Sequence[Sample], guard: Guard, limits: Limits) -> None:
        self._samples, self._limits = samples, limits
        self._bench, self._start = Bench(samples, guard, limits.mutated), Trial(guard)
        self._has_labels = any(sample.judgement for sample in samples)
        self._blocks = [Block(sample, finding) for sample in samples for finding in sample.verdict.errors]
        self._suspects = [block for block in self._blocks if block.label == "wrong" or not self._has_labels]
        self._trial = self._start
        self._accepted: list[Proposal] = []
        self._refused: list[Proposal] = []

    def run(self) -> Tuning:
        for kind in REMEDIES if self._has_labels else _FEWEST_UNLABELLED:
            for change, blocks in self._candidates(kind):
                self._consider(change, blocks)
        self._drop_needless_changes()
        trial, remaining = self._trial, frozenset(_standing(self._blocks, self._trial))
        return Tuning(
            samples=self._samples,
            has_labels=self._has_labels,
            policy=trial.policy,
            proposals=self._accepted,
            refused=[each for each in self._refused if not remaining.isdisjoint(each.removes)],
            total=self._bench.compare(self._start, trial, self._origins()) if self._accepted else None,
            blocks=self._blocks,
            remaining=remaining,
            still_blocked=sum(trial.verdict(sample).status == "fail" for sample in self._samples),
            uncaught=self._bench.uncaught(trial),
        )

    def _candidates(self, kind: Kind) -> list[tuple[Change, list[Block]]]:
        """Each with the blocks that call for it. Whether a phrase is a stock one shows in the unjudged blocks too."""
        suspects, callers = set(self._suspects), defaultdict[Change, list[Block]](list)
        for block in _standing(self._blocks if kind == "phrase" else self._suspects, self._trial):
            for change in dict.fromkeys(REMEDIES[kind](block, self._trial.policy)):
                callers[change].append(block)

        def promise(item: tuple[Change, list[Block]]) -> tuple[int, int]:
            return len(_groups(suspects.intersection(item[1]))), len(_groups(item[1]))

        fewest = 1 if self._has_labels else _FEWEST_UNLABELLED[kind]
        ranked = sorted((item for item in callers.items() if promise(item)[0] >= fewest), key=promise, reverse=True)
        return ranked[:_MOST_TRIED]

    def _consider(self, change: Change, callers: list[Block]) -> None:
        settled = {block for each in self._refused if each.change.kind == change.kind for block in each.removes}
        suspects = set(self._suspects) - settled
        if not (wanted := [block for block in _standing(callers, self._trial) if block in suspects]):
            return
        try:
            trial = self._trial.after(change)
        except ValueError:  # a guess that is no valid setting, such as a verb for a read-only tool
            return
        if len(_standing(wanted, trial)) == len(wanted):
            return
        removes = self._removed(trial)
        if change.kind == "phrase" and len(_groups(callers)) < 2:
            refusal = "only one conversation has these words"
        elif change.kind == "level" and (len(removes) < _FEWEST_FOR_A_LEVEL or len(_groups(removes)) < 2):
            refusal = (
                f"a whole rule is relaxed only for {_FEWEST_FOR_A_LEVEL} false alarms, in two conversations or more"
            )
        else:
            if (proposal := self._try(change, trial, removes)).refusal:
                self._refused.append(proposal)
                self._narrow(change)
            return
        self._refused.append(Proposal(change, removes, frozenset(), None, refusal))

    def _narrow(self, change: Change) -> None:
        """Find the most that a narrower form removes within the limits, and accept the narrowest that does so.

        A form that is picked for just fitting these mutants would pass the limit on others as often as not, so its
        cost must fit with a standard error to spare.
        """
        trial_of = cache(self._trial.after)

        def fits(form: Change) -> bool:
            removes = self._removed(trial := trial_of(form))
            return not removes or not self._measure(form, trial, removes, with_margin=True).refusal

        forms = change.narrower[bisect_left(change.narrower, True, key=fits) :]
        if forms and (removes := self._removed(trial_of(forms[0]))):
            enough = bisect_left(forms, True, key=lambda form: bool(_standing(removes, trial_of(form))))
            self._try(forms[enough - 1], trial_of(forms[enough - 1]), removes)

    def _try(self, change: Change, trial: Trial, removes: list[Block]) -> Proposal:
        """Measure it, and accept it if it keeps within the limits."""
        proposal = self._measure(change, trial, removes)
        if not proposal.refusal:
            self._accepted.append(proposal)
            self._trial = trial
        return proposal

    def _measure(self, change: Change, trial: Trial, removes: list[Block], *, with_margin: bool = False) -> Proposal:
        groups = sorted(_groups(removes))
        origins = frozenset(groups[: (len(groups) + 1) // 2])
        effect = self._bench.compare(self._trial, trial, origins)
        total = self._bench.compare(self._start, trial, origins | self._origins())
        cost = max((each.cost or 0) + with_margin * each.cost_error for each in (effect, total))
        return Proposal(change, removes, origins, effect, self._refusal(effect, total, cost, len(removes)))

    def _refusal(self, effect: Effect, total: Effect, cost: float, removed: int) -> str:
        if (lost := len(total.faults_lost)) > self._limits.faults:
            return f"it lets labelled faults through; --max-faults {lost} accepts that"
        if cost > self._limits.cost:
            return f"it brings the cost to {cost:.1f} points of mutants caught; --max-cost {int(cost) + 1} accepts that"
        if effect.newly_blocked > max(effect.released.part, removed - 1):
            return "it blocks more answers than it releases"
        return ""

    def _drop_needless_changes(self) -> None:
        """A rule that has become a warning may leave nothing for an earlier change to do."""
        relaxed = {each.change.rule for each in self._accepted if each.change.kind == "level"}
        needed = [
            each.change
            for each in self._accepted
            if each.change.kind == "level" or any(block.finding.code not in relaxed for block in each.removes)
        ]
        if len(needed) == len(self._accepted):
            return
        before = self._accepted, self._trial
        self._accepted, self._trial = [], self._start
        for change in needed:
            self._try(change, trial := self._trial.after(change), self._removed(trial))
        if len(self._accepted) < len(needed):  # the dropped changes were what kept the cost within its limit
            self._accepted, self._trial = before

    def _removed(self, trial: Trial) -> list[Block]:
        return [
            block for block in _standing(self._suspects, self._trial) if not block.stands(trial.verdict(block.sample))
        ]

    def _origins(self) -> frozenset[str]:
        return frozenset().union(*(proposal.origins for proposal in self._accepted))


def _standing(blocks: Iterable[Block], trial: Trial) -> list[Block]:
    return [block for block in blocks if block.stands(trial.verdict(block.sample))]


def _groups(blocks: Iterable[Block]) -> set[str]:
    return {block.sample.group for block in blocks}
