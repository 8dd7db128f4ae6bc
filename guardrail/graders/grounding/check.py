"""Decide each claim of one answer."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...conversation import Conversation
from ...evidence.cells import documents
from ...grader import Unchecked
from ...verdict import Citation, Finding
from . import report
from .answer import Answer
from .lookup import Lookup

if TYPE_CHECKING:
    from . import Grounding


def check(settings: "Grounding", conversation: Conversation) -> Iterator[Finding | Citation]:
    answer = Answer(conversation.answer, settings.locale, {})
    if not answer.claims:
        return
    evidence = documents(conversation.sources, settings.locale)
    lookup = Lookup(answer, evidence, settings.matching == "rounded", ())
    unsourced = False
    for claim in answer.claims:
        if claim.text in settings.allow:
            continue
        matches = lookup.matches(claim)
        if sound := [match for match in matches if not match.fault]:
            yield report.citation(claim, max(sound, key=lambda match: match.exact).cell)
        elif conversation.gaps:
            unsourced = True
        elif matches:
            cell = matches[0].cell
            if settings.mismatched != "allow":
                note = f"the source has {cell.shown}, {report.origin(cell)}"
                yield report.finding(claim, "mismatched", settings.mismatched, matches[0].fault, note)
        elif settings.invented != "allow":
            near = report.closest(claim, evidence)
            closest = f"closest is {near.shown}, {report.origin(near)}" if near else None
            yield report.finding(claim, "invented", settings.invented, "No source contains this figure.", closest)
    if unsourced:
        raise Unchecked("; ".join(conversation.gaps))
