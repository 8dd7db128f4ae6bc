"""A model's reply as the guard reads it, and the message that is delivered in its place."""

import json
from collections.abc import Collection, Iterable
from functools import reduce
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_usage
from langchain_core.messages.tool import tool_call_chunk

from groundwire import Outcome

from .._shared.attempts import Attempts, Record, is_untouched, record_of
from .content import (
    Block,
    Content,
    as_blocks,
    before_changes,
    hosted_work,
    is_call,
    is_standard,
    is_text,
    streamed_text,
    text_block,
    unbound,
    with_refusals_as_text,
    with_text,
)

METADATA_KEY = "groundwire"

# Other metadata can spell out a draft (logprobs), or lead to the provider's stored copy of one (a response id).
_SAFE_METADATA = ("finish_reason", "model", "model_name", "model_provider", "output_version", "stop_reason")
_GEMINI_SEARCH = "grounding_metadata"


class Reply:
    """One attempt. The arguments of a call to one of `answer_tools` are a structured answer."""

    def __init__(self, message: AIMessage, answer_tools: Collection[str] = (), response: Any = None) -> None:
        self.message, self._answer_tools = message, answer_tools
        self.response = response
        """What the message came in, for the caller to have back."""
        self.answers = [call for call in message.tool_calls if call["name"] in answer_tools]
        self._spoken = _spoken(message)
        self.graded = self._with_answers_as_text() if self.answers else self._spoken

    def hosted_work(self) -> list[BaseMessage]:
        """What the provider's own tools did for it, as a message for a re-ask to see."""
        work = hosted_work(self.message.content)
        return [_scrubbed(AIMessage(work), self.message)] if work else []

    def carried_into(self, later: "Reply") -> "Reply":
        work, metadata = hosted_work(self.message.content), later.message.response_metadata
        if search := metadata.get(_GEMINI_SEARCH) or self.message.response_metadata.get(_GEMINI_SEARCH):
            metadata = {**metadata, _GEMINI_SEARCH: search}
        content = [*work, *as_blocks(later.message.content)] if work else later.message.content
        message = later.message.model_copy(update={"content": content, "response_metadata": metadata})
        return Reply(message, later._answer_tools, later.response)

    def is_delivered(self, outcome: Outcome) -> bool:
        """Whether the outcome is this reply's answer, word for word."""
        return outcome.reply is self.graded and outcome.text == self.graded.text

    def deliver(self, outcome: Outcome, *, was_reasked: bool) -> AIMessage:
        """The message with the outcome's text, and nothing that could quote a rejected draft."""
        given = self.message
        if is_untouched(outcome):
            return unbound(given) if was_reasked else given
        if outcome.reply is not self.graded:
            content: Content = [*(work := hosted_work(given.content)), *text_block(outcome.text)]
            content = content if work or is_standard(given) else outcome.text
            return _scrubbed(AIMessage(content, id=given.id, name=given.name), given)
        message = self._edited(None if self.is_delivered(outcome) else outcome.text, was_reasked=was_reasked)
        message = unbound(message) if was_reasked else message
        return _scrubbed(message, given) if outcome.action in ("reask", "redact") else message

    def _with_answers_as_text(self) -> AIMessage:
        parts: list[object] = [call["args"] for call in self.answers]
        if self._spoken.text.strip():
            parts.insert(0, self._spoken.text)
        text = json.dumps(parts[0] if len(parts) == 1 else parts, ensure_ascii=False, default=str)
        return self._edited(text, was_reasked=True)

    def _edited(self, text: str | None, *, was_reasked: bool) -> AIMessage:
        """Other text takes the place of the structured answers too. None leaves both."""
        dropped = [] if text is None else self.answers
        dropped_ids = {call["id"] for call in dropped}
        calls = [call for call in self.message.tool_calls if call not in dropped]

        def is_changed(block: Block) -> bool:
            return is_call(block, dropped_ids) or (text is not None and is_text(block))

        content = before_changes(self._spoken.content, is_changed, has_calls=bool(calls), was_reasked=was_reasked)
        extras = {} if dropped else dict(self._spoken.additional_kwargs)
        if text is not None:
            kept = content if isinstance(content, str) else [each for each in content if not is_call(each, dropped_ids)]
            content = with_text(kept, text if text.strip() else "")
            extras.pop("parsed", None)
        return self._spoken.model_copy(update={"content": content, "tool_calls": calls, "additional_kwargs": extras})


def delivered(attempts: Attempts[Reply], earlier: Iterable[Record]) -> AIMessage:
    """The message to deliver, with its verdict and every attempt's tokens."""
    usages = [reply.message.usage_metadata for reply in attempts.replies if reply.message.usage_metadata]
    message = attempts.source.deliver(attempts.outcome, was_reasked=bool(attempts.gate.reasks_used))
    totals = {
        "response_metadata": {**message.response_metadata, **verdict_metadata(attempts.outcome, earlier)},
        "usage_metadata": reduce(add_usage, usages) if usages else None,
    }
    return message.model_copy(update=totals)


def verdict_metadata(outcome: Outcome, earlier: Iterable[Record]) -> dict[str, Any]:
    """Bare tool calls have no verdict, unless a re-ask made them: the turn's budget is counted from it."""
    return {METADATA_KEY: record_of(outcome, earlier)} if outcome.verdict.graders or outcome.attempts > 1 else {}


def last_chunk(message: AIMessage, sent: str) -> AIMessageChunk:
    """What completes the message for a client that has been sent the start of its text."""
    content: Content = message.content
    if sent:  # a client may add up the chunks and send them back, with the text now ahead of its reasoning
        rest = streamed_text(message.text[len(sent) :], message)
        others = [block for block in as_blocks(before_changes(content, is_text)) if not is_text(block)]
        content = [*as_blocks(rest), *others] if others else rest
    calls = [(call["name"], json.dumps(call["args"], default=str), call["id"]) for call in message.tool_calls]
    unparsed = [(call["name"], call["args"], call["id"]) for call in message.invalid_tool_calls]
    return AIMessageChunk(
        content=content,
        id=message.id,
        name=message.name,
        additional_kwargs=message.additional_kwargs,
        response_metadata=message.response_metadata,
        usage_metadata=message.usage_metadata,
        tool_call_chunks=[
            tool_call_chunk(name=name, args=arguments, id=call_id, index=index)
            for index, (name, arguments, call_id) in enumerate([*calls, *unparsed])
        ],
        chunk_position="last",
    )


def _spoken(message: AIMessage) -> AIMessage:
    """The message with all that a reader sees as its text, where it can be graded and edited."""
    extras = dict(message.additional_kwargs)
    content = with_refusals_as_text(message.content, extras.pop("refusal", None))
    if content == message.content:
        return message
    return message.model_copy(update={"content": content, "additional_kwargs": extras})


def _scrubbed(message: AIMessage, original: BaseMessage) -> AIMessage:
    """Providers want a call back with its signature or its reasoning, and a parser wants the parsed answer."""
    extras = {
        key: value
        for key, value in message.additional_kwargs.items()
        if key == "parsed" or (message.tool_calls and key != "audio")
    }
    metadata = {key: value for key, value in original.response_metadata.items() if key in _SAFE_METADATA}
    return message.model_copy(
        update={"additional_kwargs": extras, "response_metadata": metadata, "invalid_tool_calls": []}
    )
