"""A copy of the thread's messages in graph state, so that evidence outlives summarization and trimming."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NotRequired
from uuid import uuid4

from langchain.agents.middleware.types import AgentState, ModelRequest, PrivateStateAttr, ToolCallRequest
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.runnables import ensure_config

from .history import is_summary
from .tool_hook import ToolResult, tool_messages

LEDGER_KEY = "groundwire_ledger"

Ledger = dict[str, BaseMessage]
"""Delivered messages by id, oldest first. Clients can read graph state, so it never holds a draft."""


def _merge(ledger: Ledger | None, entries: Ledger | None) -> Ledger:
    return {} if entries is None else {**(ledger or {}), **entries}


class GuardState(AgentState[Any]):
    # The reducer must come last, or each write replaces the ledger. With `None`, the key is absent until written.
    groundwire_ledger: NotRequired[Annotated[Ledger | None, PrivateStateAttr, _merge]]


def remember(state: Mapping[str, Any], results: Sequence[BaseMessage] = ()) -> None:
    """Add the messages that are new or were edited, and the tool results that are about to join them."""
    for result in results:
        result.id = result.id or str(uuid4())
    ledger = state.get(LEDGER_KEY) or {}
    entries = {
        message.id: message
        for message in (*state.get("messages", ()), *results)
        if message.id and not is_summary(message) and not _is_same(ledger.get(message.id), message)
    }
    # Written as `push_message` writes. A `Command` would hide a tool's result from other middleware that edits it.
    if entries and (write := ensure_config()["configurable"].get("__pregel_send")):
        write([(LEDGER_KEY, entries)])


def remember_result(request: ToolCallRequest, result: ToolResult) -> ToolResult:
    """A summary can replace a result before the next model call. The last one began a ledger if one is wanted."""
    if request.state.get(LEDGER_KEY):
        remember(request.state, tool_messages(result))
    return result


def whole_history(request: ModelRequest[Any]) -> list[BaseMessage]:
    """All that the model has been shown: this call's prompt, and what was since cleared or summarised."""
    state: Mapping[str, Any] = request.state
    known = dict(state.get(LEDGER_KEY) or {})
    known.update((message.id, message) for message in state.get("messages", ()) if message.id)
    added: list[BaseMessage] = []
    for message in request.messages:
        if message.id not in known:
            added.append(message)
        elif not isinstance(message, ToolMessage):  # context editing turns a result into "[cleared]"
            known[message.id] = message
    system = [request.system_message] if request.system_message else []
    return [*system, *added, *known.values()]


def _is_same(kept: BaseMessage | None, message: BaseMessage) -> bool:
    return kept is message or (kept is not None and kept.content == message.content)
