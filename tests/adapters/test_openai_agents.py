import openai
import pytest
from agents import (
    Agent,
    ItemHelpers,
    ModelSettings,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    Runner,
    SQLiteSession,
    function_tool,
    set_tracing_disabled,
)

from groundwire.adapters.openai_agents import guarded
from tests.adapters.clients import client_for, matrix

set_tracing_disabled(True)

WAYS = ["async run", "async stream", "async chained", "async chat stream"]


@pytest.mark.parametrize(("way", "check"), matrix(WAYS, streaming=WAYS[1::2], crowded="async run"))
def test_conformance(server, way, check):
    async def drive(scene):
        async with client_for(openai, server.url, is_async=True) as client:
            kind = OpenAIChatCompletionsModel if "chat" in way else OpenAIResponsesModel
            agent = Agent(
                "clerk",
                model=kind(server.add(scene.script), client),
                model_settings=ModelSettings(include_usage=True),
                tools=[function_tool(tool) for tool in scene.tools],
            )
            agent = guarded(agent, scene.guard, evidence=scene.evidence, on_verdict=scene.on_verdict)
            session = SQLiteSession("one")
            history = {"auto_previous_response_id": True} if "chained" in way else {"session": session}
            if "stream" in way:
                result = await stream(scene, Runner.run_streamed(agent, scene.question, **history))
            else:
                result = await Runner.run(agent, scene.question, **history)
                scene.show(ItemHelpers.text_message_outputs(result.new_items))
            scene.expose(result.final_output, result.raw_responses, result.to_input_list(), await session.get_items())
            scene.output_tokens = result.context_wrapper.usage.output_tokens
            session.close()

    check(drive)


async def stream(scene, result):
    async for event in result.stream_events():
        if event.type == "raw_response_event":
            scene.expose(event.data)
            scene.show(event.data.delta if event.data.type == "response.output_text.delta" else None)
        elif event.type == "run_item_stream_event":
            scene.expose(event.item.raw_item)
    return result
