"""The exceptions that adapters raise. Neither ever holds rejected text."""

from groundwire import GroundwireError


class UnguardedError(GroundwireError):
    """The request was refused, because its answer would get round the guard."""


class BlockedError(GroundwireError):
    """A structured answer was blocked, and its type has no room for the fallback text, which is the message."""
