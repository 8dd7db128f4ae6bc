"""Word the findings and citations. A finding says what the sources do hold, since it becomes re-ask feedback."""

from ...evidence.cells import Cell, Document
from ...verdict import Citation, Finding, Severity
from . import amounts
from .answer import Claim

_NEIGHBOURS = 8
_MAX_LABEL = 60

HELP = {
    "invented": "Copy the figure from a source, or leave the claim out.",
    "derived": "Give the source's own figures instead of computing a new one.",
    "mismatched": "Keep the sign, direction, unit and currency that the source has.",
    "misattributed": "Use the value of the record and field that the sentence names.",
}


def finding(claim: Claim, rule: str, severity: Severity, message: str, note: str | None) -> Finding:
    figure = claim.figure
    return Finding("grounding", rule, figure.start, figure.end, claim.text, message, severity, note, HELP[rule])


def citation(claim: Claim, cell: Cell) -> Citation:
    source = cell.document.source
    return Citation(claim.figure.start, claim.figure.end, claim.text, source.name, cell.path, cell.shown, source.index)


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
