"""Read one message: OpenAI Chat or Responses, Anthropic, Gemini, Bedrock Converse, LangChain or the Vercel AI SDK."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..errors import ConversationError
from .blocks import Block, as_mapping, as_text, first_of
from .hosted import gemini_search, read_hosted
from .neutral import FEEDBACK_MARKER, Message, Role, ToolCall
from .pairing import paired
from .parts import Lost, Part, read_call, read_parts
from .results import read_result

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
    "document": "document",
    "summary": "summary",
}
_CONTENT_KEYS = frozenset(("content", "parts", "tool_calls", "function_call", "refusal"))
_BUILT_IN_CALLS = ("computer_call", "local_shell_call", "shell_call", "apply_patch_call")
_ITEMS_HELD_BY_THE_PROVIDER = ("item_reference", "compaction")


def read_message(raw: object) -> Iterator[Message]:
    if isinstance(raw, Message):
        yield raw
        return
    if isinstance(raw, tuple) and len(raw) == 2:
        raw = {"role": raw[0], "content": raw[1]}
    if (message := as_mapping(raw)) is None:
        raise ConversationError(f"a message must be an object, not {type(raw).__name__}")
    kind = str(message.get("type") or "")
    # Gemini lets the user's role be left out.
    label = str(message.get("role") or kind or ("user" if "parts" in message else ""))
    label = label.lower().removesuffix("messagechunk")
    if (inner := _unwrap(message)) is not None:
        yield from read_message(inner)
    elif message.get("object") == "response" and isinstance(message.get("output"), list):
        yield from read_reply(message["output"])
    elif label in _ROLES and kind != "additional_tools":
        yield from _read_spoken(message, _ROLES[label])
    elif kind == "additional_tools" or (label == kind != "" and _is_item(message)):
        yield from _read_item({**message, "type": kind})
    elif label:
        raise ConversationError(f"unknown role {label!r}; expected system, user, assistant or tool")
    else:
        raise ConversationError("the message has no role")


def read_reply(items: Iterable[object]) -> Iterator[Message]:
    """One reply given as several items: its provider-side results, then all of its text and calls as one message."""
    read = paired([message for item in items for message in read_message(item)])
    if any(message.role in ("user", "system") for message in read):
        raise ConversationError("a reply must be the assistant's")
    answered = {message.call_id for message in read if message.role == "tool"}
    calls = [call for message in read for call in message.calls]
    if settled := tuple(call for call in calls if call.id in answered):
        yield Message("assistant", calls=settled)
    yield from (message for message in read if message.role != "assistant")
    text = "\n\n".join(message.text for message in read if message.role == "assistant" and message.text)
    yield Message("assistant", text, calls=tuple(call for call in calls if call.id not in answered))


def _unwrap(message: Block) -> object:
    """The message inside a provider's whole response, or inside a serialised LangChain message."""
    if "role" in message or "content" in message:
        return None
    if isinstance(choices := message.get("choices"), list):
        return next(((as_mapping(choice) or {}).get("message") for choice in choices), None)
    if isinstance(candidates := message.get("candidates"), list) and candidates:
        candidate = as_mapping(candidates[0]) or {}
        content = as_mapping(candidate.get("content")) or {}
        return {"role": "model", "parts": content.get("parts"), "response_metadata": candidate}
    if "stopReason" in message:
        return (as_mapping(message.get("output")) or {}).get("message")
    if isinstance(fields := message.get("data"), dict):
        return {"type": message.get("type"), **fields}
    return message.get("kwargs") if "lc" in message else None


def _is_item(message: Block) -> bool:
    """An item of the Responses API has a type and no role. One with words of its own is a message, misspelt."""
    return message["type"] in ("reasoning", "remove", "compaction") or not message.get("content")


def _read_item(item: Block) -> Iterator[Message]:
    kind = item["type"]
    if kind in ("function_call", "custom_tool_call"):
        yield Message("assistant", calls=(_read_listed_call(item),))
    elif kind in _BUILT_IN_CALLS:
        yield Message(
            "assistant", calls=(read_call({**item, "name": kind, "input": first_of(item, "action", "operation")}),)
        )
    elif hosted := read_hosted(item):
        yield from hosted
    elif kind.endswith("_call_output"):
        yield read_result(item)
    elif kind in _ITEMS_HELD_BY_THE_PROVIDER:
        yield Message("document", name=kind, unread=True)
    elif kind == "current_time_reminder":
        yield Message("document", as_text(item.get("current_time")), name=kind)


def _read_spoken(message: Block, role: Role) -> Iterator[Message]:
    content = first_of(message, "content", "parts")
    if role == "document":
        yield replace(read_result(message), role=role)
        return
    if role == "tool" and not _holds_results(message):
        yield read_result(message)
        return
    if _CONTENT_KEYS.isdisjoint(message):
        if role == "system" and "output_config" in message:  # Anthropic's way to change a setting part-way
            return
        raise ConversationError("the message has no content")
    parts = _read_content(content)
    texts = [part for part in parts if isinstance(part, str)]
    if metadata := as_mapping(message.get("response_metadata")):
        yield from gemini_search(metadata)
    yield from (part for part in parts if isinstance(part, Message))
    if role == "assistant":
        calls = _listed_calls(message) or tuple(part for part in parts if isinstance(part, ToolCall))
        yield Message(role, "".join(texts) or as_text(message.get("refusal")), calls=calls)
    elif texts and role != "tool":
        is_summary = (as_mapping(message.get("additional_kwargs")) or {}).get("lc_source") == "summarization"
        texts.sort(key=lambda text: text.startswith(FEEDBACK_MARKER))  # so that it cannot hide the user's own words
        yield Message("summary" if is_summary else role, "\n".join(texts))


def _holds_results(message: Block) -> bool:
    """Whether a tool's message has a part for each result, as Gemini's and the Vercel AI SDK's do."""
    if isinstance(message.get("parts"), list):
        return True
    parts = map(as_mapping, message["content"]) if isinstance(message.get("content"), list) else ()
    return any(part and part.get("type") == "tool-result" for part in parts)


def _read_content(content: object) -> list[Part]:
    """A recording may lack some content. A message that is given to the guard may not."""
    if content is None or isinstance(content, str):
        return [content or ""]
    if not isinstance(content, list | tuple):
        raise ConversationError(f"content must be text or a list of blocks, not {type(content).__name__}")
    for index, block in enumerate(content):
        if not isinstance(block, str) and as_mapping(block) is None:
            raise ConversationError(f"content[{index}] must be text or a block, not {type(block).__name__}")
    return list(map(_whole, read_parts(content)))


def _whole(part: Part) -> Part:
    if isinstance(part, ToolCall):
        return _named(part)
    if not isinstance(part, Lost):
        return part
    if part.result is None:
        raise ConversationError("a text block has no text")
    return part.result


def _listed_calls(message: Block) -> tuple[ToolCall, ...]:
    listed = message.get("tool_calls") or ([message["function_call"]] if message.get("function_call") else [])
    if not isinstance(listed, list | tuple):
        raise ConversationError(f"tool_calls must be a list, not {type(listed).__name__}")
    return tuple(map(_read_listed_call, listed))


def _read_listed_call(raw: object) -> ToolCall:
    return _named(read_call(as_mapping(raw) or {}))


def _named(call: ToolCall) -> ToolCall:
    if not call.name:
        raise ConversationError("a tool call has no name")
    return call
