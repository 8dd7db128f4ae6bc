"""Claims that stand in the same place of a table's rows, or of a list's items, and so are the same kind of thing."""

from collections.abc import Sequence

from .claim import Claim
from .passage import Passage


def peers_of(passage: Passage, claims: Sequence[Claim]) -> dict[Claim, list[Claim]]:
    """For each claim that has any, its whole column in order, itself included."""
    in_block: dict[tuple[int, str], list[Claim]] = {}
    for claim in claims:
        if claim.mood not in ("aside", "background"):
            in_block.setdefault((passage.sentences[claim.sentence].block, claim.figure.kind), []).append(claim)
    columns: dict[tuple[object, ...], list[Claim]] = {}
    for (number, kind), own in in_block.items():
        block = passage.blocks[number]
        if block.kind in ("cell", "item"):
            place = (block.table, block.header) if block.kind == "cell" else (block.parent,)
            for position, claim in enumerate(own):
                columns.setdefault((*place, kind, position), []).append(claim)
    return {claim: column for column in columns.values() if len(column) > 1 for claim in column}
