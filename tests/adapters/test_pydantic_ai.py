import asyncio
import re

import anthropic
import openai
import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, BinaryContent, ModelRetry, NativeOutput
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelResponse,
    NativeToolCallPart,
    NativeToolReturnPart,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ToolCallPart,
)
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider

from groundwire import ToolCall, calculate
from groundwire.adapters import BlockedError, UnguardedError
from groundwire.adapters.pydantic_ai import GuardCapability
from groundwire.testing import Reply, Script
from tests.adapters.clients import client_for, matrix, needs_next_turn
from tests.model_protocols import THINK, blocks
from tests.support import guard_with


async def run(agent, scene):
    result = await agent.run(scene.question)
    for message in result.all_messages():
        scene.show(message.text if isinstance(message, ModelResponse) else None)
    return result


async def run_stream(agent, scene):
    async with agent.run_stream(scene.question) as result:
        async for text in result.stream_text(delta=True, debounce_by=None):
            scene.show(text)
            scene.expose(result.response)
    return result


async def run_stream_events(agent, scene):
    async with agent.run_stream_events(scene.question) as events:
        async for event in events:
            scene.expose(event)
            if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                scene.show(event.part.content)
            elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                scene.show(event.delta.content_delta)
    return event.result


def chat_model(name, client):
    return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client))


def anthropic_model(name, client):
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client), settings={"max_tokens": 100})


def responses_model(name, client):
    provider = OpenAIProvider(openai_client=client)
    return OpenAIResponsesModel(name, provider=provider, profile=provider.model_profile("gpt-6-luna"))


WAYS = {
    "async run": (run, openai, responses_model),
    "async run_stream": (run_stream, openai, chat_model),
    "async run_stream_events": (run_stream_events, anthropic, anthropic_model),
}


@pytest.mark.parametrize(
    ("way", "check"), matrix(WAYS, streaming=list(WAYS)[1:], crowded="async run", sampled=["async run_stream"])
)
def test_conformance(server, way, check):
    read, sdk, model_of = WAYS[way]

    async def drive(scene):
        async with client_for(sdk, server.url, is_async=True) as client:
            model = model_of(server.add(scene.script, thinks=True), client)
            capability = GuardCapability(scene.guard, evidence=scene.evidence, on_verdict=scene.on_verdict)
            result = await read(Agent(model, tools=scene.tools, capabilities=[capability]), scene)
            scene.expose(result.all_messages())
            scene.output_tokens = result.usage.output_tokens
            if needs_next_turn(server, scene, model.model_name):
                await Agent(model, tools=scene.tools).run("Thanks.", message_history=result.all_messages())

    check(drive)


ASKED, GOOD, BAD, FALLBACK = "The rent is $1,200. What is it?", "It is $1,200.", "It is $7,777.", "Ask a colleague."
GUARDED = [GuardCapability(guard_with(repair={"fallback": FALLBACK}))]


class Rent(BaseModel):
    rent: int


@pytest.fixture
async def model(server):
    def build(*replies, kind=OpenAIChatModel):
        built = kind(server.add(script := Script(*replies)), provider=OpenAIProvider(openai_client=client))
        built.requests = script.requests
        return built

    async with client_for(openai, server.url, is_async=True) as client:
        yield build


def saying(*responses):
    remaining = iter(responses)
    return FunctionModel(lambda messages, info: ModelResponse(next(remaining)))


def test_an_answer_keeps_the_reason_for_a_reask_that_called_a_tool():
    def get_rent():
        return {"rent": 91000}

    replies = iter([TextPart("Rent is 95,000."), ToolCallPart("get_rent"), TextPart("Rent is 91,000.")])
    capability = GuardCapability(guard_with(repair={"read_only_tools": ["get_rent"]}))
    agent = Agent(FunctionModel(lambda *_: ModelResponse([next(replies)])), tools=[get_rent], capabilities=[capability])
    record = agent.run_sync("What is my rent?").response.metadata["groundwire"]
    assert (record["action"], record["rules"]) == ("reask", ["grounding.invented"])


