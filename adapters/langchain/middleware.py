"""The guard as middleware for `create_agent`."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from langchain.agents.middleware.types import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.runnables import ensure_config
from langgraph.runtime import get_runtime
from langgraph.types import Command

from groundwire import Guard, Outcome
from groundwire.errors import PolicyError
from groundwire.gate import Gate

from .audience import Audience, ambient
from .call import Call, Delivery
from .content import with_text
from .history import ECHO_KEY, OnVerdict, areport, follows_tool, harmless, is_summary, observes, open_gate, report
from .ledger import GuardState, remember, whole_history
from .replies import Reply, with_verdict
from .tokens import Draft

Request = ModelRequest[Any]
Response = ModelResponse[Any]
ToolResult = ToolMessage | Command[Any]


class GuardMiddleware(AgentMiddleware[GuardState, Any]):
    """Grades and repairs every answer of an agent before it reaches a stream, the state or a checkpoint.

    List it last, so that it sees the prompt that the model sees. Another middleware can still rewrite the answer
    afterwards, and sub-agents need a guard of their own.

    Args:
        guard: A guard, or a function of the `ModelRequest` that returns one. `Guard()`, if left out.
        evidence: A function of the `ModelRequest` that returns further sources, such as documents in graph state.
        on_verdict: Called with the `Outcome` of each answer. In an async run it may be a coroutine function.
        ledger: Whether to keep a copy of the messages in state. Only an agent that drops messages needs it.
        name: Needed only to use two of these in one agent.
    """

    state_schema = GuardState

    def __init__(
        self,
        guard: Guard | Callable[[Request], Guard] | None = None,
        *,
        evidence: Callable[[Request], object] | None = None,
        on_verdict: OnVerdict | None = None,
        ledger: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__()
        if not (guard is None or isinstance(guard, Guard) or callable(guard)):
            raise PolicyError(f"expected a Guard or a function that returns one, not {type(guard).__name__}")
        if not (evidence is None or callable(evidence)):
            raise PolicyError(f"evidence must be a function of the request, not {type(evidence).__name__}")
        self._guard = guard or Guard()
        self._evidence, self._on_verdict, self._keeps_ledger, self._name = evidence, on_verdict, ledger, name

    @property
    def name(self) -> str:
        return self._name or super().name

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        guard = self._guard_for(request)
        if observes(guard):
            response = handler(request)
            with _observing():
                report(self._on_verdict, self._gate(guard, request).finish(_reply(response).graded))
            return response
        delivery = self._call(guard, request).run(lambda more: _reply(handler(_followed_by(request, more))))
        report(self._on_verdict, delivery.outcome)
        self._remember(request)
        return _response(delivery)

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        async def ask(more: list[BaseMessage]) -> Reply:
            return _reply(await handler(_followed_by(request, more)))

        guard = self._guard_for(request)
        if observes(guard):
            response = await handler(request)
            with _observing():
                await areport(self._on_verdict, await self._gate(guard, request).afinish(_reply(response).graded))
            return response
        delivery = await self._call(guard, request).arun(ask)
        await areport(self._on_verdict, delivery.outcome)
        self._remember(request)
        return _response(delivery)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        turn = _model_request(request)
        guard = self._guard_for(turn)
        with _hidden_if_direct(request, guard):
            result = handler(request)
        for answer in _direct_answers(request, result):
            with _observing() if observes(guard) else Audience(ensure_config()).hidden():
                outcome = self._gate(guard, turn, answer).finish(str(answer.text))
                _replace(answer, outcome, guard)
                report(self._on_verdict, outcome)
        if not observes(guard):
            self._remember(turn, *_tool_messages(result))
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        turn = _model_request(request)
        guard = self._guard_for(turn)
        with _hidden_if_direct(request, guard):
            result = await handler(request)
        for answer in _direct_answers(request, result):
            with _observing() if observes(guard) else Audience(ensure_config()).hidden():
                outcome = await self._gate(guard, turn, answer).afinish(str(answer.text))
                _replace(answer, outcome, guard)
                await areport(self._on_verdict, outcome)
        if not observes(guard):
            self._remember(turn, *_tool_messages(result))
        return result

    def _guard_for(self, request: Request) -> Guard:
        guard = self._guard if isinstance(self._guard, Guard) else self._guard(request)
        if not isinstance(guard, Guard):
            raise PolicyError(f"the guard function must return a Guard, not {type(guard).__name__}")
        return guard

    def _gate(self, guard: Guard, request: Request, *results: BaseMessage) -> Gate:
        messages = [*whole_history(request), *results]
        is_cut = observes(guard) and any(map(is_summary, messages))  # watching changes no state, so keeps no ledger
        gaps = ("earlier messages were summarised",) if is_cut else ()
        return open_gate(guard, messages, self._evidence(request) if self._evidence else (), ensure_config(), gaps)

    def _call(self, guard: Guard, request: Request) -> Call:
        gate = self._gate(guard, request)
        prompt = [request.system_message, *request.messages] if request.system_message else request.messages
        audience = Audience(ensure_config(), request.model, prompt)
        expects_call = bool(request.tools) and not follows_tool(prompt)
        draft = Draft(gate, expects_call=expects_call, is_structured=request.response_format is not None)
        return Call(gate, audience, draft, prompt)

    def _remember(self, request: Request, *results: BaseMessage) -> None:
        if self._keeps_ledger:
            remember(request.state, results)


@contextmanager
def _observing() -> Iterator[None]:
    with harmless("observing"), Audience(ensure_config()).hidden():
        yield


def _followed_by(request: Request, more: list[BaseMessage]) -> Request:
    return request.override(messages=cast("Any", [*request.messages, *more])) if more else request


def _reply(response: Response) -> Reply:
    """The agent answers the calls of a `ToolStrategy` itself, which tells them from real tool calls."""
    message = next(message for message in reversed(response.result) if isinstance(message, AIMessage))
    answer_tools = {echo.name for echo in response.result if isinstance(echo, ToolMessage) and echo.name}
    return Reply(message, answer_tools, response)


def _response(delivery: Delivery) -> Response:
    """A structured answer stands in three places, which are all kept or all dropped."""
    if not delivery.source.is_delivered(delivery.outcome) or not isinstance(delivery.source.response, ModelResponse):
        return ModelResponse([delivery.message])
    response = delivery.source.response
    for message in response.result:
        if isinstance(message, ToolMessage):
            message.response_metadata[ECHO_KEY] = True
    result = [delivery.message if message is delivery.source.message else message for message in response.result]
    return ModelResponse(result, response.structured_response)


def _model_request(request: ToolCallRequest) -> Request:
    """The application's functions are written for a model request. While a tool runs there is no model."""
    state = request.state
    return ModelRequest(model=cast("Any", None), messages=state["messages"], state=state, runtime=get_runtime())


