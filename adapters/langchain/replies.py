"""A model's reply as the guard reads it, and the message that is delivered in its place."""

import json
from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_usage
from langchain_core.messages.tool import tool_call_chunk

from groundwire import Outcome

from ..options import is_untouched
from .content import Content, is_text, with_refusals_as_text, with_text, without_calls, without_reasoning

METADATA_KEY = "groundwire"

# Other metadata can spell out a draft (logprobs), or lead to the provider's stored copy of one (a response id).
_SAFE_METADATA = ("finish_reason", "model", "model_name", "model_provider", "output_version", "stop_reason")
_MAY_QUOTE_A_DRAFT = ("audio", "parsed", "reasoning", "reasoning_content", "reasoning_details")


class Reply:
    """One attempt. The arguments of a call to one of `answer_tools` are a structured answer."""

    def __init__(self, message: AIMessage, answer_tools: Collection[str] = (), response: Any = None) -> None:
        self.message = message
        self.response = response
        """What the message came in, for the caller to have back."""
        self.answers = [call for call in message.tool_calls if call["name"] in answer_tools]
        self._spoken = _spoken(message)
        self.graded = self._with_answers_as_text() if self.answers else self._spoken

    def is_delivered(self, outcome: Outcome) -> bool:
        """Whether the outcome is this reply's answer, word for word."""
        return outcome.reply is self.graded and outcome.text == self.graded.text

    def _with_answers_as_text(self) -> AIMessage:
        parts: list[object] = [call["args"] for call in self.answers]
        if self._spoken.text.strip():
            parts.insert(0, self._spoken.text)
        text = json.dumps(parts[0] if len(parts) == 1 else parts, ensure_ascii=False, default=str)
        return _revised(self._without_answers(), text)

    def _without_answers(self) -> AIMessage:
        calls = [call for call in self.message.tool_calls if call not in self.answers]
        content = without_calls(self._spoken.content, {call["id"] for call in self.answers})
        return self.message.model_copy(update={"content": content, "tool_calls": calls, "additional_kwargs": {}})

    def deliver(self, outcome: Outcome) -> AIMessage:
        """The message with the outcome's text, and nothing that could quote a rejected draft."""
        if outcome.reply is not self.graded:
            return _scrubbed(AIMessage(outcome.text, id=self.message.id, name=self.message.name), self.message)
        message = self.message if is_untouched(outcome) else self._spoken
        if not self.is_delivered(outcome):
            message = _revised(self._without_answers() if self.answers else message, outcome.text)
        return _scrubbed(message, self.message) if outcome.action in ("reask", "redact") else message


def delivered(outcome: Outcome, replies: Sequence[Reply]) -> tuple[AIMessage, Reply]:
    """The message to deliver, with its verdict and every attempt's tokens, and the reply it was made from."""
    source = next((reply for reply in replies if reply.graded is outcome.reply), replies[-1])
    usages = [reply.message.usage_metadata for reply in replies if reply.message.usage_metadata]
    message = source.deliver(outcome)
    totals = {
        "response_metadata": {**message.response_metadata, **verdict_metadata(outcome)},
        "usage_metadata": reduce(add_usage, usages) if usages else None,
    }
    return message.model_copy(update=totals), source


def verdict_metadata(outcome: Outcome) -> dict[str, Any]:
    """Bare tool calls have no verdict, unless a re-ask made them: the turn's budget is counted from it."""
    return {METADATA_KEY: outcome.to_dict()} if outcome.verdict.graders or outcome.attempts > 1 else {}


def last_chunk(message: AIMessage, sent: str) -> AIMessageChunk:
    """What completes the message for a client that has been sent the start of its text."""
    content: Content = message.content
    if sent:
        rest = message.text[len(sent) :]
        others = [] if isinstance(content, str) else [block for block in content if not is_text(block)]
        content = [{"type": "text", "text": rest}] * bool(rest) + others if others else rest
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


def _revised(message: AIMessage, text: str) -> AIMessage:
    return message.model_copy(update={"content": with_text(message.content, text)})


def _scrubbed(message: AIMessage, original: BaseMessage) -> AIMessage:
    continues = bool(message.tool_calls)
    extras = message.additional_kwargs if continues else {}
    metadata = original.response_metadata
    return message.model_copy(
        update={
            "content": without_reasoning(message.content, keep_signed=continues),
            "additional_kwargs": {key: value for key, value in extras.items() if key not in _MAY_QUOTE_A_DRAFT},
            "response_metadata": {key: metadata[key] for key in _SAFE_METADATA if key in metadata},
            "invalid_tool_calls": [],
        }
    )
