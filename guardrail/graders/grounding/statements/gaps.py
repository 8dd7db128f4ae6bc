"""A quoted difference, such as "$62 lower", held to the two figures of its sentence that it is the difference of."""

from collections.abc import Iterator
from itertools import permutations
from math import isclose

from ..supports.formulas import Formula
from ..supports.formulas.order import formula_way
from .scene import Contradiction, Scene

_MAX_AMOUNTS = 6


def contradictions(scene: Scene) -> Iterator[Contradiction]:
    for claim in scene.known.claims:
        if not claim.direction or claim.figure.sign:
            continue
        amounts = scene.amounts(claim.sentence)[:_MAX_AMOUNTS]
        gap = next((each.operand for each in amounts if each.claim is claim and each.operand.fact), None)
        others = [each.operand for each in amounts if each.claim is not claim]
        for one, other in permutations(others, 2) if gap and gap.value else ():
            if gap and isclose(one.value - other.value, gap.value):
                formula = Formula(gap.value, 0, "difference", "{} − {}", (one, other))
                if formula_way(scene.context(claim.first, claim.last), formula) == -claim.direction:
                    message = "The answer gives this difference the wrong direction."
                    yield Contradiction(
                        claim.first, claim.last, message, (*one.facts(), *other.facts())[:2], "mismatched"
                    )
