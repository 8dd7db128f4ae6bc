"""The guard as middleware for `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from langchain.agents.middleware.types import AgentMiddleware, ExtendedModelResponse, ToolCallRequest
from langchain.agents.structured_output import StructuredOutputError
from langchain_core.messages import BaseMessage
from langchain_core.runnables import ensure_config
from langgraph.types import Command

from groundwire import Guard
from groundwire.enforcement.gate import Gate

from ..._shared.options import OnVerdictOption, Options
from .. import _compat, summaries
from ..call import ChatCall, Delivery
from ..first_draft import Draft
from ..history import follows_tool, open_gate
from ..observing import observes, observing
from ..replies import Reply
from ..settings import gaps_in, refuse_obstacles, settings_of
from ..stream_callbacks import ClientCallbacks
from .ledger import LEDGER_KEY, GuardState, ledger_of, remember, whole_history
from .model_hook import Request, Response, configured, next_request, read_error, read_response, write_response
from .sub_agents import SubAgents
from .tool_hook import ToolResult, hidden_tool, is_direct, model_request, rewrite, tool_messages


class GuardMiddleware(AgentMiddleware[GuardState, Any]):
    """Grades and repairs every answer of an agent before it reaches a stream, the state or a checkpoint.

    List it last, so that it sees the prompt that the model sees. Another middleware can still rewrite the answer
    afterwards.

    Args:
        guard: A guard, or a function of the `ModelRequest` that returns one. `Guard()`, if left out.
        evidence: A function of the `ModelRequest` that returns further sources, such as documents in graph state.
        on_verdict: Called with the `Outcome` of each answer. In an async run it may be a coroutine function.
        ledger: Whether messages are still evidence once they are summarised, or trimmed in the middle of a run.
        name: Needed only to use two of these in one agent.
    """

    state_schema = GuardState

    def __init__(
        self,
        guard: Guard | Callable[[Request], Guard] | None = None,
        *,
        evidence: Callable[[Request], object] | None = None,
        on_verdict: OnVerdictOption = None,
        ledger: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__()
        _compat.check_agents()
        self._options = Options(guard, evidence, on_verdict)
        self._keeps_ledger, self._name = ledger, name

    @property
    def name(self) -> str:
        return self._name or super().name

    def wrap_model_call(
        self, request: Request, handler: Callable[[Request], Response]
    ) -> Response | ExtendedModelResponse[Any]:
        def ask(more: list[BaseMessage]) -> Reply:
            try:
                return read_response(handler(next_request(request, more, call.gate)))
            except StructuredOutputError as error:
                return read_error(error)

        guard, request = self._options.guard_for(request), configured(request)
        if observes(guard):
            response = handler(request)
            with observing(ensure_config()):
                self._options.report(self._gate(guard, request).finish(read_response(response).graded))
            return response
        if self._keeps_ledger and (summary := summaries.new_summary(request.state["messages"])):
            before = _remembered(request) or summaries.messages_before(summary, ensure_config())
            summaries.record(summary, before, request.state["messages"])
        call = self._call(self._gate(guard, request), request)
        delivery = call.run(ask)
        self._options.report(delivery.outcome)
        return self._respond(request, delivery)

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response | ExtendedModelResponse[Any]:
        async def ask(more: list[BaseMessage]) -> Reply:
            try:
                return read_response(await handler(next_request(request, more, call.gate)))
            except StructuredOutputError as error:
                return read_error(error)

        guard, request = self._options.guard_for(request), configured(request)
        if observes(guard):
            response = await handler(request)
            with observing(ensure_config()):
                gate = await self._agate(guard, request)
                await self._options.areport(await gate.afinish(read_response(response).graded))
            return response
        if self._keeps_ledger and (summary := summaries.new_summary(request.state["messages"])):
            before = _remembered(request) or await summaries.amessages_before(summary, ensure_config())
            await asyncio.to_thread(summaries.record, summary, before, request.state["messages"])
        call = self._call(await self._agate(guard, request), request)
        delivery = await call.arun(ask)
        await self._options.areport(delivery.outcome)
        return self._respond(request, delivery)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        def run() -> ToolResult:
            with SubAgents(request).listening() as sub_agents:
                result = handler(request)
            if sub_agents.have_run:
                sub_agents.mark(tool_messages(result), observes=self._observes(request))
            return _noted(request, result)

        if not is_direct(request):
            return run()
        turn = model_request(request)
        guard = self._options.guard_for(turn)
        with nullcontext() if observes(guard) else hidden_tool(request):
            for answer in tool_messages(result := run()):
                with observing(ensure_config()) if observes(guard) else nullcontext():
                    outcome = self._gate(guard, turn, answer).finish(str(answer.text))
                    self._options.report(outcome)
                if not observes(guard):
                    rewrite(answer, outcome, turn.messages)
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        async def run() -> ToolResult:
            with SubAgents(request).listening() as sub_agents:
                result = await handler(request)
            if sub_agents.have_run:
                await asyncio.to_thread(sub_agents.mark, tool_messages(result), observes=self._observes(request))
            return _noted(request, result)

        if not is_direct(request):
            return await run()
        turn = model_request(request)
        guard = self._options.guard_for(turn)
        with nullcontext() if observes(guard) else hidden_tool(request):
            for answer in tool_messages(result := await run()):
                with observing(ensure_config()) if observes(guard) else nullcontext():
                    gate = await self._agate(guard, turn, answer)
                    outcome = await gate.afinish(str(answer.text))
                    await self._options.areport(outcome)
                if not observes(guard):
                    rewrite(answer, outcome, turn.messages)
        return result

    def _observes(self, request: ToolCallRequest) -> bool:
        return observes(self._options.guard_for(model_request(request)))

    def _gate(self, guard: Guard, request: Request, *results: BaseMessage) -> Gate:
        return self._opener(guard, request, *results)()

    async def _agate(self, guard: Guard, request: Request, *results: BaseMessage) -> Gate:
        return await asyncio.to_thread(self._opener(guard, request, *results))

    def _opener(self, guard: Guard, request: Request, *results: BaseMessage) -> Callable[[], Gate]:
        messages, evidence = [*whole_history(request), *results], self._options.evidence_for(request, guard)
        gaps = gaps_in(settings_of(request.model, request.model_settings))
        return partial(open_gate, guard, messages, evidence, ensure_config(), gaps)

    def _call(self, gate: Gate, request: Request) -> ChatCall:
        refuse_obstacles(settings_of(request.model, request.model_settings))
        prompt = [request.system_message, *request.messages] if request.system_message else request.messages
        callbacks = ClientCallbacks(ensure_config(), request.model, prompt)
        expects_call = bool(request.tools) and not follows_tool(prompt)
        draft = Draft(gate, expects_call=expects_call, is_structured=request.response_format is not None)
        return ChatCall(gate, callbacks, draft, prompt)

    def _respond(self, request: Request, delivery: Delivery) -> Response | ExtendedModelResponse[Any]:
        response, ledger = write_response(delivery), ledger_of(request.state)
        if ledger is not None:
            remember(ledger, request.state["messages"])
        elif self._keeps_ledger and delivery.outcome.calls:
            remember(ledger := {}, request.state["messages"])
            return ExtendedModelResponse(response, Command(update={LEDGER_KEY: ledger}))
        return response


def _noted(request: ToolCallRequest, result: ToolResult) -> ToolResult:
    """A summary can replace a result before the next model call."""
    if (ledger := ledger_of(request.state)) is not None:
        remember(ledger, [*request.state["messages"], *tool_messages(result)])
    return result


def _remembered(request: Request) -> list[BaseMessage]:
    return list((ledger_of(request.state) or {}).values())
