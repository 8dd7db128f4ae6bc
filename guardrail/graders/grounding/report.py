"""Word the findings and citations. A finding says what the sources do hold, since it becomes re-ask feedback."""

from typing import NamedTuple

from ...evidence.cells import Cell, Document
from ...verdict import Citation, Finding, Severity
from . import amounts
from .answer import Answer, Claim, Match
from .counts import Count
from .formulas import Formula
from .superlatives import Outdone

_NEIGHBOURS = 8
_MAX_LABEL = 60
_MAX_OPERANDS = 4

HELP = {
    "invented": "Copy the figure from a source, or leave the claim out.",
    "derived": "Give the source's own figures instead of computing a new one.",
    "mismatched": "Keep the sign, direction, unit and currency that the source has.",
    "misattributed": "Use the value of the record and field that the sentence names.",
}


class Fault(NamedTuple):
    """A finding before the policy has given it a severity."""

    rule: str
    start: int
    end: int
    message: str
    note: str | None = None
    citation: Citation | None = None
    """What stands in its place if the policy allows it."""

    def finding(self, answer: str, severity: Severity) -> Finding:
        text = answer[self.start : self.end]
        return Finding(
            "grounding", self.rule, self.start, self.end, text, self.message, severity, self.note, HELP[self.rule]
        )


def citation(claim: Claim, cell: Cell, value: str = "") -> Citation:
    source = cell.document.source
    return Citation(*span(claim), claim.text, source.name, cell.path, value or cell.shown, source.index)


def count_citation(claim: Claim, count: Count) -> Citation:
    source = count.document.source
    return Citation(*span(claim), claim.text, source.name, count.path, f"{count.size} items", source.index)


def invented(claim: Claim, target: Cell | None, count: Count | None, documents: list[Document]) -> Fault:
    note = None
    if target:
        note = f"{describe(target)} is {target.shown}, {origin(target)}"
    elif count:
        note = f"the list has {count.size} items, from {count.document.source.name} at {count.path}"
    elif near := closest(claim, documents):
        note = f"closest is {near.shown}, {origin(near)}"
    return Fault("invented", *span(claim), "No source contains this figure.", note)


def derived(claim: Claim, formula: Formula) -> Fault:
    cells = [term.cell for term in formula.terms if term.cell]
    note = "; ".join(f"{cell.shown} is {origin(cell)}" for cell in cells[:_MAX_OPERANDS]) or None
    cited = citation(claim, cells[0], str(formula)) if cells else None
    return Fault("derived", *span(claim), f"No source contains this figure; it was computed as {formula}.", note, cited)


def mismatched(claim: Claim, match: Match) -> Fault:
    cell = match.cell
    note = f"the source has {cell.shown}, {origin(cell)}"
    return Fault("mismatched", *span(claim), match.fault, note, citation(claim, cell))


def misattributed(claim: Claim, cell: Cell, rival: Cell) -> Fault:
    what = "record" if cell.field == rival.field else "field"
    note = f"{describe(rival)} is {rival.shown}, {origin(rival)}; {cell.shown} is {describe(cell)}"
    message = f"This figure has a source, but for another {what} than the answer names."
    return Fault("misattributed", *span(claim), message, note, citation(claim, cell))


def unrelated(claim: Claim, cell: Cell) -> Fault:
    note = f"{cell.shown} is {describe(cell)}, {origin(cell)}"
    message = "This figure has a source, but not for the record or field that the answer names."
    return Fault("misattributed", *span(claim), message, note, citation(claim, cell))


def contradicted(claim: Claim, target: Cell) -> Fault:
    note = f"{describe(target)} is {target.shown}, {origin(target)}"
    return Fault("misattributed", *span(claim), "The record that the answer names has another count.", note)


def other_day(claim: Claim, day: str, cell: Cell | None) -> Fault:
    note = f"{day} has {cell.text}, {origin(cell)}" if cell else f"the source has no time for {day}"
    message = "This time has a source, but not for every day that the answer names."
    return Fault("misattributed", *span(claim), message, note, citation(claim, claim.matches[0].cell))


def outdone(answer: Answer, found: Outdone) -> Fault:
    first, last, sign, _ = found.superlative
    words = answer.starts[first], answer.starts[last - 1] + len(answer.written[last - 1])
    return not_extreme(span(found.claim) if found.claim else words, found.cell, found.winner, sign)


def not_extreme(place: tuple[int, int], cell: Cell, winner: Cell, sign: int) -> Fault:
    note = f"{describe(winner)} is {winner.shown}, {origin(winner)}; {describe(cell)} is {cell.shown}"
    message = f"The answer calls this the {'highest' if sign > 0 else 'lowest'}, but the source has another."
    return Fault("misattributed", *place, message, note)


def not_the_edge(claim: Claim, edge: Cell) -> Fault:
    note = f"the data runs as far as {edge.shown}, {origin(edge)}"
    return Fault("misattributed", *span(claim), "This date has a source, but the data does not stop there.", note)


def wrong_way(claim: Claim, cell: Cell, said: int) -> Fault:
    message = f"The answer describes a {'rise' if said > 0 else 'fall'}, but its two figures go the other way."
    return Fault("mismatched", *span(claim), message, f"the source has {cell.shown}, {origin(cell)}")


def span(claim: Claim) -> tuple[int, int]:
    return claim.figure.start, claim.figure.end


def origin(cell: Cell) -> str:
    return f"from {cell.document.source.name} at {cell.path}"


def describe(cell: Cell) -> str:
    """What a cell is, in the source's own words: "the price of HAT212"."""
    if cell.in_prose:
        return f"in the text of {cell.document.source.name}"
    field = " ".join(key for key in cell.field if isinstance(key, str))[:_MAX_LABEL] or "value"
    label = _label(cell)
    return f"the {field} of {label}" if label else f"the {field}"


def _label(cell: Cell) -> str | None:
    """The first string of the cell's record that tells it from its neighbours."""
    record = cell.lineage[0]
    if isinstance(record.key, str):
        return record.key[:_MAX_LABEL]
    strings = cell.document.index.tree.strings
    labels = [
        value
        for key, value in record.entries()
        if isinstance(value, str) and 0 < len(value) <= _MAX_LABEL and key != cell.key and not _is_number(value)
    ]
    return min(labels, key=lambda label: len(strings.get(label, ())), default=None)


def _is_number(value: str) -> bool:
    return len(value) < 5 and value.replace(".", "").isdecimal()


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
        for cell in document.cells(map(document.index.spot, positions)):
            gaps = [abs(abs(cell.value) * by - stated) for by, fault in amounts.conversions(figure, cell) if not fault]
            if gaps and amounts.is_comparable(figure, cell):
                best.append((min(gaps), cell))
    return min(best, key=lambda pair: pair[0])[1] if best else None


def _closest_code(code: str, documents: list[Document]) -> Cell | None:
    best, most = None, len(code) // 2
    for document in documents:
        for held, spots in document.index.codes.items():
            if abs(len(held) - len(code)) <= 1 and (shared := sum(map(str.__eq__, held, code))) > most:
                best, most = next(document.cells(spots), best), shared
    return best


def _closest_moment(claim: Claim, documents: list[Document]) -> Cell | None:
    """A date in the same month or year, or a time in the same hour."""
    for moment in claim.figure.moments[:1]:
        wider = moment._replace(day=None, minute=None, second=None)
        for loose in (wider, wider._replace(month=None)):
            if any(part is not None for part in loose[:6]):
                for document in documents:
                    if cell := next(document.cells(document.index.moments(loose)), None):
                        return cell
    return None