def test_run_sync_is_guarded_and_keeps_the_verdict_on_the_message():
    model = saying([ThinkingPart(BAD), TextPart(BAD)], [ThinkingPart(f"Not {BAD}"), TextPart(GOOD)])
    result = Agent(model, capabilities=GUARDED).run_sync(ASKED)
    assert (result.output, result.response.metadata["groundwire"]["action"]) == (GOOD, "reask")
    assert b"7,777" not in result.all_messages_json()


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("by_tool", [False, True])
async def test_structured_output_is_repaired_or_raises(model, by_tool, streams):
    texts = [f'{{"rent": {rent}}}' for rent in (7777, 1200, 7777)]
    replies = [Reply(BAD, (ToolCall("c1", "final_result", text),)) if by_tool else text for text in texts]
    agent = Agent(model(*replies), output_type=Rent if by_tool else NativeOutput(Rent), capabilities=GUARDED)

    async def ask():
        if not streams:
            result = await agent.run(ASKED)
            return [result.output], result
        async with agent.run_stream(ASKED) as result:
            return [output async for output in result.stream_output(debounce_by=None)], result

    outputs, result = await ask()
    assert {output.rent for output in outputs} == {1200}
    assert not re.search(r"7,777|: 7777", repr(result.all_messages()))
    with pytest.raises(BlockedError, match=f"^{FALLBACK}$"):
        await ask()


async def test_evidence_can_come_from_the_runs_dependencies(model):
    agent = Agent(model(BAD), deps_type=dict, capabilities=[GuardCapability(evidence=lambda context: context.deps)])
    assert (await agent.run(ASKED, deps={"fees": "$7,777"})).output == BAD


async def test_instructions_are_evidence_and_reach_the_reask(model):
    inner = model("It is $5,555.", BAD)
    agent = Agent(inner, instructions=lambda: "Fees are $7,777.", capabilities=GUARDED)
    assert (await agent.run(ASKED)).output == BAD
    assert inner.requests[1]["messages"][0] == inner.requests[0]["messages"][0]


async def test_a_validators_feedback_is_not_evidence(model):
    agent = Agent(model(GOOD, BAD), capabilities=GUARDED)

    @agent.output_validator
    def object_once(text):
        if text == GOOD:
            raise ModelRetry("Do not say $7,777.")
        return text

    assert (await agent.run(ASKED)).output == FALLBACK


async def test_a_provider_side_result_is_evidence_for_the_reask_too():
    search = [NativeToolCallPart("web_search", {}, "s1"), NativeToolReturnPart("web_search", {"fee_usd": 95}, "s1")]
    model = saying([*search, TextPart(BAD)], [TextPart("The fee is $95.")])
    assert (await Agent(model, capabilities=GUARDED).run(ASKED)).output == "The fee is $95."


async def test_the_next_turn_does_not_continue_from_a_stored_draft(model):
    inner = model(BAD, GOOD, kind=OpenAIResponsesModel)
    agent = Agent(inner, capabilities=GUARDED, model_settings={"openai_previous_response_id": "auto"})
    await agent.run("Sure?", message_history=(await agent.run(ASKED)).all_messages())
    assert "previous_response_id" not in inner.requests[-1]
    assert "7,777" not in repr(inner.requests[-1])


async def test_a_conversation_that_the_provider_stores_is_refused(model):
    with pytest.raises(UnguardedError, match="openai_conversation_id"):
        await Agent(model(BAD), capabilities=GUARDED).run(ASKED, model_settings={"openai_conversation_id": "conv_1"})


def pay():
    """Pay the rent."""


@pytest.mark.parametrize(
    ("tools", "offered", "choice"), [([pay, calculate], ["calculate"], "auto"), ([pay], ["pay"], "none")]
)
async def test_a_reask_is_offered_no_tool_that_would_be_refused(model, tools, offered, choice):
    inner = model(BAD, GOOD)
    await Agent(inner, tools=tools, capabilities=GUARDED).run(ASKED)
    again = inner.requests[1]
    assert ([tool["function"]["name"] for tool in again["tools"]], again["tool_choice"]) == (offered, choice)


@pytest.mark.parametrize(("answer", "status"), [(BAD, "unchecked"), ("The fee is $95.", "pass")])
async def test_a_search_grounds_only_what_the_provider_quotes_from_it(server, answer, status):
    page = {"url": "https://example.com", "title": "Fees"}
    quoted = {**page, "type": "web_search_result_location", "encrypted_index": "E", "cited_text": "Our fee is $95."}
    found = [{**page, "type": "web_search_result", "encrypted_content": "a 7,777 b"}]
    reply = blocks(
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": found},
        {"type": "text", "text": answer, "citations": [quoted]},
    )
    async with client_for(anthropic, server.url, is_async=True) as client:
        result = await Agent(anthropic_model(server.add(Script(reply)), client), capabilities=GUARDED).run(ASKED)
    assert result.response.metadata["groundwire"]["status"] == status


