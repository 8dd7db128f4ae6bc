"""One request to a model, from before it is sent until its response is settled."""

import asyncio
import operator
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, Self

from pydantic_ai import RunContext
from pydantic_ai.messages import ModelResponse, ModelResponsePart, TextPart, ToolCallPart
from pydantic_ai.models import Model

from groundwire import Guard, Message
from groundwire.enforcement.ladder import Exchange

from .._shared.attempts import Attempts, count_reasks, is_untouched, record_of
from .._shared.options import Options
from ..errors import BlockedError, UnguardedError
from .history import DELEGATIONS_KEY, METADATA_KEY, provided, read_call, read_history, turn_records
from .parts import hosted_work, unbound, with_parts_dropped, with_text
from .request import Request
from .sub_agents import Runs, delegations_in


class ModelCall:
    """Send `request`, not the one that was given."""

    def __init__(
        self,
        options: Options,
        context: RunContext[Any],
        model: Model,
        request: Request,
        sub_agents: Mapping[str, Runs],
        guard: Guard,
        evidence: object,
    ) -> None:
        self._options, self._model, self._given = options, model, request
        self.observes = guard.policy.mode == "observe"
        self._delegations = delegations_in(context.messages, sub_agents, observes=self.observes)
        # The run's history, because in the request's retry feedback already looks like the user's words.
        instructions = "\n\n".join(part.content for part in request.parameters.instruction_parts or [])
        history = read_history(context.messages, instructions, self._delegations)
        history = replace(history, gaps=history.gaps + self._stored_turns())
        session = getattr(context, "conversation_id", None)
        self._earlier = list(turn_records(context.messages))
        self.gate = guard.gate(history, evidence=evidence, reasks_used=count_reasks(self._earlier), session_id=session)
        self.attempts = Attempts(self.gate, self._read, _carry_over)
        self.request = request.restrained(self.gate.may_call)
        self.is_structured = bool(request.parameters.output_tools or request.parameters.output_object)

    @classmethod
    async def open(
        cls, options: Options, context: RunContext[Any], model: Model, request: Request, sub_agents: Mapping[str, Runs]
    ) -> Self:
        """The options' functions run on the event loop, and the history and the evidence are read in a thread."""
        guard = options.guard_for(context)
        evidence = options.evidence_for(context, guard)
        return await asyncio.to_thread(cls, options, context, model, request, sub_agents, guard, evidence)

    async def settle(self, response: ModelResponse) -> ModelResponse:
        outcome = await self.attempts.asettle(response, self._reask)
        await self._options.areport(outcome)
        if self.observes:
            return response
        if not is_untouched(outcome):
            response = self._repaired()
        elif self._output_calls(response) and response.text:
            response = replace(response, parts=self._dropping(response, is_same=True))
        elif self.gate.reasks_used:
            response = unbound(response)
        records = {call_id: delegation.to_json() for call_id, delegation in self._delegations.items()}
        notes = {METADATA_KEY: record_of(outcome, self._earlier), **({DELEGATIONS_KEY: records} if records else {})}
        return replace(response, metadata={**(response.metadata or {}), **notes})

    def _stored_turns(self) -> tuple[str, ...]:
        settings: dict[str, Any] = {**(self._model.settings or {}), **(self._given.settings or {})}
        if settings.get("openai_conversation_id") and not self.observes:
            raise UnguardedError(
                "openai_conversation_id cannot be guarded: the provider stores each draft before it is checked"
            )
        is_stored = settings.get("openai_previous_response_id", "auto") not in ("auto", None)
        is_stored = is_stored or bool(settings.get("openai_conversation_id"))
        return ("the earlier turns are stored by the provider",) if is_stored else ()

    async def _reask(self, exchange: Exchange, rejected: ModelResponse) -> ModelResponse:
        request = self._given.followed_by(rejected, exchange).restrained(self.gate.may_call)
        return await self._model.request(request.messages, request.settings, request.parameters)

    def _output_calls(self, response: ModelResponse) -> list[ToolCallPart]:
        names = {tool.name for tool in self._given.parameters.output_tools}
        return [call for call in response.tool_calls if call.tool_name in names]

    def _answer(self, response: ModelResponse) -> str:
        outputs = [call.args_as_json_str() for call in self._output_calls(response)]
        if len(outputs) > 1:
            return f"[{', '.join(outputs)}]"
        return outputs[0] if outputs else "".join(part.content for part in response.parts if isinstance(part, TextPart))

    def _read(self, response: ModelResponse) -> object:
        outputs = self._output_calls(response)
        calls = tuple(read_call(call) for call in response.tool_calls if call not in outputs)
        return {
            "object": "response",
            "output": [*provided(response), Message("assistant", self._answer(response), calls=calls)],
            "usage": {"input_tokens": response.usage.input_tokens, "output_tokens": response.usage.output_tokens},
            "model": response.model_name,
            "id": response.provider_response_id,
        }

    def _repaired(self) -> ModelResponse:
        outcome, response, parameters = self.attempts.outcome, self.attempts.source, self._given.parameters
        is_same = not self.attempts.is_blocked and self._answer(response) == outcome.text
        if not is_same and not outcome.calls and (parameters.output_object or not parameters.allow_text_output):
            raise BlockedError(outcome.text)
        parts = self._dropping(response, is_same=is_same)
        if not is_same and outcome.text.strip() and not (self._output_calls(response) and outcome.calls):
            parts = with_text(parts, outcome.text, response.parts)
        return replace(
            response,
            parts=parts,
            usage=reduce(operator.add, (each.usage for each in self.attempts.replies)),
            provider_response_id=None,  # or the next request could continue from the provider's copy of the draft
            provider_details=None,  # logprobs
            finish_reason=response.finish_reason if is_same or outcome.calls else "stop",
            state=response.state if is_same else "complete",
        )

    def _dropping(self, response: ModelResponse, *, is_same: bool) -> list[ModelResponsePart]:
        """The parts that stay. `is_same` says that the answer is delivered word for word."""
        outputs, keeps_calls = self._output_calls(response), bool(self.attempts.outcome.calls)

        def is_dropped(part: ModelResponsePart) -> bool:
            if isinstance(part, TextPart):  # prose beside a structured output is not its answer, and was not graded
                return not is_same or bool(outputs)
            return not is_same if part in outputs else isinstance(part, ToolCallPart) and not keeps_calls

        has_calls = keeps_calls or (is_same and bool(outputs))
        return with_parts_dropped(
            response.parts, is_dropped, has_calls=has_calls, was_reasked=bool(self.gate.reasks_used)
        )


def _carry_over(rejected: ModelResponse, response: ModelResponse) -> ModelResponse:
    return replace(response, parts=[*hosted_work(rejected), *response.parts])
