"""Deterministic guardrails for tool-using LLM assistants."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

if not TYPE_CHECKING:
    # On first use, because the pytest plugin imports this package in every test run of every user.
    def __getattr__(name):
        if name in __all__:
            for home in ("errors", "conversation", "verdict", "grader", "outcome", "guard"):
                if found := vars(import_module(f".{home}", __name__)).get(name):
                    return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