async def test_a_hosted_call_goes_back_with_its_reasoning_in_a_reask_and_after_it(server):
    ran = {
        "type": "code_interpreter_call",
        "code": "pay()",
        "container_id": "c",
        "outputs": [{"type": "logs", "logs": "ok"}],
    }
    script = Script(blocks(THINK, ran, THINK, BAD), blocks(THINK, GOOD))
    async with client_for(openai, server.url, is_async=True) as client:
        agent = Agent(responses_model(server.add(script), client), capabilities=GUARDED)
        await agent.run("Thanks.", message_history=(await agent.run(ASKED)).all_messages())
    assert ["pay()" in repr(request) for request in script.requests] == [False, True, True]


@pytest.mark.parametrize("maker", ["anthropic", "google"])
async def test_reasoning_that_a_gateway_relays_stays_valid_through_a_reask(server, maker):
    def look():
        return "The rent is $1,200."

    arguments = {"look": "{}", "calculate": '{"expression": "1200 * 12"}'}
    calls = [Reply(calls=(ToolCall(f"call_{name}", name, given),)) for name, given in arguments.items()]
    script = Script(calls[0], "It is $7,777.", calls[1], "It is $14,400 a year.")
    provider = OpenRouterProvider(openai_client=client_for(openai, server.url, is_async=True))
    model = OpenRouterModel(server.add(script, f"{maker}/{next(server.numbers)}"), provider=provider)
    agent = Agent(model, tools=[look, calculate], capabilities=[GuardCapability()])
    result = await agent.run("The rent for a year?")
    await agent.run("Thanks.", message_history=result.all_messages())
    assert (result.output, [len(sent["tools"]) for sent in script.requests]) == (
        "It is $14,400 a year.",
        [2, 2, 1, 1, 2],
    )


def test_a_document_that_only_the_provider_reads_is_a_gap():
    prompt = [ASKED, BinaryContent(b"%PDF", media_type="application/pdf")]
    result = Agent(saying([TextPart(BAD)]), capabilities=GUARDED).run_sync(prompt)
    assert result.response.metadata["groundwire"]["status"] == "unchecked"


def get_fees():
    return {"fee_usd": 95}


def expert(said, **options):
    last = ToolCallPart("final_result", said) if options else TextPart(said)
    return Agent(saying([ToolCallPart("get_fees")], [last]), tools=[get_fees], **options)


async def ask_one():
    return (await expert(f"The fee is $95. {BAD}").run("Is it $7,777?")).output


async def ask_two():
    results = await asyncio.gather(expert("The fee is $95.").run("?"), expert(BAD).run("?"))
    return {"answers": [result.output for result in results]}


async def ask_for_a_field():
    return (await expert({"rent": 7777}, output_type=Rent).run("?")).output.rent


@pytest.mark.parametrize("tool", [ask_one, ask_two, ask_for_a_field])
async def test_a_delegates_prose_is_no_source_and_its_tools_results_are(tool):
    replies = [TextPart(BAD)], [TextPart("The fee is $95.")]
    agent = Agent(saying([ToolCallPart(tool.__name__)], *replies, *replies), tools=[tool], capabilities=GUARDED)
    first = await agent.run("The fee?")
    stored = ModelMessagesTypeAdapter.validate_json(first.all_messages_json())
    for result in (first, await agent.run("Sure?", message_history=stored)):
        verdict = result.response.metadata["groundwire"]
        assert (verdict["action"], verdict["citations"][0]["source"]) == ("reask", "get_fees")


async def test_data_that_a_tool_fetches_with_a_delegates_help_is_a_source():
    async def query():
        return {"sql": (await expert("SELECT rent FROM leases").run("?")).output, "rows": [{"rent_usd": 7777}]}

    agent = Agent(saying([ToolCallPart("query")], [TextPart(BAD)]), tools=[query], capabilities=GUARDED)
    assert (await agent.run("The rent?")).output == BAD


async def test_when_observing_a_delegate_is_still_known_a_step_later():
    outcomes, model = [], saying([ToolCallPart("ask_one")], [ToolCallPart("get_fees")], [TextPart(BAD)])
    capability = GuardCapability(guard_with(mode="observe"), on_verdict=outcomes.append)
    result = await Agent(model, tools=[ask_one, get_fees], capabilities=[capability]).run("The fee?")
    assert ([outcome.verdict.status for outcome in outcomes], result.response.metadata) == (["fail"], None)
