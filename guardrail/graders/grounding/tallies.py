"""Read "a", "one" and "a pair of" as figures where they continue a series: "3 bedrooms and a bathroom"."""

from decimal import Decimal

from ...evidence.names import name_of
from ...evidence.words import listed
from ...figures import Figure
from .answer import Answer, Claim
from .fields import Fields


def add(answer: Answer, fields: Fields) -> None:
    """Add them to the answer's claims. Only a noun that names a count in the evidence makes one."""
    added = []
    for sentence in answer.sentences:
        opening = next((claim for claim in sentence.claims if claim.figure.kind == "quantity"), None)
        found = [
            claim
            for at in (range(opening.last, sentence.last - 1) if opening else ())
            if answer.words[at] in listed("ones", "twos") and (claim := _read(answer, fields, at))
        ]
        if found:
            sentence.claims = sorted([*sentence.claims, *found], key=lambda claim: claim.first)
            added += found
    if added:
        answer.claims = [claim for sentence in answer.sentences for claim in sentence.claims]
        answer.in_figure.update(claim.first for claim in added)


def _read(answer: Answer, fields: Fields, at: int) -> Claim | None:
    is_two = answer.words[at] in listed("twos")
    noun, *rest = [*answer.words[at + 1 + is_two : at + 3 + is_two], "", ""]
    if at in answer.in_figure or rest[0] in listed("partitives") or rest[0][:1].isdigit():
        return None
    if not any(name_of(field).is_count or fields.is_alias(noun) for field in fields.with_word(noun)):
        return None
    start, text = answer.starts[at], answer.written[at]
    figure = Figure("quantity", start, start + len(text), Decimal(1 + is_two), spelled=True)
    return Claim(figure, text, at, at + 1, answer.sentence_at(at), is_implied=True)