def _tool_messages(result: ToolResult) -> list[ToolMessage]:
    if isinstance(result, ToolMessage):
        return [result]
    commands = result if isinstance(result, list) else [result]
    updates = [command.update for command in commands if isinstance(command, Command) and isinstance(command.update, dict)]
    return [message for update in updates for message in update.get("messages", ()) if isinstance(message, ToolMessage)]


def _is_direct(request: ToolCallRequest) -> bool:
    return bool(request.tool and request.tool.return_direct)


def _direct_answers(request: ToolCallRequest, result: ToolResult) -> list[ToolMessage]:
    """The result of a `return_direct` tool ends the run, and no model hook sees it."""
    return _tool_messages(result) if _is_direct(request) else []


@contextmanager
def _hidden_if_direct(request: ToolCallRequest, guard: Guard) -> Iterator[None]:
    if observes(guard) or not _is_direct(request):
        yield
        return
    config = request.runtime.config  # the tool is run with this very object, whatever request is passed on
    callbacks, hidden = config.get("callbacks"), Audience(config).hidden_config()
    config["callbacks"] = hidden["callbacks"]
    try:
        with ambient(hidden):
            yield
    finally:
        config["callbacks"] = callbacks


def _replace(answer: ToolMessage, outcome: Outcome, guard: Guard) -> None:
    if observes(guard):
        return
    answer.response_metadata = with_verdict(answer, outcome).response_metadata
    if outcome.action in ("block", "redact"):
        answer.content, answer.artifact = outcome.text, None
    elif outcome.text != answer.text:
        answer.content = with_text(answer.content, outcome.text)
