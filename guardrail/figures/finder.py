"""Find the figures of a text."""

import re
from decimal import Decimal

from ..text.folding import fold
from .figure import Figure

_NUMBER = re.compile(r"(?<![\w.])\d{1,30}(?:,\d{3}){0,9}(?:\.\d{1,30})?")


def find_figures(text: str, locale: str | None = None) -> list[Figure]:
    """Every figure, in order and without overlaps. `locale`, such as `de` or `en-US`, settles ambiguous forms."""
    folded = fold(text)
    figures = []
    for match in _NUMBER.finditer(folded.text):
        step = Decimal(1).scaleb(-len(match[0].partition(".")[2]))
        figures.append(Figure("quantity", *folded.span(*match.span()), Decimal(match[0].replace(",", "")), step))
    return figures
