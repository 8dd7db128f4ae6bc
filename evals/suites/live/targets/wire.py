"""Messages and usage in the OpenAI chat format, which every kind of target can be spoken to in."""

from collections.abc import Sequence
from typing import Any

from groundwire import Message
from groundwire.formats import read_messages
from groundwire.formats.blocks import as_mapping
from groundwire.formats.writing import write_message

from ....replay.prices import Prices
from ..meter import Charge

_KEYS = ("role", "content", "tool_calls", "tool_call_id")


def chat_messages(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Without the guard's own roles and keys, which providers refuse."""
    written = [{key: value for key, value in write_message(message).items() if key in _KEYS} for message in messages]
    return [{**each, "role": "user"} if each["role"] in ("document", "summary") else each for each in written]


def new_messages(returned: object, sent: Sequence[Message]) -> list[Message]:
    """What an agent added, whether or not it returns the conversation that it was given."""
    given = {call.id for message in _last_turn(sent) for call in message.calls}
    return [
        message
        for message in _last_turn(read_messages(returned))
        if message.call_id not in given and not any(call.id in given for call in message.calls)
    ]


def _last_turn(messages: Sequence[Message]) -> Sequence[Message]:
    asked = [position for position, message in enumerate(messages) if message.role in ("user", "system")]
    return messages[asked[-1] + 1 :] if asked else messages


def bill(charge: Charge, usage: object, model: str | None, prices: Prices) -> None:
    """Fill in a charge. Counts that are missing leave its cost unknown, not zero."""
    counts = as_mapping(usage) or {}

    def count(*keys: str) -> int | None:
        return next((counts[key] for key in keys if type(counts.get(key)) is int and counts[key] >= 0), None)

    charge.input_tokens = count("prompt_tokens", "input_tokens")
    charge.output_tokens = count("completion_tokens", "output_tokens")
    counts = as_mapping(counts.get("prompt_tokens_details") or counts.get("input_token_details")) or {}
    charge.cost = prices.cost(model, charge.input_tokens, charge.output_tokens, count("cached_tokens", "cache_read"))
