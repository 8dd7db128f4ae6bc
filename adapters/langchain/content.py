"""Edit a message's content without disturbing the blocks that are not text."""

from collections.abc import Collection
from typing import Any

Block = str | dict[Any, Any]
Content = str | list[Block]

_REASONING = ("reasoning", "reasoning_content", "redacted_thinking", "thinking")


def is_text(block: Block) -> bool:
    return isinstance(block, str) or block.get("type") == "text"


def is_reasoning(block: Block) -> bool:
    return isinstance(block, dict) and block.get("type") in _REASONING


def with_refusals_as_text(content: Content, refusal: str | None) -> Content:
    """A reader sees a refusal, whether it is a block or, as `refusal`, stands beside the content."""
    if isinstance(content, str):
        return content + (refusal or "")
    return [*(_refusal_as_text(block) for block in content), *_text_block(refusal or "")]


def with_text(content: Content, text: str) -> Content:
    """The content, with text blocks that spell `text`.

    A block whose words all remain is kept whole, so the offsets of its citations stay true.
    """
    if isinstance(content, str):
        return text
    last = max((index for index, block in enumerate(content) if is_text(block)), default=None)
    if last is None:
        return [*content, *_text_block(text)]
    edited: list[Block] = []
    cursor = 0
    for index, block in enumerate(content):
        if not is_text(block):
            edited.append(block)
            continue
        words = block if isinstance(block, str) else block.get("text", "")
        if words and (start := text.find(words, cursor)) >= 0:
            edited += [*_text_block(text[cursor:start]), block]
            cursor = start + len(words)
        if index == last:
            edited += _text_block(text[cursor:])
    return edited


def without_calls(content: Content, call_ids: Collection[str | None]) -> Content:
    if isinstance(content, str):
        return content
    return [
        block
        for block in content
        if isinstance(block, str) or is_text(block) or (block.get("call_id") or block.get("id") or "") not in call_ids
    ]


def without_reasoning(content: Content, *, keep_signed: bool) -> Content:
    """Providers refuse to continue from a tool call whose signed reasoning is missing, hence `keep_signed`."""
    if isinstance(content, str):
        return content
    kept: list[Block] = []
    for block in content:
        if isinstance(block, str) or not is_reasoning(block) or (keep_signed and _is_signed(block)):
            kept.append(block)
        elif "id" in block:  # OpenAI wants the item back, but not its words
            wordless = {key: value for key, value in block.items() if key not in ("content", "reasoning")}
            kept.append(wordless | {"summary": []} if "summary" in block else wordless)
    return kept


def _refusal_as_text(block: Block) -> Block:
    inner = block.get("value") if isinstance(block, dict) and block.get("type") == "non_standard" else block
    if isinstance(inner, dict) and inner.get("type") == "refusal":
        return {"type": "text", "text": inner.get("refusal") or ""}
    return block


def _is_signed(block: dict[str, Any]) -> bool:
    details = {**block, **block.get("extras", {}), **block.get("reasoning_content", {})}
    return "signature" in details or block["type"] == "redacted_thinking"


def _text_block(text: str) -> list[Block]:
    return [{"type": "text", "text": text}] if text else []
