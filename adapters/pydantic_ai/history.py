"""Read Pydantic AI's messages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart

from groundwire import Conversation, Message, ToolCall
from groundwire.formats.blocks import as_text
from groundwire.formats.neutral import Role
from groundwire.formats.results import read_result

from .._shared.attempts import Record
from .._shared.delegation import Delegation, remembered, with_delegations

METADATA_KEY = "groundwire"
DELEGATIONS_KEY = "groundwire_delegations"
"""On a response: what lay behind the results that it follows, by call id."""

# Retry feedback is absent: it quotes the model's own output.
_ROLES: dict[str, Role] = {"system-prompt": "system", "instruction-delta": "system", "user-prompt": "user"}


def read_history(
    messages: Sequence[ModelMessage], instructions: str | None = None, latest: Mapping[str, Delegation] | None = None
) -> Conversation:
    """`latest` are the delegations that no response records yet."""
    is_compacted = any(part.part_kind == "compaction" for message in messages for part in message.parts)
    read = [Message("system", instructions)] if instructions else []
    requested: list[Message] = []
    for message in messages:
        if isinstance(message, ModelResponse):
            records = (message.metadata or {}).get(DELEGATIONS_KEY, {})
            read += _delegated(requested, {key: Delegation.from_json(each) for key, each in records.items()})
            calls = tuple(read_call(part) for part in message.parts if isinstance(part, ToolCallPart))
            read += [*provided(message), Message("assistant", message.text or "", calls=calls)]
            requested = []
        else:
            requested += [each for part in message.parts for each in read_request_part(part)]
    read += _delegated(requested, latest or {})
    return Conversation(tuple(read), gaps=("earlier turns were compacted",) if is_compacted else ())


def turn_records(messages: Sequence[ModelMessage]) -> Iterator[Record]:
    """Read from the turn's own messages, so that a re-ask outlives a deferred tool call or a restart."""
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            yield (message.metadata or {}).get(METADATA_KEY, {})
        elif {part.part_kind for part in message.parts} & {"user-prompt", "tool-return"} == {"user-prompt"}:
            break


def read_call(part: Any) -> ToolCall:
    return ToolCall(part.tool_call_id, part.tool_name, part.args_as_json_str())


def provided(response: ModelResponse) -> Iterator[Message]:
    """The calls and results of provider-side tools, and the passages that the provider quotes from their pages."""
    for call, result in response.native_tool_calls:
        yield Message("assistant", calls=(read_call(call),))
        fields = {"name": result.tool_name, "id": result.tool_call_id, "is_error": _has_failed(result)}
        yield read_result({**fields, "content": result.content}, is_hosted=True)
    citations = [citation for part in response.parts for citation in getattr(part, "citations", None) or ()]
    pages = [source for citation in citations for source in citation.sources if source.kind == "web"]
    for excerpt in dict.fromkeys(excerpt for page in pages for excerpt in page.excerpts):
        yield Message("tool", excerpt, name="web_search")


def read_request_part(part: Any) -> Iterator[Message]:
    if part.part_kind == "tool-return":
        text = as_text(part.content) if _has_failed(part) else part.model_response_str()
        result = Message("tool", text, part.tool_name, part.tool_call_id, is_error=_has_failed(part))
        yield replace(result, unread=_has_document(part.content))
    elif part.part_kind == "capability" and part.source.source_kind != "model":
        yield Message("document", _text_in(part.model_content()), name=part.kind)
    elif role := _ROLES.get(part.part_kind):
        if _has_document(part.content):
            yield Message("document", unread=True)
        yield Message(role, _text_in(part.content))


def _delegated(messages: list[Message], delegations: Mapping[str, Delegation]) -> Iterator[Message]:
    return with_delegations(messages, lambda result: delegations.get(result.call_id or "") or remembered.find(result))


def _has_failed(result: Any) -> bool:
    return bool(getattr(result, "outcome", "success") != "success")


def _items(content: Any) -> Sequence[Any]:
    return content if isinstance(content, list | tuple) else [content]


def _has_document(content: Any) -> bool:
    return any(
        getattr(item, "is_document", False) or getattr(item, "kind", None) in ("document-url", "uploaded-file")
        for item in _items(content)
    )


def _text_in(content: Any) -> str:
    texts = (getattr(item, "content", item) for item in _items(content))
    return "\n".join(text for text in texts if isinstance(text, str))
