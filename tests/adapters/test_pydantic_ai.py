import openai
import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from groundwire.adapters.pydantic_ai import GuardCapability
from tests.adapters.clients import client_for, matrix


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


WAYS = {f"async {way.__name__}": way for way in (run, run_stream, run_stream_events)}


@pytest.mark.parametrize(("way", "check"), matrix(WAYS, streaming=list(WAYS)[1:], crowded="async run"))
def test_conformance(server, way, check):
    async def drive(scene):
        async with client_for(openai, server.url, is_async=True) as client:
            model = OpenAIChatModel(server.add(scene.script), provider=OpenAIProvider(openai_client=client))
            capability = GuardCapability(scene.guard, evidence=scene.evidence, on_verdict=scene.on_verdict)
            result = await WAYS[way](Agent(model, tools=scene.tools, capabilities=[capability]), scene)
            scene.expose(result.all_messages())
            scene.output_tokens = result.usage.output_tokens

    check(drive)
