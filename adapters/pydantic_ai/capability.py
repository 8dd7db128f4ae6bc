"""The capability, and the model that it puts around the agent's own."""

import copy
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, Self

from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestContext, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from ..options import EvidenceOption, GuardOption, OnVerdictOption, Options
from .call import Call
from .stream import GuardedStream


class GuardCapability(AbstractCapability[Any]):
    """Checks and repairs every answer before it reaches the run's output, its streams or its history.

    A structured output that is blocked raises `BlockedError`.

    Args:
        guard: A guard, or a function of the `RunContext` that returns one. The default policy, if left out.
        evidence: A function of the `RunContext` that returns sources from outside the messages.
        on_verdict: Called with the `Outcome` of each answer.
    """

    _context: RunContext[Any]

    def __init__(
        self, guard: GuardOption = None, *, evidence: EvidenceOption = None, on_verdict: OnVerdictOption = None
    ) -> None:
        super().__init__()
        self._options = Options(guard, evidence, on_verdict)

    @classmethod
    def get_serialization_name(cls) -> None:
        """A guard is code, so no agent spec can hold it."""

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        own = copy.copy(self)
        own._context = ctx
        return own

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._context = ctx
        return request_context

    def get_wrapper_model(self, model: Model) -> Model:
        return _GuardedModel(model, self._options, self._context)


class _GuardedModel(WrapperModel):
    def __init__(self, wrapped: Model, options: Options, context: RunContext[Any]) -> None:
        super().__init__(wrapped)
        self._options, self._context = options, context

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        call = Call(self._options, self._context, self.wrapped, messages, model_settings, model_request_parameters)
        return await call.settle(await self.wrapped.request(messages, model_settings, call.parameters))

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        call = Call(self._options, self._context, self.wrapped, messages, model_settings, model_request_parameters)
        async with AsyncExitStack() as connection:
            opening = self.wrapped.request_stream(messages, model_settings, call.parameters, run_context)
            source = await connection.enter_async_context(opening)
            yield source if call.observes else GuardedStream(call, source)
        if call.observes:
            await call.settle(source.get())
