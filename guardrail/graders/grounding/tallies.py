"""Read "a", "one" and "a pair of" as figures where they continue a series: "3 bedrooms and a bathroom"."""

from bisect import insort
from decimal import Decimal

from ...evidence.names import name_of
from ...evidence.words import listed
from ...figures import Figure
from .answer import Answer, Claim
from .fields import Fields

_MAX_SERIES = 16


def add(answer: Answer, fields: Fields) -> None:
    """Add them to the answer's claims. Only a noun that names a count in the evidence makes one."""
    found = [claim for at in answer.positions(listed("ones", "twos")) if (claim := _read(answer, fields, at))]
    for claim in found:
        insort(claim.sentence.claims, claim, key=lambda claim: claim.first)
        answer.in_figure.add(claim.first)
    if found:
        answer.claims = [claim for sentence in answer.sentences for claim in sentence.claims]


def _read(answer: Answer, fields: Fields, at: int) -> Claim | None:
    is_two = answer.words[at] in listed("twos")
    noun, following = [*answer.words[at + 1 + is_two : at + 3 + is_two], "", ""][:2]
    if at in answer.in_figure or following in listed("partitives") or following[:1].isdigit():
        return None
    if not any(name_of(field).is_count or fields.is_alias(noun) for field in fields.with_word(noun)):
        return None
    is_rate = not answer.in_figure.isdisjoint((at - 1, at - 2)) and answer.words[at - 1].isalnum()
    if is_rate and answer.words[at - 1] not in listed("separators", "weak_separators"):
        return None  # "2 tablets a dose"
    sentence = answer.sentence_at(at)
    if not any(claim.figure.kind == "quantity" and claim.last <= at for claim in sentence.claims[:_MAX_SERIES]):
        return None
    start, text = answer.starts[at], answer.written[at]
    figure = Figure("quantity", start, start + len(text), Decimal(1 + is_two), spelled=True)
    return Claim(figure, text, at, at + 1, sentence, is_implied=True)
