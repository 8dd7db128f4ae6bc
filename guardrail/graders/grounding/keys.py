"""Figures that restate a name of the evidence: the 24 hours of `change_24h`, the 52 weeks of `fiftyTwoWeekHigh`."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from ...evidence.cells import Cell, Document
from ...evidence.paths import Key
from ...evidence.tree import Node
from ...evidence.words import split_key, stem
from ...figures import Figure, find_figures
from ...figures.measures import UNITS
from .binding import Binding

_MAX_NAMES = 2_000
_SMALL = 10
_NAME = re.compile(r"[\w-]{1,60}")
_LETTERS = re.compile(r"[^\W\d_]+")
_TENOR = re.compile(r"([0-9]{1,3})([DWMY])")
_PERIODS = {"D": "day", "W": "week", "M": "month", "Y": "year"}
_WORD_EDGE = re.compile(r"_|(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Z][a-z])")
_BEFORE_DIGITS = re.compile(r" (?=[0-9])")

Place = tuple[Document, Node, Key]


def restated(binding: Binding, cited: Iterable[Cell]) -> Place | None:
    """A name with the claim's number, if it has its unit too or the answer quotes a value under it."""
    figure = binding.claim.figure
    if figure.kind not in ("quantity", "ordinal", "percent") or figure.value < 0:
        return None
    for cell in cited:
        names = (*cell.node.way(cell.key), *(value for _, value in islice(cell.node.entries(), 1)))
        for name, held in ((str(each), held) for each in names for held in _figures_in(each)):
            if _agrees(figure, held, is_quoted=True) and (held.spelled or _is_clear(binding, name)):
                return cell.document, cell.node, cell.key
    for document in binding.binder.documents if figure.unit else ():
        for label, node, key in islice(_names(document), _MAX_NAMES):
            binding.binder.effort.spend(1)
            if any(_agrees(figure, held, is_quoted=False) for held in _figures_in(label)):
                return document, node, key
    return None


def _is_clear(binding: Binding, name: str) -> bool:
    """A small bare number is in some key by chance, unless a word of that key stands beside it: "5xx", "day 7"."""
    claim, words = binding.claim, binding.binder.answer.words
    beside = {part for word in words[max(0, claim.first - 1) : claim.last + 1] for part in split_key(word)}
    own = _LETTERS.findall(name.lower())
    is_named = any(word.startswith(stem(part)) for word in beside for part in own)
    return bool(claim.figure.unit) or claim.figure.value >= _SMALL or is_named


def _names(document: Document) -> Iterator[tuple[Key, Node, Key]]:
    """Its keys, and its strings that are spelled as keys are."""
    tree = document.index.tree
    yield from ((key, nodes[0], key) for _, keys, nodes in tree.layouts for key in keys)
    yield from ((text, *places[0]) for text, places in tree.texts.items())


def _agrees(figure: Figure, held: Figure, is_quoted: bool) -> bool:
    stated, unit = figure.unit, held.unit
    if stated and unit and stated.dimension == unit.dimension and stated.factor and unit.factor:
        return figure.value * stated.factor == held.value * unit.factor
    is_same = figure.value in (held.value, held.value / held.scale)
    return is_quoted and is_same and (figure.kind != "percent" or held.value > 1) and not (stated and unit)


def _figures_in(name: object) -> list[Figure]:
    return _read(name) if isinstance(name, str) and _NAME.fullmatch(name) else []


@lru_cache(maxsize=2048)
def _read(name: str) -> list[Figure]:
    if tenor := _TENOR.fullmatch(name):
        return [Figure("quantity", 0, 0, Decimal(tenor[1]), unit=UNITS[_PERIODS[tenor[2]]])]
    if name.isupper() or not any(map(str.isalpha, name)):  # a code
        return []
    words = _BEFORE_DIGITS.sub(", ", _WORD_EDGE.sub(" ", name).lower())  # so that `usd_24h` holds no price
    figures = (end for figure in find_figures(f"of {words}") for end in figure.ends or (figure,))
    return [figure for figure in figures if figure.kind in ("quantity", "percent")]
