"""Claims that stand in the same place of a table's rows, or of a list's items, and so are the same kind of thing."""

from collections.abc import Sequence

from .claim import Claim
from .passage import Passage


def peers_of(passage: Passage, claims: Sequence[Claim]) -> dict[Claim, list[Claim]]:
    """For each claim that has any, its whole column in order, itself included."""
    columns: dict[tuple[object, ...], list[Claim]] = {}
    before: dict[tuple[int, str], int] = {}
    for claim in claims:
        block = passage.blocks[number := passage.sentences[claim.sentence].block]
        if block.kind in ("cell", "item") and claim.mood not in ("aside", "background"):
            position = before[number, claim.figure.kind] = before.get((number, claim.figure.kind), -1) + 1
            place = (block.table, block.header) if block.kind == "cell" else (block.parent,)
            columns.setdefault((*place, claim.figure.kind, position), []).append(claim)
    return {claim: column for column in columns.values() if len(column) > 1 for claim in column}
