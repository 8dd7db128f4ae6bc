"""What `GuardMiddleware` adds to a clean turn: a question, one tool call and a grounded answer.

    python benchmarks/middleware.py [--turns N]

The model is scripted, so the turn is all framework. The agents take turns, and every turn has fresh evidence.
"""

import argparse
import json
import statistics
import time

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from groundwire import Guard, Policy
from groundwire.adapters.langchain import GuardMiddleware

WARM_UP_TURNS = 20
ANSWER = (
    "The median rent in {area} is AED {median_rent:,} a year, up {change_pct}% on the year before. "
    "That is from {contracts} contracts."
)


class Model(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        if isinstance(messages[-1], ToolMessage):
            reply = AIMessage(ANSWER.format(**json.loads(messages[-1].text)))
        else:
            reply = AIMessage("", tool_calls=[{"name": "get_rent", "args": {"area": "Old Harbour"}, "id": "call"}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


class EmptyMiddleware(AgentMiddleware):
    """The guard's two hooks with nothing in them, which is what LangChain charges for any middleware."""

    def wrap_model_call(self, request, handler):
        return handler(request)

    def wrap_tool_call(self, request, handler):
        return handler(request)


class EmptyGrader:
    """With only this grader, what is left is the cost of the adapter and the gate."""

    name = "empty"

    def grade(self, conversation):
        return ()


def build(*middleware):
    rents = iter(range(60_000, 10**9, 7))

    def get_rent(area: str) -> dict:
        """Look up an area's rents."""
        return {"area": area, "median_rent": next(rents), "currency": "AED", "change_pct": 4.2, "contracts": 318}

    return create_agent(Model(), [get_rent], middleware=middleware)


def time_turn(agent):
    began = time.process_time()
    state = agent.invoke({"messages": [("user", "What is the rent in Old Harbour?")]})
    return 1000 * (time.process_time() - began), state["messages"][-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, default=300)
    turns = parser.parse_args().turns
    all_off = Policy.model_validate({grader.name: {"enabled": False} for grader in Guard().graders})
    agents = {
        "no middleware": build(),
        "empty middleware": build(EmptyMiddleware()),
        "guard, no grading": build(GuardMiddleware(Guard(all_off, graders=[EmptyGrader()]))),
        "guard": build(GuardMiddleware()),
    }
    verdict = time_turn(agents["guard"])[1].response_metadata["groundwire"]
    if verdict["action"] != "pass" or not verdict["citations"]:
        raise SystemExit(f"the turn is not a clean one: {verdict}")
    rounds = [[time_turn(agent)[0] for agent in agents.values()] for _ in range(WARM_UP_TURNS + turns)]
    medians = [statistics.median(times) for times in zip(*rounds[WARM_UP_TURNS:], strict=True)]
    print(f"Median CPU time of {turns} turns")
    for name, median in zip(agents, medians, strict=True):
        print(f"{name:<18}{median:6.2f} ms  {median - medians[0]:+5.2f} ms  {median / medians[0]:.2f}x")


if __name__ == "__main__":
    main()
