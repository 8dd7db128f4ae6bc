"""What a key or a column header says about its values."""

from decimal import Decimal
from typing import NamedTuple

from .figure import ONE, Unit


class Hint(NamedTuple):
    scale: Decimal = ONE
    """What to multiply the stored value by: 0.01 for `amount_cents`, a million for `Revenue (in millions)`."""
    currencies: frozenset[str] = frozenset()
    unit: Unit | None = None
    """`yoy_pct` has the unit `percent`, of the dimension `ratio`."""


def read_hint(label: str) -> Hint:
    """The hint in a key, a header, a caption, or the value of a sibling field such as `currency` or `unit`."""
    return Hint()
