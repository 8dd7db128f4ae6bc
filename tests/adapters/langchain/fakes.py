"""Scripted chat models, and the agent that most of these tests run."""

import json

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from groundwire.adapters.langchain import GuardMiddleware
from groundwire.testing import Script
from tests.support import guard_with

GOOD = "We hold 12.5 tonnes of flour."
REJECTED = "87,654"
BAD = f"We hold {REJECTED} tonnes of flour."
FALLBACK = "I could not check that answer."
QUESTION = {"messages": [("user", "How much flour is in stock?")]}
THREAD = {"configurable": {"thread_id": "thread"}}


class ProviderError(Exception):
    def __init__(self, reply):
        super().__init__(reply.text)
        self.status_code = reply.status


class Fake(BaseChatModel):
    @property
    def _llm_type(self):
        return "fake"

    def bind_tools(self, tools, **options):
        return self.bind(tools=tools)


class Scripted(Fake):
    """Speaks a conformance script."""

    script: Script

    def _reply(self, messages):
        reply = self.script.reply_to(messages)
        if reply.status != 200:
            raise ProviderError(reply)
        return reply

    def _generate(self, messages, stop=None, run_manager=None, **options):
        reply = self._reply(messages)
        return result(AIMessage("".join(self.script.chunks(reply)), **ending(reply)))

    async def _agenerate(self, messages, stop=None, run_manager=None, **options):
        reply = self._reply(messages)
        return result(AIMessage("".join([text async for text in self.script.achunks(reply)]), **ending(reply)))

    def _stream(self, messages, stop=None, run_manager=None, **options):
        reply = self._reply(messages)
        for text in self.script.chunks(reply):
            yield ChatGenerationChunk(message=AIMessageChunk(text))
        yield ChatGenerationChunk(message=AIMessageChunk("", **ending(reply)))

    async def _astream(self, messages, stop=None, run_manager=None, **options):
        reply = self._reply(messages)
        async for text in self.script.achunks(reply):
            yield ChatGenerationChunk(message=AIMessageChunk(text))
        yield ChatGenerationChunk(message=AIMessageChunk("", **ending(reply)))


def result(message):
    return ChatResult(generations=[ChatGeneration(message=message)])


def ending(reply):
    used = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
    return {
        "tool_calls": [{"id": call.id, "name": call.name, "args": json.loads(call.arguments)} for call in reply.calls],
        "usage_metadata": {**used, "total_tokens": sum(used.values())},
    }


class Says(Fake):
    """Gives each reply in turn, and the last for ever: text, a message, an error, or a list of chunks and errors."""

    replies: list
    prompts: list

    def __init__(self, *replies, **options):
        super().__init__(replies=list(replies), prompts=[], **options)

    def _next(self, messages):
        self.prompts.append(messages)
        reply = self.replies[min(len(self.prompts), len(self.replies)) - 1]
        if callable(reply):
            reply = reply()
        if isinstance(reply, BaseException):
            raise reply
        return AIMessage(reply) if isinstance(reply, str) else reply

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return result(self._next(messages).model_copy(deep=True))


class Streams(Says):
    def _stream(self, messages, stop=None, run_manager=None, **options):
        reply = self._next(messages)
        if isinstance(reply, AIMessage):
            words = [f"{word} " for word in reply.text.split(" ")]
            reply = [*words[:-1], AIMessageChunk(words[-1][:-1], tool_calls=reply.tool_calls)]
        for piece in reply:
            if isinstance(piece, BaseException):
                raise piece
            yield ChatGenerationChunk(message=piece if isinstance(piece, AIMessageChunk) else AIMessageChunk(piece))


@tool
def get_stock() -> dict:
    """Look up the stock of flour."""
    return {"flour_tonnes": 12.5}


def calls(name, content="", call_id=None, **arguments):
    return AIMessage(content, tool_calls=[{"name": name, "args": arguments, "id": call_id or f"call_{name}"}])


LOOK_UP = calls("get_stock")


def guard(stream="buffer", mode="enforce", evidence=None, **repair):
    repair = {"fallback": FALLBACK, "retry_wait": 0, **repair}
    return guard_with(mode=mode, stream={"mode": stream}, repair=repair, evidence=evidence or {})


def agent(model, *middleware, tools=(get_stock,), **options):
    middleware = middleware or [GuardMiddleware(guard())]
    return create_agent(model, list(tools), middleware=middleware, checkpointer=InMemorySaver(), **options)


def answer(graph, question=QUESTION, **options):
    return graph.invoke(question, THREAD, **options)["messages"][-1]


def streamed(graph):
    """The model's text, as a `messages` client gets it."""
    chunks = [chunk for chunk, _ in graph.stream(QUESTION, THREAD, stream_mode="messages")]
    return [chunk.text for chunk in chunks if isinstance(chunk, AIMessageChunk) and chunk.text]


def everything(graph):
    """All that a client can see of one run."""
    modes = ["messages", "updates", "values", "custom", "debug"]
    parts = list(graph.stream(QUESTION, THREAD, stream_mode=modes, subgraphs=True))
    return repr([parts, list(graph.get_state_history(THREAD))])


def stored(graph):
    return graph.get_state(THREAD).values["messages"][-1]


def verdict(message):
    return message.response_metadata["groundwire"]
