"""The value in the evidence that an unsourced figure comes nearest to."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from string import digits

from ...evidence.cells import Cell, Document
from ...evidence.index import Spot
from . import measures
from .answer import Claim

_NEIGHBOURS = 8
_MAX_CODES = 2_000
_MAX_GAP = Decimal("0.7")
"""As a share of the figure. A value further off is no hint, and would mislead a re-ask."""


def closest(claim: Claim, documents: list[Document]) -> Cell | None:
    """The value of the same kind that the claim comes nearest to."""
    figure = claim.figure
    if figure.kind == "identifier":
        return _closest_code(figure.code, documents)
    if figure.kind in ("date", "time"):
        return _closest_moment(claim, documents)
    stated, best = abs(figure.value), []
    for document in documents:
        sizes = {float(stated), float(stated) / 100} if figure.kind == "percent" else {float(stated)}
        positions = sorted({at for size in sizes for at in document.index.around(size, _NEIGHBOURS)})
        for cell in document.numbers(positions):
            gaps = [abs(abs(cell.value) * by - stated) for by, fault in measures.ways(figure, cell) if not fault]
            if gaps and min(gaps) <= stated * _MAX_GAP and measures.is_comparable(figure, cell):
                best.append((min(gaps), cell))
    return min(best, key=lambda pair: pair[0])[1] if best else None


def in_series(code: str, documents: list[Document]) -> Cell | None:
    """A code with the same letters and other digits. In prose it must be as long, and have no hyphen."""
    letters = code.rstrip(digits)
    for document in documents:
        alike = (spots for held, spots in _codes(document) if held != letters and held.rstrip(digits) == letters)
        cells = (cell for spots in alike for cell in document.cells(spots[:1]))
        if cell := next((cell for cell in cells if not cell.in_prose or len(cell.shown) == len(code)), None):
            return cell
    return None


def _codes(document: Document) -> Iterator[tuple[str, list[Spot]]]:
    return islice(document.index.codes.items(), _MAX_CODES)


def _closest_code(code: str, documents: list[Document]) -> Cell | None:
    best, most = None, len(code) // 2
    for document in documents:
        for held, spots in _codes(document):
            if abs(len(held) - len(code)) <= 1 and (shared := sum(map(str.__eq__, held, code))) > most:
                best, most = next(iter(document.cells(spots[:1])), best), shared
    return best


def _closest_moment(claim: Claim, documents: list[Document]) -> Cell | None:
    """A date in the same month or year, or a time in the same hour."""
    for moment in claim.figure.moments[:1]:
        wider = moment._replace(day=None, minute=None, second=None)
        for loose in (wider, wider._replace(month=None)):
            if any(part is not None for part in loose[:6]):
                for document in documents:
                    if cell := next(iter(document.cells(document.index.moments(loose)[:1])), None):
                        return cell
    return None
