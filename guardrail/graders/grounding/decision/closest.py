"""The fact that an unsourced figure most resembles, for the note of its finding."""

from difflib import get_close_matches
from itertools import islice

from ....evidence.facts import Fact
from ....evidence.library import Library
from ..claims import Claim
from ..scores.rivals import is_comparable
from ..supports.units import conversions

_WIDENINGS = (1.1, 2, 10, 1e6)
_MAX_TRIED = 40
_MAX_CODES = 500


def closest(claim: Claim, library: Library) -> Fact | None:
    figure = claim.figure
    if figure.kind == "identifier":
        for document in library.documents:
            for code in get_close_matches(figure.code, list(islice(document.codes(), _MAX_CODES)), 1, 0.7):
                return next(filter(library.is_source, document.with_code(code)), None)
        return None
    if claim.is_name:
        dated = (fact for document in library.documents for fact in islice(document.moments(), _MAX_TRIED))
        alike = [fact for fact in dated if is_comparable(claim, fact) and _may_be_shown(library, fact)]
        return max(alike, key=lambda fact: _shared_parts(claim, fact), default=None)
    size = float(abs(figure.value))
    for reach in _WIDENINGS:
        cells = (
            (document, cell)
            for document in library.documents
            for centre in (size, size / 100)[: 1 + (figure.kind == "percent")]
            for cell in islice(document.between(centre / reach, centre * reach), _MAX_TRIED)
        )
        facts = (fact for document, cell in islice(cells, 5 * _MAX_TRIED) for fact in document.at(*cell)[:_MAX_TRIED])
        if near := [
            fact
            for fact in facts
            if fact.sort == "amount" and is_comparable(claim, fact) and _may_be_shown(library, fact)
        ]:
            return min(
                near, key=lambda fact: abs(abs(fact.value) * conversions(figure, fact)[0][0] - abs(figure.value))
            )
    return None


def _may_be_shown(library: Library, fact: Fact) -> bool:
    is_a_word = fact.figure is not None and fact.figure.spelled and not fact.figure.claim  # as in "a third party"
    return fact.column.role == "value" and not is_a_word and library.is_source(fact)


def _shared_parts(claim: Claim, fact: Fact) -> int:
    held = fact.figure.moments[0] if fact.figure else ()
    return sum(said is not None and said == part for said, part in zip(claim.figure.moments[0][:5], held, strict=False))
