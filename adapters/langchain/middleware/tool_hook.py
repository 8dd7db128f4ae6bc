"""The requests and results of `wrap_tool_call`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, cast

from langchain.agents.middleware.types import ModelRequest, ToolCallRequest
from langchain_core.callbacks import Callbacks
from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.runtime import get_runtime
from langgraph.types import Command

from groundwire import Outcome

from ..content import with_text
from ..history import turn_records
from ..replies import verdict_metadata
from ..stream_callbacks import ClientCallbacks, ambient

ToolResult: TypeAlias = ToolMessage | Command[Any]


def is_direct(request: ToolCallRequest) -> bool:
    """The result of a `return_direct` tool is the answer, and no model hook sees it."""
    return bool(request.tool and request.tool.return_direct)


def model_request(request: ToolCallRequest) -> ModelRequest[Any]:
    """The application's functions are written for a model request. While a tool runs there is no model."""
    state = request.state
    return ModelRequest(model=cast("Any", None), messages=state["messages"], state=state, runtime=get_runtime())


def tool_messages(result: object) -> list[ToolMessage]:
    """Those in a tool's result, which may be a message, a command or a list of either."""
    if isinstance(result, Command):
        return tool_messages(result.update.get("messages")) if isinstance(result.update, dict) else []
    if isinstance(result, list | tuple):
        return [message for item in result for message in tool_messages(item)]
    return [result] if isinstance(result, ToolMessage) else []


@contextmanager
def with_callbacks(request: ToolCallRequest, callbacks: Callbacks) -> Iterator[None]:
    config = request.runtime.config  # the tool is run with this very object, whatever request is passed on
    usual, config["callbacks"] = config.get("callbacks"), callbacks
    try:
        yield
    finally:
        config["callbacks"] = usual


@contextmanager
def hidden_tool(request: ToolCallRequest) -> Iterator[None]:
    """Keep the tool's own events, which hold its result, off the client's stream."""
    hidden = ClientCallbacks(request.runtime.config).hidden_config()
    with with_callbacks(request, hidden["callbacks"]), ambient(hidden):
        yield


def rewrite(answer: ToolMessage, outcome: Outcome, before: Sequence[BaseMessage]) -> None:
    """In place, since the message may be inside a command."""
    answer.response_metadata = {**answer.response_metadata, **verdict_metadata(outcome, turn_records(before))}
    if outcome.action in ("block", "redact"):
        answer.content, answer.artifact = outcome.text, None
    elif outcome.text != answer.text:
        answer.content = with_text(answer.content, outcome.text)
