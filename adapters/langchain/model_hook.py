"""The requests and responses of `wrap_model_call`."""

from typing import Any, TypeAlias, cast

from langchain.agents.middleware.types import ModelRequest, ModelResponse
from langchain.agents.structured_output import StructuredOutputError
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from .call import Delivery
from .history import ECHO_KEY
from .replies import Reply

Request: TypeAlias = ModelRequest[Any]
Response: TypeAlias = ModelResponse[Any]


def followed_by(request: Request, more: list[BaseMessage]) -> Request:
    return request.override(messages=cast("Any", [*request.messages, *more])) if more else request


def read_response(response: Response) -> Reply:
    """The agent answers the calls of a `ToolStrategy` itself, which tells them from real tool calls."""
    message = next(message for message in reversed(response.result) if isinstance(message, AIMessage))
    answer_tools = {echo.name for echo in response.result if isinstance(echo, ToolMessage) and echo.name}
    return Reply(message, answer_tools, response)


def read_error(error: StructuredOutputError) -> Reply:
    """The error for an answer that breaks its schema quotes that answer, so it is raised only if the answer passes."""
    answer_tools = getattr(error, "tool_names", None) or [getattr(error, "tool_name", "")]
    return Reply(error.ai_message, answer_tools, error)


def write_response(delivery: Delivery) -> Response:
    """A structured answer stands in three places, which are all kept or all dropped."""
    source = delivery.source
    if source.response is None or not source.is_delivered(delivery.outcome):
        return ModelResponse([delivery.message])
    if isinstance(source.response, StructuredOutputError):
        source.response.ai_message = delivery.message
        raise source.response
    for message in source.response.result:
        if isinstance(message, ToolMessage):
            message.response_metadata[ECHO_KEY] = True
    result = [delivery.message if message is source.message else message for message in source.response.result]
    return ModelResponse(result, source.response.structured_response)
