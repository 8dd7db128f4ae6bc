"""Pass a stream's own events on as the gate releases their text, and write new ones only for a repair."""

from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Generator, Iterable

from .call import Ask, AsyncAsk, Call
from .dialect import Json


def relay(call: Call, events: Iterable[Json], close: Callable[[], object], ask: Ask) -> Generator[Json, None, None]:
    held = _Held(call)
    try:
        for event in events:
            text = held.hear(event)
            yield from [event] if call.observes else held.release(text and held.answer.gate.feed(text))
            if held.answer.gate.stopped:
                break
    finally:
        close()
    if reply := held.reply():
        yield from held.conclude(reply, call.settle(reply, ask, held.answer))


async def arelay(
    call: Call, events: AsyncIterable[Json], close: Callable[[], Awaitable[object]], ask: AsyncAsk
) -> AsyncGenerator[Json, None]:
    held = _Held(call)
    try:
        async for event in events:
            text = held.hear(event)
            for released in [event] if call.observes else held.release(text and await held.answer.gate.afeed(text)):
                yield released
            if held.answer.gate.stopped:
                break
    finally:
        await close()
    if reply := held.reply():
        for event in held.conclude(reply, await call.asettle(reply, ask, held.answer)):
            yield event


class _Held:
    def __init__(self, call: Call) -> None:
        self._call, self._dialect = call, call.dialect
        self.answer = call.answer()
        self._heard: list[Json] = []
        self._waiting: deque[Json] = deque()
        self._sent: list[Json] = []
        self._holds_the_rest = self._dialect.is_structured(call.request) or (call.request.get("n") or 1) > 1
        self._has_diverged = False
        """Whether text has gone out that the model did not write, such as a label."""

    def hear(self, event: Json) -> str:
        """Hold an event, and return the text to feed the gate."""
        self._heard.append(event)
        self._waiting.append(event)
        self._holds_the_rest = self._holds_the_rest or self._dialect.must_wait(event)
        return "" if self._holds_the_rest else self._dialect.text_of(event)

    def release(self, text: str) -> list[Json]:
        """The events up to the end of this text."""
        first = len(self._sent)
        while text:
            event = self._waiting[0]
            piece = self._dialect.text_of(event)
            if not self._has_diverged and text.startswith(piece):
                self._sent.append(self._waiting.popleft())
                text = text[len(piece) :]
                continue
            if not self._has_diverged and piece.startswith(text):
                self._waiting[0] = self._dialect.with_text(event, piece[len(text) :], bare=False)
            else:
                self._has_diverged = True
            self._sent.append(self._dialect.with_text(event, text, bare=True))
            break
        return self._sent[first:]

    def reply(self) -> Json | None:
        return self._dialect.assemble(self._heard) if self._heard else None

    def conclude(self, reply: Json, delivered: Json) -> list[Json]:
        if self._call.observes:
            return []
        events = list(self._waiting)
        if delivered is not reply:
            events = list(self._dialect.conclude(self._call.request, self._sent, delivered, self.answer.outcome.rest))
        if events and (label := self._call.label):
            self._dialect.label(events, label)
        return events
