"""Dates and times of day, of which any part may be unstated."""

from typing import Literal, NamedTuple

Calendar = Literal["gregorian", "hijri", "jalali"]


class Moment(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None
    hour: int | None = None
    minute: int | None = None
    second: int | None = None
    quarter: int | None = None
    calendar: Calendar = "gregorian"

    def within(self, claim: "Moment") -> bool:
        """Whether this moment, from a source, bears out the claim: 2026-03-05 is within "March 2026"."""
        return all(stated is None or stated == held for stated, held in zip(claim, self, strict=True))
