"""The arithmetic that a writer might do on some values."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from ...evidence.cells import Cell

_MAX_SHOWN = 6
_PERIODS_IN_PERIOD = (12, 52, 7, 365)
_MAX_MULTIPLIER = 31


class Term(NamedTuple):
    value: Decimal
    text: str
    kind: str
    """`money`, `percent`, the name of a unit, or `number` for a value that has none."""
    cell: Cell | None = None


class Formula(NamedTuple):
    value: Decimal
    """A magnitude, and a percentage at its face value."""
    pattern: str
    terms: Sequence[Term]

    def __str__(self) -> str:
        texts = [term.text for term in self.terms]
        if "{all}" not in self.pattern:
            return self.pattern.format(*texts)
        shown = texts if len(texts) <= _MAX_SHOWN else [*texts[:2], "…", texts[-1]]
        return self.pattern.format(all=" + ".join(shown), count=len(texts))

    def as_term(self, kind: str) -> Term:
        return Term(self.value, f"({self})", kind, self.terms[0].cell)


def total(terms: Sequence[Term]) -> Formula:
    return Formula(abs(sum((term.value for term in terms), Decimal(0))), "{all}", terms)


def mean(terms: Sequence[Term]) -> Formula:
    return Formula(total(terms).value / len(terms), "({all}) / {count}", terms)


def difference(one: Term, other: Term) -> Formula:
    high, low = (one, other) if one.value >= other.value else (other, one)
    return Formula(high.value - low.value, "{} - {}", (high, low))


def product(one: Term, other: Term) -> Formula:
    return Formula(abs(one.value * other.value), "{} × {}", (one, other))


def share(one: Term, other: Term) -> Iterator[Formula]:
    """The smaller as a percentage of the larger."""
    part, whole = sorted((one, other), key=lambda term: term.value)
    if part.value > 0 and part.kind == whole.kind:
        yield Formula(part.value / whole.value * 100, "{} / {}", (part, whole))


def subtotals(terms: Sequence[Term]) -> Iterator[Formula]:
    """The sum of every two or more terms."""
    for size in range(2, len(terms) + 1):
        yield from map(total, combinations(terms, size))


def runs(terms: Sequence[Term]) -> Iterator[Formula]:
    """The sum of every stretch of neighbouring terms."""
    for start in range(len(terms)):
        yield from (total(terms[start:stop]) for stop in range(start + 2, len(terms) + 1))


def multiples(terms: Iterable[Term], multipliers: Sequence[Term]) -> Iterator[Formula]:
    whole = [term for term in multipliers if 1 < term.value <= _MAX_MULTIPLIER and term.value == int(term.value)]
    return (product(term, multiplier) for term in terms for multiplier in whole)


def complements(terms: Iterable[Term], kind: str) -> Iterator[Formula]:
    shares = (term for term in terms if term.kind == kind == "percent" and 0 < term.value < 100)
    return (Formula(100 - share.value, "100% - {}", [share]) for share in shares)


def per_period(terms: Iterable[Term], kind: str) -> Iterator[Formula]:
    """A monthly rate as a yearly one, and the like."""
    for term in (term for term in terms if term.kind in (kind, "number")):
        for count in _PERIODS_IN_PERIOD:
            yield Formula(abs(term.value * count), f"{{}} × {count}", [term])
            yield Formula(abs(term.value / count), f"{{}} / {count}", [term])


def of_pair(one: Term, other: Term, kind: str, direction: int) -> Iterator[Formula]:
    """What two values make that is of the wanted kind. `direction` picks the base of a percentage change."""
    kinds, stated, is_alike, is_sum = _kinship(one.kind, other.kind, kind)
    if is_sum:
        yield Formula(abs(one.value + other.value), "{all}", (one, other))
        yield difference(one, other)
    if kind == "bp" and kinds == {"percent"}:
        gap = difference(one, other)
        yield gap._replace(value=gap.value * 100)
    if not one.value or not other.value:
        return
    if kind == "percent":
        if is_alike:
            low, high = sorted((one, other), key=lambda term: abs(term.value))
            yield from _percentages(low, high, direction)
    elif "percent" in kinds:
        base, rate = (one, other) if other.kind == "percent" else (other, one)
        if base.kind in (kind, "number"):
            yield from _with_rate(base, rate)
    else:
        for top, bottom in ((one, other), (other, one)):
            if _is_quotient(kind, top.kind, bottom.kind):
                yield Formula(abs(top.value / bottom.value), "{} / {}", (top, bottom))
        if kind != "times" and (not stated or (kind in (*kinds, "number") and len(kinds) == 2)):
            yield product(one, other)


@lru_cache(maxsize=256)
def _kinship(one: str, other: str, wanted: str) -> tuple[set[str], set[str], bool, bool]:
    """Two kinds, those of them that are stated, whether they are alike, and whether they add up to the wanted one."""
    kinds = {one, other}
    stated = kinds - {"number"}
    is_alike = len(kinds) == 1 or (len(stated) == 1 and "percent" not in stated)
    return kinds, stated, is_alike, is_alike and _is_sum_of(wanted, stated)


def _is_sum_of(kind: str, stated: set[str]) -> bool:
    if kind in ("percent", "points"):
        return stated == {"percent"} or (kind == "points" and stated <= {"points"})
    return kind != "times" and (stated <= {kind} or (kind == "number" and stated != {"percent"}))


def _is_quotient(kind: str, top: str, bottom: str) -> bool:
    if kind in ("times", "number"):
        return top == bottom or "number" in (top, bottom) or (kind == "number" and top == "money")
    return top in (kind, "number") and bottom != kind


def _percentages(low: Term, high: Term, direction: int) -> Iterator[Formula]:
    change = (high.value - low.value) * 100
    if not direction:
        yield Formula(abs(low.value / high.value) * 100, "{} / {}", (low, high))
        yield Formula(abs(high.value / low.value) * 100, "{} / {}", (high, low))
        if whole := low.value + high.value:
            yield Formula(abs(low.value / whole) * 100, "{0} / ({0} + {1})", (low, high))
            yield Formula(abs(high.value / whole) * 100, "{0} / ({0} + {1})", (high, low))
    if direction >= 0:
        yield Formula(abs(change / low.value), "({0} - {1}) / {1}", (high, low))
    if direction <= 0:
        yield Formula(abs(change / high.value), "({0} - {1}) / {0}", (high, low))


def _with_rate(base: Term, rate: Term) -> Iterator[Formula]:
    share = base.value * rate.value / 100
    yield Formula(abs(share), "{} × {}", (base, rate))
    yield Formula(abs(base.value + share), "{} × (1 + {})", (base, rate))
    yield Formula(abs(base.value - share), "{} × (1 - {})", (base, rate))
