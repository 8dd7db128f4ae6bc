"""The one table that turns scores into a rule."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ....evidence.facts import Fact
from ..claims import Claim
from ..scores import Contest, Worked
from ..supports import Conflict

Rule = Literal["invented", "derived", "mismatched", "misattributed", "contradicted"]


class Decision(NamedTuple):
    claim: Claim
    rule: Rule | None
    """None when the claim stands."""
    contest: Contest | None = None
    """The support that decided, with its rival."""
    worked: Worked | None = None
    conflict: Conflict | None = None
    target: Fact | None = None
    """For a figure with no support, the fact that its words name."""
    tried: Sequence[Contest] = ()


class _Row(NamedTuple):
    applies: object
    rule: Rule | None
    contest: Contest | None = None
    conflict: Conflict | None = None


def decide(
    claim: Claim, tried: Sequence[Contest], worked: Worked | None = None, target: Fact | None = None
) -> Decision:
    """The first row that applies decides."""
    standing = next((contest for contest in tried if contest.margin <= 0), None)
    beaten = (each for each in tried if each.margin > 0 and not each.support.conflict)
    misplaced = min(beaten, key=lambda each: each.margin, default=None)
    is_a_wrong_count = claim.mood == "tentative" and misplaced  # any small number has some formula
    is_circular = worked and misplaced and _rests_on_its_rival(worked, misplaced)
    formula = worked if worked and worked.is_accepted and not (is_a_wrong_count or is_circular) else None
    conflict = standing.support.conflict if standing else None
    about = conflict and conflict.about
    nearest = standing or next(iter(tried), None)
    rows = (
        _Row(standing and not conflict, None, standing),
        _Row(not claim.is_stated, None),
        _Row(claim.mood == "tentative" and formula, None),
        _Row(misplaced and misplaced.is_outranked, "misattributed", misplaced),
        _Row(
            about == "direction" and not (formula and formula.way == claim.direction), "mismatched", standing, conflict
        ),
        _Row(formula and not formula.conflict, "derived"),
        _Row(about == "echo", "invented", standing, conflict),
        _Row(conflict and about != "kind", "mismatched", standing, conflict),
        _Row(formula, "mismatched", None, formula.conflict if formula else None),
        _Row(misplaced, "misattributed", misplaced),
        _Row(claim.mood == "tentative" and not target, None),
        _Row(True, "invented", nearest, nearest.support.conflict if nearest else None),
    )
    row = next(row for row in rows if row.applies)
    return Decision(claim, row.rule, row.contest, worked, row.conflict, target, tried)


def _rests_on_its_rival(worked: Worked, contest: Contest) -> bool:
    """What is "left" is not the limit less `left`, although that gives the amount used."""
    is_named = bool(contest.score and contest.score.features.get("rival_alone_in_phrase"))
    is_beside = contest.rival is not None and contest.rival.record == contest.support.fact.record
    return (
        is_named and is_beside and any(contest.rival is each.fact for each in worked.formula.operands if not each.claim)
    )


def blame_once(decisions: list[Decision]) -> list[Decision]:
    """One fault makes its neighbours look misplaced. A figure with no source takes the blame, else the amount."""
    misplaced = {each.claim: each.contest for each in decisions if each.rule == "misattributed" and each.contest}
    if not misplaced:
        return decisions
    amounts = {contest.support.fact.record for claim, contest in misplaced.items() if not claim.is_name}
    excused = {
        claim for claim, each in misplaced.items() if claim.is_name and each.rival and each.rival.record in amounts
    }
    unsourced = {(each.claim.sentence, each.claim.figure.kind) for each in decisions if each.rule == "invented"}
    doubtful = (claim for claim, each in misplaced.items() if not each.is_addressed)
    excused |= {claim for claim in doubtful if (claim.sentence, claim.figure.kind) in unsourced}
    return [each._replace(rule=None) if each.claim in excused else each for each in decisions]
