"""Totals and averages of figures that the answer itself lists together."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import attrgetter

from ...claims import Claim
from ...weights import OPERAND, OPERATION
from .formula import ANY, COUNT, MONEY, PERCENT, Formula, Goal, Operand, are_alike
from .operands import Known

_LONGEST, _REACH, _MOST_SKIPPED = 12, 16, 3
_MAX_COLUMNS = 6
_VALUE = attrgetter("value")
_SMALL = 20
"""A whole number up to this, without a currency, is more likely a count than an amount in a list of prices."""


def runs(goal: Goal, claim: Claim, known: Known) -> Iterator[Formula]:
    at = known.position[claim]
    before, after = known.claims[max(0, at - 3 * _REACH) : at], known.claims[at + 1 : at + 3 * _REACH]
    columns = {id(column): column for other in (claim, *before, *after) if (column := known.peers.get(other))}
    for column in columns.values():
        listed = _operands(goal, known, [other for other in column if other is not claim])
        distance = min(abs(known.position[other] - at) for other in (column[0], column[-1]))
        doubt = 0 if column is known.peers.get(claim) else 0.5 + distance / 10
        yield from _totals(goal, listed, doubt)
        for start in range(min(len(listed), _REACH)):
            for end in range(start + 2, min(len(listed) + (start > 0), _REACH)):
                yield from _totals(goal, listed[start:end], doubt + 1.5 + (start > 0 and end < len(listed)), False)
    for one, other in combinations(list(columns.values())[:_MAX_COLUMNS], 2):
        yield from _difference_of_totals(goal, known, one, other)
    for side in (before, after):  # each item may work out its own amount: "40 × $18.50 = $740"
        items = {
            known.passage.sentences[each.claim.sentence].block: each
            for each in _operands(goal, known, side)
            if each.claim
        }
        results = [each for block, each in items.items() if known.passage.blocks[block].kind == "item"]
        for size in range(2, min(len(results), _LONGEST) + 1):
            yield from _totals(goal, results[-size:] if side is before else results[:size], 1.0)
    for side, way in ((before[::-1], -1), (after, 1)):
        listed = _operands(goal, known, side)[:_REACH]
        copied = [each for each in listed if not each.formula]
        choices = [listed, copied, [each for each in listed if each.formula]] if len(copied) < len(listed) else [listed]
        for chosen in choices:
            for start in range(min(_MOST_SKIPPED + 1, len(chosen))):
                for end in range(start + 3, min(len(chosen), start + _LONGEST) + 1):
                    yield from _totals(goal, chosen[start:end][::way], 0.5 + start + (chosen is not listed) / 2)


def _difference_of_totals(goal: Goal, known: Known, one: Sequence[Claim], other: Sequence[Claim]) -> Iterator[Formula]:
    """What some new prices come to against the old ones that stand beside them."""
    if not len(one) == len(other) <= _LONGEST or one[0].sentence not in known.passage.unit(other[0].sentence):
        return
    terms = _operands(goal, known, [*one, *other])
    value = sum(each.value for each in terms[: len(one)]) - sum(each.value for each in terms[len(one) :])
    if len(terms) == 2 * len(one) and goal.low <= abs(value) <= goal.high:
        side = " + ".join(["{}"] * len(one))
        ordered = terms if value > 0 else terms[len(one) :] + terms[: len(one)]
        yield Formula(abs(value), goal.costs["run"] + 1, "net", f"({side}) − ({side})", tuple(ordered))


def listed_items(goal: Goal, claim: Claim, known: Known) -> Iterator[Formula]:
    """The count of the items or rows that a sentence leads up to: "3 invoices are late:"."""
    passage, sentence = known.passage, known.passage.sentences[claim.sentence]
    is_a_count = goal.kind == ANY and claim.figure.step == 1 and claim.last < sentence.last
    if is_a_count and passage.words[sentence.last - 1].plain == ":" and (items := passage.items.get(sentence.block)):
        yield Formula(items, goal.costs["count"], "count", "the number of {}", (Operand(items, COUNT, "items listed"),))


def written_out(claim: Claim, known: Known) -> Iterator[Formula]:
    """What the answer itself says that a figure equals, once every term of that is grounded."""
    for equation in known.equations.get(claim, ()):
        terms = tuple(known.operands[term] for term in equation.terms if term in known.operands)
        if equation.result is claim and equation.holds and len(terms) == len(equation.terms):
            yield Formula(float(abs(claim.figure.value)), OPERATION["written"], "written", equation.template, terms)


def subtotals(claim: Claim, known: Known) -> Iterator[Operand]:
    """The sum of the prices that a list gives before a claim, on which a tax or a discount is worked out."""
    before = (known.operands.get(peer) for peer in known.peers.get(claim, ())[:_LONGEST] if peer.first < claim.first)
    blocks = [known.passage.block_of(other.sentence) for other in known.claims[: known.position[claim]][-3 * _REACH :]]
    parent = known.passage.block_of(claim.sentence).parent
    last = {
        block: known.operands.get(other)
        for block, other in zip(blocks, known.claims[: known.position[claim]][-3 * _REACH :], strict=True)
        if block.kind == "item"
        and block.parent == parent
        and other.sentence != claim.sentence
        and other.figure.kind == MONEY
    }
    for listed in (list(before), list(last.values())) if claim.figure.kind == MONEY else ():
        if len(terms := tuple(filter(None, listed))) == len(listed) > 1:
            total = sum(-each.value if each.is_negative else each.value for each in terms)
            template = "".join(" − {}" if each.is_negative else " + {}" for each in terms).removeprefix(" +").strip()
            yield Operand(abs(total), MONEY, "", OPERAND["subtotal"], formula=Formula(total, 0, "run", template, terms))


def _operands(goal: Goal, known: Known, claims: Sequence[Claim]) -> list[Operand]:
    found = []
    for claim in claims:
        operand, figure = known.operands.get(claim), claim.figure
        if operand and claim.mood != "background" and not claim.in_range and are_alike(goal.kind, operand.kind):
            is_count = goal.kind == MONEY != figure.kind and figure.step == 1 and operand.value <= _SMALL
            found += [operand] * (operand.kind not in ("date", "name") and not is_count)
    return found


def _totals(goal: Goal, terms: Sequence[Operand], doubt: float, may_deduct: bool = True) -> Iterator[Formula]:
    """The sum, the mean, and the sum with deductions: those that are signed, all after the first, or any one."""
    cost = goal.costs["run"] + doubt
    if len(terms) < 2 or cost - 1 > goal.ceiling or (total := sum(values := list(map(_VALUE, terms)))) < goal.low:
        return
    if goal.low <= total / len(terms) <= goal.high:
        template = f"({' + '.join(['{}'] * len(terms))}) ÷ {len(terms)}"
        yield Formula(total / len(terms), goal.costs["mean"] + doubt, "mean", template, tuple(terms))
    choices: list[tuple[Sequence[int], float, float]] = [((), 0, 0)]
    if may_deduct and goal.kind != PERCENT:
        signed = [at for at, each in enumerate(terms) if each.is_negative]
        choices += [(signed, sum(map(values.__getitem__, signed)), 0.1), (range(1, len(terms)), sum(values[1:]), 1)]
        choices += [((at,), values[at], 2) for at in range(1, min(len(terms), _LONGEST))]
    low, high = goal.low, goal.high
    for taken, deducted, extra in choices:
        if low <= abs(value := total - 2 * deducted) <= high:
            template = "".join(" − {}" if at in taken else " + {}" for at in range(len(terms)))
            yield Formula(
                value, cost + extra, "net" if taken else "run", template.removeprefix(" +").strip(), tuple(terms)
            )
