"""What Pydantic AI and Logfire add to the GenAI convention, and their older formats."""

from typing import Any

from ..content.damage import CUT, decode
from ..spans import Event, Span
from ..steps import Step
from .fields import first, mapping, text, with_usage
from .genai import read_events

_SETTING = "set include_content=True in Pydantic AI's InstrumentationSettings"


def read(span: Span) -> Step | None:
    attributes = span.attributes
    if "logfire.json_schema" not in attributes and "logfire.msg" not in attributes and span.scope != "pydantic-ai":
        return None
    if "gen_ai.tool.name" in attributes:
        name, call_id = text(attributes, "gen_ai.tool.name"), text(attributes, "gen_ai.tool.call.id")
        return Step("tool", outputs=(attributes.get("tool_response"),), name=name, call_id=call_id)
    if "pydantic_ai.all_messages" in attributes or "all_messages_events" in attributes:
        history = attributes.get("pydantic_ai.all_messages")
        return Step("agent", outputs=(history, attributes.get("final_result")), setting=_SETTING)
    if "request_data" in attributes:
        return _client_call(attributes)
    if attributes.get("gen_ai.operation.name") != "chat":
        return None
    messages, choices = _listed_events(attributes)
    return Step("model", (messages,), (choices,), setting=_SETTING)


def _listed_events(attributes: dict[str, Any]) -> tuple[list[Any] | None, list[Any] | None]:
    """Format 1 holds the older convention's events in one attribute."""
    listed = decode(attributes.get("events"))
    events = [event for event in listed if isinstance(event, dict)] if isinstance(listed, list) else []
    messages, choices = read_events([Event(_event_name(event), event) for event in events])
    if events and CUT in events[-1]:
        return [*(messages or ()), {CUT: True}], None
    return messages, choices


def _event_name(event: dict[str, Any]) -> str:
    return str(event.get("event.name") or f"gen_ai.{event.get('role')}.message")


def _client_call(attributes: dict[str, Any]) -> Step:
    """Logfire's instrumentation of the OpenAI and Anthropic clients."""
    request, response = attributes["request_data"], mapping(attributes.get("response_data"))
    streamed = response.get("combined_chunk_content")
    reply = first(response, "message") or (streamed and {"role": "assistant", "content": streamed}) or None
    if reply is None and mapping(request).get("stream") and "response_data" not in attributes:
        return Step("other")  # the reply comes in a record of its own, which repeats the request
    name = text(mapping(request), "model")
    step = Step("model", (request,), (reply,), name=name)
    if "embedding" in (name or ""):
        return Step("other")
    messages, choices = _listed_events(attributes)
    step.inputs, step.outputs = (*step.inputs, messages), (*step.outputs, choices)
    return with_usage(step, mapping(response.get("usage")))
