"""Run a guarded agent of the OpenAI Agents SDK. The scripted model's first answer invents a figure."""

import asyncio

from agents import Agent, OpenAIResponsesModel, RunConfig, Runner, function_tool
from openai import AsyncOpenAI

from groundwire import ToolCall
from groundwire.adapters.openai_agents import guarded
from groundwire.testing import Reply, Script
from tests.model_server import ModelServer

SCRIPT = Script(
    Reply(calls=(ToolCall("call_1", "get_stock", "{}"),)),
    "We hold 99.9 tonnes of flour.",
    "We hold 12.5 tonnes of flour.",
)


@function_tool
def get_stock() -> dict[str, float]:
    """Look up the stock of flour."""
    return {"flour_tonnes": 12.5}


async def main(server: ModelServer) -> None:
    outcomes = []
    async with AsyncOpenAI(base_url=server.openai_url, api_key="none") as client:
        model = OpenAIResponsesModel(server.add(SCRIPT), client)  # or a name, such as "gpt-5"
        agent = guarded(Agent("clerk", model=model, tools=[get_stock]), on_verdict=outcomes.append)
        result = await Runner.run(agent, "How much flour is in stock?", run_config=RunConfig(tracing_disabled=True))
    print(f"{result.final_output}\n[{outcomes[-1].action}]")


with ModelServer() as provider:
    asyncio.run(main(provider))
