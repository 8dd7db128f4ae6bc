"""Check that a figure's sign, and the direction that its sentence gives it, agree with its source."""

from collections.abc import Sequence
from itertools import chain

from ...evidence.cells import Cell
from ...evidence.words import listed, stem
from .answer import Answer, Claim

_REACH_BEFORE, _REACH_AFTER = 6, 3
_LEVEL_REACH = 3
_MAX_TREND = 12
_STOPS = frozenset(",;|،؛")


def fault(answer: Answer, claim: Claim, cell: Cell) -> str:
    """How the cell contradicts the claim's sign or direction, or nothing."""
    figure, held = claim.figure, cell.figure
    if not cell.value:
        return ""
    if held and held.sign == "()" and not cell.in_prose:
        return ""  # an accountant's minus, which writers drop as often as they keep it
    written = _written_sign(answer, claim)
    is_negative = cell.value < 0
    if written:
        if written == (-1 if is_negative else 1) or (held and held.sign == "()"):
            return ""
        if is_negative:
            return "The source's value is negative."
        return "" if _may_be_a_fall(cell) else "The source's value is positive."
    if not is_negative and not held and cell.name.words.isdisjoint(listed("changes")):
        return ""
    said = direction_of(answer, claim)
    if is_negative:
        if said > 0:
            return "The answer describes a rise, but the source's value is negative."
        is_excused = said < 0 or figure.sign == "()" or _speaks_of_outflow(answer, claim) or _may_be_a_fall(cell)
        is_excused = is_excused or not cell.name.core.isdisjoint(listed("movements"))
        return "" if is_excused else "The source's value is negative."
    if said and said == -_held_direction(cell):
        return f"The answer describes a {'rise' if said > 0 else 'fall'}, but the source has the opposite."
    return ""


def direction_of(answer: Answer, claim: Claim) -> int:
    """1 if the answer calls a figure a rise, -1 if a fall, else 0."""
    return _direction(
        answer.before(claim, _REACH_BEFORE), answer.after(claim, _REACH_AFTER), claim.figure.kind == "percent"
    )


def plain_direction(words: Sequence[str]) -> int:
    """The direction that some words state, if they state only one."""
    return bool(listed("rises").intersection(words)) - bool(listed("falls").intersection(words))


def _written_sign(answer: Answer, claim: Claim) -> int:
    sign = claim.figure.sign
    if sign == "()":  # a minus only where it stands alone, in a cell or after a label
        return -1 if answer.before(claim, 1) in (["|"], [":"]) else 0
    return -1 if claim.figure.value < 0 else 1 if sign == "+" else 0


def _held_direction(cell: Cell) -> int:
    """Which way a source's positive value says that something moved."""
    if cell.figure and cell.figure.sign == "+":
        return 1
    if cell.in_prose:
        before, after = cell.context()
        return _direction(
            before[-_REACH_BEFORE:], after[:_REACH_AFTER], bool(cell.figure and cell.figure.kind == "percent")
        )
    words = cell.name.words
    if not words.isdisjoint(listed("changes")) and words.isdisjoint(listed("falls", "differences") - listed("changes")):
        return 0 if _has_own_direction(cell) else 1
    return 0


def _has_own_direction(cell: Cell) -> bool:
    """Whether the record gives the direction apart from the size, as in `"trend": "down"`."""
    siblings = (value for _, value in cell.node.entries() if isinstance(value, str) and len(value) <= _MAX_TREND)
    return not listed("falls").isdisjoint(chain(map(stem, siblings), *cell.context()))


def _may_be_a_fall(cell: Cell) -> bool:
    before, after = cell.context()
    words = {*before[-_REACH_BEFORE:], *after[:_REACH_AFTER], *cell.name.words}
    return not words.isdisjoint(listed("falls", "outflows")) or (cell.value > 0 and _has_own_direction(cell))


def _speaks_of_outflow(answer: Answer, claim: Claim) -> bool:
    sentence, header = claim.sentence, claim.header
    words = answer.words[sentence.first : sentence.last] + answer.words[header.start : header.stop]
    return not listed("falls", "outflows").isdisjoint(words)


def _direction(before: Sequence[str], after: Sequence[str], is_rate: bool) -> int:
    """1 if the nearest words call a figure a rise, -1 if a fall, and 0 if neither or if it is a level."""
    for nearest in (after[:1], before[::-1], after):
        for at, word in enumerate(nearest):
            if word in listed("rises"):
                return 1
            if word in listed("falls"):
                return -1
            if word in listed("levels") and nearest is not after and (at < _LEVEL_REACH or not is_rate):
                return 0
            if word in _STOPS or word in listed("separators") or word[0].isdigit():
                break
    return 0
