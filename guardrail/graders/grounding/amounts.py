"""Find the numbers of the evidence that an amount equals, or is a correct rounding or bound of."""

from collections.abc import Container
from decimal import Decimal

from ...evidence.cells import Cell, Document
from ...evidence.tree import Node
from ...figures import Figure
from . import measures
from .answer import Match

Window = tuple[Decimal, Decimal]

_MAX_CANDIDATES = 150
"""For one figure in one source. Past it, only the cells of records that the answer singles out are read."""
_JUST_UNDER, _JUST_OVER = 1 - 1e-9, 1 + 1e-9
_ROUGH = 10
"""A figure of fewer steps than this has one significant digit."""

_ZERO, _HALF, _ONE = Decimal(0), Decimal("0.5"), Decimal(1)
# How far below and above the stated value a source may lie, in units of the last significant digit.
_BOUNDS = {
    "over": (_ZERO, _ONE),
    "at_least": (_HALF, _ONE),
    "under": (_ONE, _ZERO),
    "at_most": (_ONE, _HALF),
    "nearly": (_ONE, _HALF),
}


def window(figure: Figure, rounded: bool, value: Decimal | None = None, step: Decimal | None = None) -> Window:
    """The least and the greatest magnitude that a figure, or another reading of it, can stand for."""
    size, step = abs(figure.value if value is None else value), step or figure.step
    if not rounded or figure.kind == "ordinal":
        return size, size
    if figure.hedge not in _BOUNDS:
        half = step * _HALF
        return size - half, size + half
    below, above = _BOUNDS[figure.hedge]
    if figure.value < 0:  # "below -5" is larger in magnitude, and "over -5%" is usually meant to be
        below = above = max(below, above)
    return size - below * step, size + above * step


def find(figure: Figure, documents: list[Document], rounded: bool, named: Container[Node] = ()) -> list[Match]:
    """The cells that have this figure's value. Floats find them, and decimals confirm them."""
    windows = _windows(figure, rounded)
    matches = []
    for document in documents:
        index = document.index
        if not index.tree.sizes:
            continue
        positions: list[int] = []
        for factor in measures.possible_factors(figure, index):
            for low, high in windows:
                positions += index.between(float(low) / factor * _JUST_UNDER, float(high) / factor * _JUST_OVER)
        if len(positions) > 1:
            positions, owners = sorted(set(positions)), index.tree.owners
            if rest := positions[_MAX_CANDIDATES:]:
                positions[_MAX_CANDIDATES:] = [at for at in rest if owners[at].record in named][:_MAX_CANDIDATES]
        for position in positions:
            if (cell := document.cell(position)) and (match := _compare(figure, cell, windows)):
                matches.append(match)
    return matches


def agrees(figure: Figure, cell: Cell, rounded: bool) -> bool:
    match = _compare(figure, cell, _windows(figure, rounded))
    return match is not None and not match.fault and (cell.value < 0) == (figure.value < 0)


def _windows(figure: Figure, rounded: bool) -> list[Window]:
    windows = [window(figure, rounded)]
    for value, step in figure.alternatives:
        windows.append(window(figure, rounded, value, step))
    return windows


def _compare(figure: Figure, cell: Cell, windows: list[Window]) -> Match | None:
    stated = abs(figure.value)
    stored = [reading.value for reading in cell.figure.readings] if cell.figure else (cell.value,)
    for factor, fault in measures.ways(figure, cell):
        for number in stored:
            size = abs(number) * factor
            if size == stated:
                return Match(cell, True, fault)
            # A wrong unit on a value that only rounds to the figure is a coincidence, but a wrong currency seldom is.
            if fault and (not cell.measure.currencies or stated < _ROUGH * figure.step):
                continue
            for low, high in windows:
                if low <= size <= high:
                    return Match(cell, False, fault, size)
    return None
