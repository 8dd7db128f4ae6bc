"""Guard the LiteLLM proxy: `/chat/completions`, `/responses` and `/v1/messages`."""

import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import partial
from typing import Any

from groundwire import GroundwireError, Guard
from groundwire.errors import PolicyError, require

from .options import EvidenceOption, GuardOption, OnVerdictOption, Options
from .wire.call import Call
from .wire.chat import Chat
from .wire.dialect import Dialect, Json, Sourced, without
from .wire.messages import Messages
from .wire.relay import arelay
from .wire.responses import Responses
from .wire.sdk import sse

require("litellm", extra="litellm")

import litellm  # noqa: E402
from litellm.exceptions import GuardrailRaisedException  # noqa: E402
from litellm.integrations.custom_guardrail import CustomGuardrail  # noqa: E402
from litellm.types.guardrails import GuardrailEventHooks  # noqa: E402
from litellm.types.llms.openai import ResponsesAPIResponse  # noqa: E402
from litellm.types.utils import ModelResponse, ModelResponseStream  # noqa: E402

__all__ = ["Guardrail"]

# Each route is named after the router's method that serves it.
_DIALECTS: dict[str, Dialect] = {"acompletion": Chat(), "aresponses": Responses(), "anthropic_messages": Messages()}
_ALIASES = {"completion": "acompletion", "responses": "aresponses"}
_ANSWERLESS = ("embedding", "image", "moderation", "rerank", "speech", "transcription", "file", "vector_store", "mcp")
_ANSWERLESS += ("video", "ocr", "search", "container", "skill", "fine_tuning", "delete", "count_tokens", "compact")
_PER_CALL = ("litellm_logging_obj", "litellm_call_id")
_METADATA = ("metadata", "litellm_metadata")


class Guardrail(CustomGuardrail):
    """Name it in the proxy's config, or name a subclass that passes the options which YAML cannot hold.

    Args:
        guard: A guard, or a function of the proxy's request data that returns one.
        evidence: A function of the request data that returns sources from outside the messages.
        on_verdict: Called with the `Outcome` of each answer.
        policy: The path of a policy file, in place of `guard`.
        **settings: What the proxy passes to every guardrail.
    """

    def __init__(
        self,
        guard: GuardOption = None,
        *,
        evidence: EvidenceOption = None,
        on_verdict: OnVerdictOption = None,
        policy: str | None = None,
        **settings: Any,
    ) -> None:
        if guard and policy:
            raise PolicyError("give the guardrail a guard or a policy, not both")
        self._options = Options(Guard.from_file(policy) if policy else guard, evidence, on_verdict)
        # Whatever `mode` says: requests are vetted before the call, and answers after it.
        hooks = [GuardrailEventHooks.pre_call, GuardrailEventHooks.post_call]
        super().__init__(**{**settings, "event_hook": hooks})

    async def async_pre_call_hook(self, user_api_key_dict: Any, cache: Any, data: Json, call_type: Any) -> Json:
        name = str(getattr(call_type, "value", call_type))
        route = _ALIASES.get(name, name)
        if route not in _DIALECTS:
            if not self._options.always_observes and not any(word in route for word in _ANSWERLESS):
                raise self._refusal(f"{route} cannot be guarded; use /chat/completions, /responses or /v1/messages")
            return data
        try:
            request = self._call(route, data, user_api_key_dict).request
        except GroundwireError as error:
            raise self._refusal(str(error)) from None
        for key in data.keys() - request.keys():
            del data[key]
        data.update(request)
        return data

    async def async_post_call_success_hook(self, data: Json, user_api_key_dict: Any, response: Any) -> Any:
        if (route := _route_of(response)) is None:
            return response
        call, reply = self._call(route, data, user_api_key_dict), _as_json(response)
        delivered = await call.asettle(reply, partial(_ask, route))
        if isinstance(response, dict):
            return delivered | call.label
        if delivered is not reply:
            hidden = getattr(response, "_hidden_params", {})
            response = type(response)(**delivered)
            response._hidden_params = hidden
        return _labelled(response, call.label)

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: Any, request_data: Json
    ) -> AsyncGenerator[Any, None]:
        chunks = aiter(response)
        if (first := await anext(chunks, None)) is None:
            return
        if (route := _route_of(first)) is None:
            async for chunk in _starting_with(first, chunks):
                yield chunk
            return
        call = self._call(route, request_data, user_api_key_dict)
        events = _events(_starting_with(first, chunks))
        close = getattr(response, "aclose", events.aclose)
        async with aclosing(arelay(call, events, close, partial(_ask, route))) as relayed:
            async for event in relayed:
                yield _as_chunk(route, event)

    def _call(self, route: str, data: Json, key: Any) -> Call:
        return Call(self._options, _DIALECTS[route], data, caller=str(getattr(key, "api_key", None) or ""))

    def _refusal(self, message: str) -> Exception:
        return GuardrailRaisedException(guardrail_name=self.guardrail_name, message=message)


async def _ask(route: str, request: Json) -> Json:
    """Through the router, with the caller's metadata, so that the spend is logged against the same key."""
    from litellm.proxy import proxy_server

    metadata = {key: dict(request[key]) for key in _METADATA if request.get(key)}
    arguments = {**without(request, *_PER_CALL), **metadata, "num_retries": 0, "max_retries": 0}
    return _as_json(await getattr(proxy_server.llm_router or litellm, route)(**arguments))


def _route_of(reply: Any) -> str | None:
    """Judged from a reply, or from the first chunk of one."""
    if isinstance(reply, ModelResponse | ModelResponseStream):
        return "acompletion"
    if isinstance(reply, bytes | str):
        return "anthropic_messages" if "message_start" in str(reply) else None
    kind = _as_json(reply).get("type") if isinstance(reply, dict) or hasattr(reply, "type") else None
    kind = str(getattr(kind, "value", kind))
    if isinstance(reply, ResponsesAPIResponse) or kind.startswith("response."):
        return "aresponses"
    return "anthropic_messages" if kind in ("message", "message_start") else None


async def _starting_with(first: Any, rest: AsyncIterator[Any]) -> AsyncIterator[Any]:
    yield first
    async for chunk in rest:
        yield chunk


async def _events(chunks: AsyncIterator[Any]) -> AsyncGenerator[Json, None]:
    """Anthropic's events come as the bytes of server-sent events, cut anywhere."""
    unread = b""
    async for chunk in chunks:
        if not isinstance(chunk, bytes | str):
            yield Sourced(_as_json(chunk), chunk)
            continue
        *lines, unread = (unread + (chunk.encode() if isinstance(chunk, str) else chunk)).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and line[5:].strip() != b"[DONE]":
                yield json.loads(line[5:])


def _as_chunk(route: str, event: Json) -> Any:
    if route == "anthropic_messages":
        return sse(event)
    if isinstance(event, Sourced) and "groundwire" not in event.get("response", event):
        return event.source
    if route == "acompletion":
        return ModelResponseStream(**event)
    return litellm.OpenAIResponsesAPIConfig.get_event_model_class(event["type"])(**event)


def _labelled(response: Any, label: Json) -> Any:
    for name, value in label.items():
        setattr(response, name, value)
    return response


def _as_json(value: Any) -> Json:
    return dict(value) if isinstance(value, dict) else dict(value.model_dump(mode="json", exclude_none=True))
