"""A claim: one figure of the answer, and how it is meant."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from ....figures import Figure
from ....text.words import Cue

Mood = Literal["asserted", "tentative", "assumed", "aside", "background"]
"""
- `asserted`: it needs a source.
- `tentative`: it may be mere prose, as in "two things", and is at fault only if the data holds another in its place.
- `assumed`: a marked example or assumption, from which other figures may be worked out.
- `aside`: it claims nothing, as a row number or a constant in code.
- `background`: it is in the question or the answer before, and only gives context.
"""


@dataclass(eq=False, slots=True)
class Claim:
    figure: Figure
    """With the unit, currency and scale of its column's header. Its offsets are the passage's."""
    text: str
    first: int
    last: int
    """Its words in the passage; `last` is past the end. The two ends of a range share them."""
    sentence: int
    mood: Mood = "asserted"
    direction: int = 0
    """1 or -1 if a sign or a word says that it is a rise or a fall, or more or less."""
    after: frozenset[Cue] = frozenset()
    """The cues of the small words that lead up to it, such as "from" or "up to"."""
    in_range: bool = False
    noted_scale: Decimal = Decimal(1)
    """What the answer says elsewhere of its bare figures, as in "amounts in millions"."""
    is_name: bool = field(init=False)
    """Whether it says when or which, as opposed to how much."""

    def __post_init__(self) -> None:
        self.is_name = self.figure.kind in ("date", "time", "identifier")

    @property
    def is_stated(self) -> bool:
        """Whether it can be at fault."""
        return self.mood in ("asserted", "tentative")

    @property
    def is_given(self) -> bool:
        """Whether other figures may be worked out from it, though it has no source."""
        return self.mood == "assumed" or (
            self.mood == "aside" and self.figure.kind == "quantity" and not self.figure.spelled
        )

    @property
    def may_be_year(self) -> bool:
        return self.figure.kind == "quantity" and bool(self.figure.moments)
