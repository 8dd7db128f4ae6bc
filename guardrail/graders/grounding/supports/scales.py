"""A source may leave its scale open, but an answer must read all of one table in the same way."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..claims import Claim
from .support import Conflict, Support

_MANY = 2
"""So many plain copies from one column show that it is the scaled figure which matches by chance."""
_LEAST = 1000
"""A smaller number in a table of thousands may well be a price per share."""


def with_one_scale(supports: Mapping[Claim, Sequence[Support]]) -> dict[Claim, list[Support]]:
    """The amounts of money that copy a number as it is stored, where others of its table are scaled."""
    prices = {
        claim: found for claim, found in supports.items() if claim.figure.kind == "money" and claim.is_stated and found
    }
    scaled = {
        found[0].fact.column.table: found[0].factor
        for found in prices.values()
        if all(each.factor == each.fact.measure.likely.scale != 1 and not each.conflict for each in found)
    }
    if not scaled:
        return {}
    copies = Counter(found[0].fact.column for found in prices.values() if all(map(_is_a_plain_copy, found)))
    changed = {}
    for claim, found in prices.items():
        scale = scaled.get(found[0].fact.column.table)
        if (
            scale
            and copies[found[0].fact.column] < _MANY
            and all(_is_a_plain_copy(each) and each.fact.measure.likely.scale == scale for each in found)
        ):
            changed[claim] = [each._replace(conflict=Conflict("scale", f"units of {scale:,f}")) for each in found]
    return changed


def _is_a_plain_copy(support: Support) -> bool:
    return support.factor == 1 and support.fact.is_whole and abs(support.fact.value) >= _LEAST
