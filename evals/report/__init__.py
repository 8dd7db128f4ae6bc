"""One self-contained HTML page for a run of `check`, `replay` or `eval`."""

from .page import Check, Rate, Report

__all__ = ["Check", "Rate", "Report"]
