"""One parser for the figures in answers and in evidence."""

from .figure import Figure, Reading, Unit
from .finder import find_figures
from .hints import Hint, month_of, read_hint
from .moments import Moment, from_unix

__all__ = ["Figure", "Hint", "Moment", "Reading", "Unit", "find_figures", "from_unix", "month_of", "read_hint"]
