"""The values that every decoder builds."""

import re
from collections.abc import Iterable
from decimal import Decimal
from math import isinf
from typing import Any

from ...model.limits import MAX_DEPTH

_MAX_NUMBER_LENGTH = 100
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,29})(\.[0-9]{1,30})?([eE][-+][0-9]{2})?")
_MAYBE_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
NULLS = frozenset(("", "null", "NULL", "None", "NaN", "nan", "NaT", "<NA>", "N/A", "n/a"))


class Mixed(list[Any]):
    """The parts of a text in order, such as a caption and its table. Its length counts nothing in the data."""


def joined(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else Mixed(parts)


def too_deep() -> list[Any]:
    """Stands for data that is nested past the limit. Read as prose, its untrusted parts would be evidence."""
    data: list[Any] = []
    for _ in range(MAX_DEPTH + 1):
        data = [data]
    return data


def integer(literal: str) -> int | str:
    return int(literal) if len(literal) <= _MAX_NUMBER_LENGTH else literal


def real(literal: str) -> float | Decimal | str:
    """A float where that loses no digit of a quantity. What is too large for a float stays text."""
    if len(literal) > _MAX_NUMBER_LENGTH or isinf(rounded := float(literal)):
        return literal
    is_no_quantity = len(literal.lower().partition("e")[2].lstrip("+-0")) > 2
    return rounded if len(literal) < 17 or repr(rounded) == literal or is_no_quantity else Decimal(literal)


def cell(text: str, *, dot_is_decimal: bool = False) -> Any:
    """A plain number or a null as such. Anything else, such as "1,038.00" or "007", is left to the figure parser."""
    text = text.strip()
    if number := _PLAIN_NUMBER.fullmatch(text):
        if not number.lastindex:
            return int(text)
        return Decimal(text) if dot_is_decimal or not _MAYBE_GROUPED.fullmatch(text) else text
    return None if text in NULLS else text


def mapping(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dict in which a repeated key holds the list of its values."""
    groups: dict[str, list[Any]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return {key: values[0] if len(values) == 1 else values for key, values in groups.items()}
