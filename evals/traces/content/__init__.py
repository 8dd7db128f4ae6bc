"""Decode the payloads that dialects point at, and notice what a recorder hid or cut."""

from .results import read_documents, read_tool_result
from .transcripts import Transcript, read_transcript

__all__ = ["Transcript", "read_documents", "read_tool_result", "read_transcript"]
