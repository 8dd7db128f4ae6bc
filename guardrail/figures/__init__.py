"""One parser for the figures in answers and in evidence."""

from .figure import Figure, Reading, Unit
from .finder import find_figures
from .hints import Hint, read_hint
from .moments import Moment

__all__ = ["Figure", "Hint", "Moment", "Reading", "Unit", "find_figures", "read_hint"]
