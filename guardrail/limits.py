"""Sizes past which an answer is `unchecked`, so that no input can hold the guard for long."""

MAX_ANSWER_CHARS = 200_000
MAX_EVIDENCE_CHARS = 32_000_000
MAX_DEPTH = 100
MAX_FIGURES = 10_000
MAX_MENTIONS = 1_000
"""Links, source names or governed terms of one kind in an answer."""
