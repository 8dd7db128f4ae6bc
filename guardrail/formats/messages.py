"""Read one message of the OpenAI Chat, OpenAI Responses, Anthropic or LangChain format."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..conversation import FEEDBACK_MARKER, Message, Role
from ..errors import ConversationError
from .blocks import HOSTED_RESULTS, as_mapping, as_text, optional_text, read_call, read_content, read_result

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
    "document": "document",
    "summary": "summary",
}
_SILENT_ITEMS = ("reasoning", "item_reference", "compaction", "mcp_", "remove")


def read_message(raw: object) -> Iterator[Message]:
    if isinstance(raw, Message):
        yield raw
        return
    if isinstance(raw, tuple) and len(raw) == 2:
        raw = {"role": raw[0], "content": raw[1]}
    if (message := as_mapping(raw)) is None:
        raise ConversationError(f"a message must be an object, not {type(raw).__name__}")
    kind = str(message.get("type") or "")
    label = str(message.get("role") or kind).lower().removesuffix("messagechunk")
    if (inner := _unwrap(message)) is not None:
        for item in inner:
            yield from read_message(item)
    elif label in _ROLES:
        yield from _read_spoken(message, _ROLES[label])
    elif kind in ("function_call", "custom_tool_call"):
        yield Message("assistant", calls=(read_call(message),))
    elif kind in HOSTED_RESULTS or kind.endswith("_call_output"):
        yield read_result(message)
    elif not label:
        raise ConversationError("the message has no role")
    elif not kind.endswith("_call") and not kind.startswith(_SILENT_ITEMS):
        raise ConversationError(f"unknown role {label!r}; expected system, user, assistant or tool")


def _unwrap(message: Mapping[str, Any]) -> list[object] | None:
    """The messages inside a whole API response or a serialised LangChain message."""
    if "role" in message or "content" in message:
        return None
    if isinstance(choices := message.get("choices"), list):
        return [(as_mapping(choice) or {}).get("message") for choice in choices[:1]]
    if message.get("object") == "response" and isinstance(message.get("output"), list):
        return list(message["output"])
    if isinstance(fields := message.get("data"), Mapping):
        return [{"type": message.get("type"), **fields}]
    return [message["kwargs"]] if "lc" in message and "kwargs" in message else None


def _read_spoken(message: Mapping[str, Any], role: Role) -> Iterator[Message]:
    if role == "tool":
        yield read_result(message)
        return
    if role == "document":
        yield Message(role, as_text(message.get("content")), name=optional_text(message.get("name")))
        return
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal"}:
        raise ConversationError("the message has no content")
    content = read_content(message.get("content"))
    yield from content.carried
    if role == "assistant":
        listed = message.get("tool_calls") or ([message["function_call"]] if message.get("function_call") else [])
        if not isinstance(listed, list | tuple):
            raise ConversationError(f"tool_calls must be a list, not {type(listed).__name__}")
        calls = tuple(map(read_call, listed)) or tuple(content.calls)
        yield Message(role, "".join(content.texts) or as_text(message.get("refusal")), calls=calls)
        return
    if (as_mapping(message.get("additional_kwargs")) or {}).get("lc_source") == "summarization":
        role = "summary"
    if content.texts:
        # Feedback goes last, where it cannot hide the user's own words.
        yield Message(role, "\n".join(sorted(content.texts, key=lambda text: text.startswith(FEEDBACK_MARKER))))
