"""Check that a figure's sign, and the direction that its sentence gives it, agree with its source."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from ...evidence.cells import Cell
from ...evidence.nodes import Entry
from ...evidence.words import listed, phrase, split_key, stem
from .answer import Answer, Claim

_REACH = 7
_LEVEL_REACH = 3
"""How near "to" or "from" must be to make a percentage a level. For other figures, any distance will do."""
_MAX_TREND_CHARS = 20
_MAX_SIBLINGS = 50
_STOPS = frozenset(",;|،؛")
_NEGATIVE = "The source's value is negative."


def fault(answer: Answer, claim: Claim, cell: Cell) -> str:
    """How the cell contradicts the claim's sign or direction, or nothing."""
    figure = claim.figure
    written = _written_sign(answer, claim) if figure.sign or figure.value < 0 else 0
    if (
        not cell.value
        or not figure.value
        or (cell.figure and cell.figure.sign == "()" and (written or not cell.in_prose))
    ):
        return ""  # brackets are an accountant's minus, which writers drop as often as they keep it
    if cell.value < 0:
        return _NEGATIVE if written > 0 else "" if written else _unsigned_fault(answer, claim, cell)
    if written:
        return "The source's value is positive." if written < 0 and not _may_be_a_fall(cell) else ""
    if not cell.figure and figure.kind != "percent" and cell.name.words.isdisjoint(listed("changes")):
        return ""
    said = direction_of(answer, claim, cell.name.words)
    if said and said == -_held_direction(answer, claim, cell):
        return f"The answer describes a {'rise' if said > 0 else 'fall'}, but the source has the opposite."
    return ""


def direction_of(answer: Answer, claim: Claim, subject: frozenset[str] = frozenset()) -> int:
    """1 if the answer calls a figure a rise, -1 if a fall, else 0. Words before its subject are not read."""
    before, after = answer.before(claim, _REACH), answer.after(claim, _REACH)
    return _direction(before, after, claim.figure.kind == "percent", subject)


def plain_direction(words: Sequence[str]) -> int:
    """The direction that some words state, if they state only one."""
    return bool(listed("rises").intersection(words)) - bool(listed("falls").intersection(words))


def _written_sign(answer: Answer, claim: Claim) -> int:
    sign = claim.figure.sign
    if sign == "()":  # a minus only where it stands alone, in a cell or after a label
        return -1 if answer.before(claim, 1) in (["|"], [":"]) else 0
    return -1 if claim.figure.value < 0 else 1 if sign == "+" else 0


def _unsigned_fault(answer: Answer, claim: Claim, cell: Cell) -> str:
    """A minus sign may be left out if some word stands in for it."""
    if direction_of(answer, claim, cell.name.words) > 0:
        return "The answer describes a rise, but the source's value is negative."
    sentence, header = claim.sentence, claim.header
    words = answer.words[sentence.first : sentence.last] + answer.words[header.start : header.stop]
    is_said = claim.figure.sign == "()" or not listed("falls", "outflows").isdisjoint(words)
    is_money = claim.figure.kind == "money" or (claim.figure.kind == "quantity" and bool(cell.measure.currencies))
    is_movement = is_money and not cell.name.core.isdisjoint(listed("movements"))
    is_owed = is_money and _is_debt(cell)
    return "" if is_said or is_movement or is_owed or _may_be_a_fall(cell) or _is_spending(claim, cell) else _NEGATIVE


def _is_debt(cell: Cell) -> bool:
    """Whether its record is a loan or a credit card, whose negative balance is said without a sign."""
    labels = (value for _, value in islice(cell.node.entries(), _MAX_SIBLINGS) if type(value) is str)
    names = (*cell.node.way(cell.key), *(label for label in labels if len(label) <= 2 * _MAX_TREND_CHARS))
    return any(not listed("debts").isdisjoint(map(stem, split_key(str(name)))) for name in names)


def _is_spending(claim: Claim, cell: Cell) -> bool:
    """Whether a price is one of several that are all negative, as a statement lists what was spent."""
    holder = cell.node.parent if isinstance(cell.node, Entry) else cell.node
    if claim.figure.kind != "money" or not holder or not cell.name.words.isdisjoint(listed("changes")):
        return False
    numbers = [value for _, value in islice(holder.entries(), _MAX_SIBLINGS) if type(value) in (int, float, Decimal)]
    return len(numbers) > 2 and max(numbers) < 0


def _held_direction(answer: Answer, claim: Claim, cell: Cell) -> int:
    """Which way a source's positive value says that something moved."""
    if cell.figure and cell.figure.sign == "+":
        return 1
    if cell.in_prose or cell.is_embedded:
        before, after = cell.context()
        return _direction(before[-_REACH:], after[:_REACH], claim.figure.kind == "percent", frozenset())
    if trend := _trend(cell):
        return trend
    is_called_a_change = claim.figure.kind == "percent" and plain_direction(answer.before(claim, 2))
    is_change = is_called_a_change or not cell.name.words.isdisjoint(listed("changes"))
    return 1 if is_change and not _may_be_a_fall(cell) else 0


def _trend(cell: Cell) -> int:
    """The direction that a record gives apart from the size, as in `"trend": "down"`."""
    for key, value in cell.node.entries() if isinstance(cell.node.data, dict) else ():
        if type(value) is str and len(value) <= _MAX_TREND_CHARS and listed("trends").intersection(phrase(str(key))):
            return plain_direction(phrase(value))
    return 0


def _may_be_a_fall(cell: Cell) -> bool:
    before, after = cell.context()
    words = {*before[-_REACH:], *after[:_REACH], *cell.name.words}
    return not words.isdisjoint(listed("falls", "outflows")) or _trend(cell) < 0


def _direction(before: Sequence[str], after: Sequence[str], is_rate: bool, subject: frozenset[str]) -> int:
    """The direction of the nearest word that has one, or 0 if the figure is a level: "fell to 5"."""
    rises, falls, outflows, levels, separators = map(listed, ("rises", "falls", "outflows", "levels", "separators"))
    backwards = before[::-1]
    for nearest in (after[:1], backwards, after):
        for distance, word in enumerate(nearest):
            if word in rises or word in falls:
                return 1 if word in rises else -1
            if word in levels and nearest is backwards and (distance < _LEVEL_REACH or not is_rate):
                return 0
            if word in outflows and nearest is backwards:
                return 0
            if word in _STOPS or word in separators or word in subject or word[:1].isdigit():
                break
    return 0
