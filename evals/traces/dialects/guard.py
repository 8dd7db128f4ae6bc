"""The guard's own span."""

from ..spans import Span
from ..steps import Step


def read(span: Span) -> Step | None:
    if "groundwire.verdict" not in span.attributes:
        return None
    return Step("guard", outputs=(span.attributes,))
