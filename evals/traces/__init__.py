"""Turn recorded traces into conversations: containers hold spans, dialects make them steps, and steps are rebuilt."""

from .containers import decode_request
from .spans import Event, Span
from .steps import Step

__all__ = ["Event", "Span", "Step", "decode_request"]
