"""A scripted reply in each provider's wire format, whole and as a stream."""

import json
from dataclasses import dataclass

from groundwire.testing import Reply, Script


@dataclass
class Protocol:
    request: dict
    script: Script
    reply: Reply
    number: int
    ending = b""


class Chat(Protocol):
    """Each choice after the first takes another reply from the script."""

    ending = b"data: [DONE]\n\n"

    def whole(self):
        choices = [
            {
                "index": index,
                "message": {"role": "assistant", "content": reply.text or None, **self._calls(reply)},
                "logprobs": self._logprobs(reply.text),
                "finish_reason": "tool_calls" if reply.calls else "stop",
            }
            for index, reply in self._replies()
        ]
        return {**self._head("chat.completion"), "choices": choices, "usage": self._usage()}

    def events(self):
        for index, reply in self._replies():
            yield self._chunk(index, {"role": "assistant", "content": ""})
            for text in self.script.chunks(reply):
                yield self._chunk(index, {"content": text}, logprobs=self._logprobs(text))
            for position, call in enumerate(self._calls(reply).get("tool_calls", [])):
                opening = {**call, "index": position, "function": {**call["function"], "arguments": ""}}
                yield self._chunk(index, {"tool_calls": [opening]})
                rest = {"index": position, "function": {"arguments": call["function"]["arguments"]}}
                yield self._chunk(index, {"tool_calls": [rest]})
            yield self._chunk(index, {}, finish_reason="tool_calls" if reply.calls else "stop")
        if (self.request.get("stream_options") or {}).get("include_usage"):
            yield {**self._head("chat.completion.chunk"), "choices": [], "usage": self._usage()}

    def _replies(self):
        others = [self.script.reply_to(self.request) for _ in range((self.request.get("n") or 1) - 1)]
        return enumerate([self.reply, *others])

    def _head(self, kind):
        return {"id": f"chatcmpl-{self.number}", "object": kind, "created": 1, "model": self.request["model"]}

    def _chunk(self, index, delta, **more):
        choice = {"index": index, "delta": delta, "finish_reason": None, **more}
        return {**self._head("chat.completion.chunk"), "choices": [choice]}

    def _calls(self, reply):
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in reply.calls
        ]
        return {"tool_calls": calls} if calls else {}

    def _logprobs(self, text):
        token = {"token": text, "logprob": -0.5, "bytes": None, "top_logprobs": []}
        return {"content": [token]} if self.request.get("logprobs") else None

    def _usage(self):
        read, written = self.reply.input_tokens, self.reply.output_tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


class Responses(Protocol):
    def whole(self):
        read, written = self.reply.input_tokens, self.reply.output_tokens
        usage = {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        return {
            "id": f"resp_{self.number}",
            "object": "response",
            "created_at": 1,
            "model": self.request["model"],
            "status": "completed",
            "output": self._output(),
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": usage,
        }

    def events(self):
        for number, (kind, fields) in enumerate(self._events()):
            yield {"type": f"response.{kind}", "sequence_number": number, **fields}

    def _events(self):
        opening = {**self.whole(), "status": "in_progress", "output": [], "usage": None}
        yield "created", {"response": opening}
        yield "in_progress", {"response": opening}
        for index, item in enumerate(self._output()):
            at = {"output_index": index, "item_id": item["id"]}
            empty = {"content": []} if item["type"] == "message" else {"arguments": ""}
            yield "output_item.added", {"output_index": index, "item": {**item, **empty, "status": "in_progress"}}
            if item["type"] == "message":
                yield from self._text_events({**at, "content_index": 0}, item["content"][0])
            else:
                yield "function_call_arguments.delta", {**at, "delta": item["arguments"]}
                yield "function_call_arguments.done", {**at, "name": item["name"], "arguments": item["arguments"]}
            yield "output_item.done", {"output_index": index, "item": item}
        yield "completed", {"response": self.whole()}

    def _text_events(self, at, part):
        yield "content_part.added", {**at, "part": {**part, "text": "", "logprobs": []}}
        for text in self.script.chunks(self.reply):
            yield "output_text.delta", {**at, "delta": text, "logprobs": self._logprobs(text)}
        yield "output_text.done", {**at, "text": part["text"], "logprobs": part["logprobs"]}
        yield "content_part.done", {**at, "part": part}

    def _output(self):
        text = self.reply.text
        part = {"type": "output_text", "text": text, "annotations": [], "logprobs": self._logprobs(text)}
        message = {"type": "message", "id": f"msg_{self.number}", "role": "assistant", "content": [part]}
        calls = [
            {
                "type": "function_call",
                "id": f"fc_{self.number}_{index}",
                "call_id": call.id,
                "name": call.name,
                "arguments": call.arguments,
            }
            for index, call in enumerate(self.reply.calls)
        ]
        return [{**item, "status": "completed"} for item in ([message] if text else []) + calls]

    def _logprobs(self, text):
        token = {"token": text, "logprob": -0.5, "bytes": [], "top_logprobs": []}
        return [token] if self.request.get("top_logprobs") else []


class Messages(Protocol):
    def whole(self):
        return {
            "id": f"msg_{self.number}",
            "type": "message",
            "role": "assistant",
            "model": self.request["model"],
            "content": self._content(),
            "stop_reason": "tool_use" if self.reply.calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": self.reply.input_tokens, "output_tokens": self.reply.output_tokens},
        }

    def events(self):
        whole = self.whole()
        usage = {**whole["usage"], "output_tokens": 1}
        yield {"type": "message_start", "message": {**whole, "content": [], "stop_reason": None, "usage": usage}}
        for index, block in enumerate(whole["content"]):
            empty, deltas = self._in_pieces(block)
            yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": self.reply.output_tokens}}
        yield {"type": "message_stop"}

    def _in_pieces(self, block):
        if block["type"] == "text":
            return {"text": ""}, ({"type": "text_delta", "text": text} for text in self.script.chunks(self.reply))
        if block["type"] == "tool_use":
            return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        thought = {"type": "thinking_delta", "thinking": block["thinking"]}
        return {"thinking": "", "signature": ""}, [thought, {"type": "signature_delta", "signature": "signed"}]

    def _content(self):
        """Asked to think, this model thinks what it then says."""
        text = self.reply.text
        thoughts = [{"type": "thinking", "thinking": text, "signature": "signed"}]
        calls = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments or "{}")}
            for call in self.reply.calls
        ]
        said = [{"type": "text", "text": text}] if text else []
        return (thoughts if self.request.get("thinking") else []) + said + calls


PROTOCOLS = {"completions": Chat, "responses": Responses, "messages": Messages}
