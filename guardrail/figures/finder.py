"""Find the figures of a text."""

from collections.abc import Iterator

from .asides import addresses
from .compounds import compounded
from .dates import read_stamp
from .digits import read_digits
from .figure import Figure
from .loose import add_days
from .numerals import NUMERAL
from .ranges import ranged
from .scan import Scan
from .spelled import read_spelled, word_starts

_LONGEST_JOINER = 12
_LONGEST_STAMP = 40


def find_figures(text: str, locale: str | None = None, limit: int | None = None) -> list[Figure]:
    """Every figure, in order and without overlaps, or the first `limit` of them.

    `locale`, such as `de` or `en-US`, settles the forms that the text's own language leaves open.
    """
    if len(text) < _LONGEST_STAMP and (stamp := read_stamp(text)):
        return stamp[:limit]
    scan = Scan(text, locale)
    figures: list[Figure] = []
    for figure in _read(scan):
        figures.append(figure)
        if len(figures) > 1 and figure.start - figures[-2].end < _LONGEST_JOINER:
            _join_last(scan, figures)
        if limit is not None and len(figures) > limit:
            del figures[limit:]
            break
    if len(scan.text) != len(text):
        for figure in figures:
            _restore_offsets(scan, figure)
    return figures


def _read(scan: Scan) -> Iterator[Figure]:
    """Take whichever comes first, a numeral or a number word, and go on from the end of its figure."""
    text, last = scan.lower, None
    words, links = word_starts(scan)[::-1], addresses(text)[::-1]
    numeral = NUMERAL.search(text)
    while numeral or words:
        is_numeral = numeral and not (words and words[-1] < numeral.start())
        start = numeral.start() if numeral and is_numeral else words.pop()
        while links and links[-1][1] <= start:
            links.pop()
        if start < scan.floor:
            continue
        if links and links[-1][0] <= start:
            scan.floor = links[-1][1]
        else:
            figure = read_digits(scan, numeral, last) if numeral and is_numeral else read_spelled(scan, start, last)
            if figure:
                scan.floor, last = figure.end, figure
                yield figure
        if numeral and numeral.start() < scan.floor:
            numeral = NUMERAL.search(text, scan.floor)


def _join_last(scan: Scan, figures: list[Figure]) -> None:
    left, right = figures[-2:]
    if whole := compounded(scan, left, right) or ranged(scan, left, right):
        figures[-2:] = [whole]
    else:
        add_days(scan, figures)


def _restore_offsets(scan: Scan, figure: Figure) -> None:
    figure.start, figure.end = scan.original(figure.start, figure.end)
    for inner in (*figure.ends, *figure.parts):
        _restore_offsets(scan, inner)
