"""Grade every final answer in recorded traces."""

from .prices import Prices
from .running import Progress, replay, replay_spans
from .selection import Selection

__all__ = ["Prices", "Progress", "Selection", "replay", "replay_spans"]
