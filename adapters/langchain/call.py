"""One guarded model call: the hidden first draft, any re-asks, and the delivery."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, convert_to_messages

from groundwire import Outcome
from groundwire.enforcement.gate import Gate
from groundwire.enforcement.ladder import Exchange

from .._shared.attempts import Attempts
from ._compat import is_control_flow
from .first_draft import AsyncTap, Draft, StopGenerating, Tap
from .history import turn_records
from .replies import Reply, delivered, last_chunk
from .stream_callbacks import ClientCallbacks, ambient

Ask = Callable[[list[BaseMessage]], Reply]
"""Calls the model, with these messages after the original ones."""
AsyncAsk = Callable[[list[BaseMessage]], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class Delivery:
    outcome: Outcome
    message: AIMessage
    source: Reply
    sent: str

    @property
    def last_chunk(self) -> AIMessageChunk:
        return last_chunk(self.message, self.sent)


@dataclass(slots=True)
class ChatCall:
    gate: Gate
    callbacks: ClientCallbacks
    draft: Draft
    prompt: Sequence[BaseMessage]

    @property
    def _needs_tokens(self) -> bool:
        return bool(self.callbacks.clients) and not self.draft.is_held

    def run(self, ask: Ask) -> Delivery:
        with self.callbacks.watching():
            delivery = self.settle(self._first(ask), ask)
        self.callbacks.close(delivery.message)
        return delivery

    async def arun(self, ask: AsyncAsk) -> Delivery:
        async with self.callbacks.awatching():
            delivery = await self.asettle(await self._afirst(ask), ask)
        await self.callbacks.aclose(delivery.message)
        return delivery

    def _first(self, ask: Ask) -> Reply:
        tap = Tap(self.draft, self.callbacks, self.prompt) if self._needs_tokens else None
        with suppress(StopGenerating), self.callbacks.hidden(1, tap):
            return ask([])
        return Reply(self.draft.message())

    async def _afirst(self, ask: AsyncAsk) -> Reply:
        if not self._needs_tokens:
            with self.callbacks.hidden(1):
                return await ask([])
        tap = AsyncTap(self.draft, self.callbacks, self.prompt)
        with self.callbacks.hidden(1, tap):
            return await tap.unless_stopped(ask([])) or Reply(self.draft.message())

    def release(self, chunks: Iterator[AIMessage]) -> Iterator[AIMessageChunk]:
        """Read the first draft from a stream. Only each step is hidden, since the caller runs between them."""
        hidden = self.callbacks.hidden_config(1)
        try:
            while not self.draft.should_stop:
                with ambient(hidden):
                    if (chunk := next(chunks, None)) is None:
                        return
                    released = self.draft.hear(chunk)
                if released:
                    self.callbacks.send(released)
                    yield released
        finally:
            getattr(chunks, "close", lambda: None)()

    async def arelease(self, chunks: AsyncIterator[AIMessage]) -> AsyncGenerator[AIMessageChunk, None]:
        hidden = self.callbacks.hidden_config(1)
        try:
            while not self.draft.should_stop:
                with ambient(hidden):
                    if (chunk := await anext(chunks, None)) is None:
                        return
                    released = await self.draft.ahear(chunk)
                if released:
                    await self.callbacks.asend(released)
                    yield released
        finally:
            if close := getattr(chunks, "aclose", None):
                await close()

    def settle(self, first: Reply, ask: Ask) -> Delivery:
        attempts = self._attempts()

        def reask(exchange: Exchange, rejected: Reply) -> Reply:
            with _escaping(), self.callbacks.hidden(len(attempts.replies) + 1):
                return ask([*rejected.hosted_work(), *convert_to_messages(exchange)])

        with _resuming(), self.callbacks.hidden():  # a grader may call a model too
            attempts.settle(first, reask)
        delivery = self._delivery(attempts)
        if self.callbacks.clients:
            self.callbacks.send(delivery.last_chunk)
        return delivery

    async def asettle(self, first: Reply, ask: AsyncAsk) -> Delivery:
        attempts = self._attempts()

        async def reask(exchange: Exchange, rejected: Reply) -> Reply:
            with _escaping(), self.callbacks.hidden(len(attempts.replies) + 1):
                return await ask([*rejected.hosted_work(), *convert_to_messages(exchange)])

        with _resuming(), self.callbacks.hidden():
            await attempts.asettle(first, reask)
        delivery = self._delivery(attempts)
        if self.callbacks.clients:
            await self.callbacks.asend(delivery.last_chunk)
        return delivery

    def _attempts(self) -> Attempts[Reply]:
        return Attempts(self.gate, lambda reply: reply.graded, Reply.carried_into)

    def _delivery(self, attempts: Attempts[Reply]) -> Delivery:
        message = delivered(attempts, turn_records(self.prompt))
        if self.draft.sent or not message.id:  # under another id, a client would get the whole answer again
            message.id = self.draft.id
        return Delivery(attempts.outcome, message, attempts.source, self.draft.sent)


class _Escape(BaseException):
    """Carries an interrupt past the gate, which takes any `Exception` in a re-ask for a provider's fault."""


@contextmanager
def _escaping() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_control_flow(error):
            raise _Escape(error) from None
        raise


@contextmanager
def _resuming() -> Iterator[None]:
    try:
        yield
    except _Escape as escape:
        raise escape.args[0] from None
