"""What a check reports, before the policy gives it a severity."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Fault:
    rule: str
    message: str
    span: tuple[int, int] = (0, 0)
    note: str | None = None
    help: str | None = None
    fix: str | None = None
    mendable: bool = True
    is_absence: bool = False
    """Whether the fault is that no source holds something, which a gap in the evidence could explain."""
    address: str | None = None
    """What the policy's `allow` list is compared with, when that is not the text of the span."""
