"""The words "earlier than" and "later than", held to the two times or dates that they stand between."""

from collections.abc import Iterator

from .scene import Contradiction, Scene

_REACH = 7
_HALF_A_CYCLE = 6
"""23:50 may be earlier than 00:10, and December than January."""


def contradictions(scene: Scene) -> Iterator[Contradiction]:
    passage = scene.passage
    cued = scene.cued("earlier", "later")
    for at in cued:
        if passage.plains[at] in ("earlier", "later") and scene.is_asserted(at):
            yield from _of_a_gap(scene, at)
    for at in [at for at in cued if "than" in passage.cues(at + 1, at + 2) and scene.is_asserted(at)]:
        own = [each for each in scene.known.claims if each.sentence == passage.sentence_of[at] and each.is_name]
        before = [moment for each in own if each.last <= at for moment in each.figure.moments]
        after = [moment for each in own if 0 < each.first - at <= _REACH for moment in each.figure.moments]
        if len(before) != 1 or len(after) != 1:
            continue
        parts = list(zip(before[0][:5], after[0][:5], strict=True))
        gap = next((one - other for one, other in parts if one is not None and other is not None and one != other), 0)
        if not gap or any((one is None) != (other is None) for one, other in parts):
            continue
        if (gap > 0) != ("later" in scene.words[at].cues) and (before[0].year or abs(gap) < _HALF_A_CYCLE):
            yield Contradiction(at, at + 1, "The answer's own two times are in the other order.")


def _of_a_gap(scene: Scene, at: int) -> Iterator[Contradiction]:
    """As in "now leaves 25 minutes earlier, at 14:15", where the other time is only in the source."""
    gaps = (each.operand.formula for each in scene.amounts(scene.passage.sentence_of[at]) if each.claim.last == at)
    for formula in (each for each in gaps if each and each.operation == "elapsed"):
        late, early = (
            bool(each.claim and each.claim.first - at in range(_REACH) and "than" not in each.claim.after)
            for each in formula.operands
        )
        if (
            late != early
            and late != ("later" in scene.words[at].cues)
            and "than" not in scene.passage.cues(at, at + _REACH)
        ):
            yield Contradiction(at, at + 1, "The source has the two times in the other order.")
