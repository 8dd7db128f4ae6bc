"""Deterministic guardrails for tool-using LLM assistants."""

from .conversation import Conversation, Message, ToolCall
from .errors import GroundwireError
from .grader import Grader, Unchecked
from .guard import Guard
from .outcome import Outcome
from .policy import Policy
from .verdict import Citation, Finding, Verdict

__all__ = [
    "Citation",
    "Conversation",
    "Finding",
    "Grader",
    "GroundwireError",
    "Guard",
    "Message",
    "Outcome",
    "Policy",
    "ToolCall",
    "Unchecked",
    "Verdict",
]
