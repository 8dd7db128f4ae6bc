"""Ask the property assistant: python -m examples.property_assistant [QUESTION...]"""

import argparse
from pathlib import Path

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from groundwire import GroundwireError, Guard

from .agent import POLICY_FILE, build_agent
from .script import SCENARIOS


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m examples.property_assistant", description="All its data is synthetic.")
    parser.add_argument("questions", nargs="*", help="each is a new conversation; by default, the scripted ones")
    parser.add_argument("--model", help="any LangChain chat model, as provider:name; by default, a scripted one")
    parser.add_argument("--policy", type=Path, default=POLICY_FILE, help="by default, the example's own")
    parser.add_argument("--record", type=Path, help="append a trace for `groundwire replay` to this file")
    options = parser.parse_args(arguments)
    try:
        agent = build_agent(load_model(options.model), Guard.from_file(options.policy, record=options.record))
    except GroundwireError as error:
        parser.error(str(error))
    for question in options.questions or [scenario.question for scenario in SCENARIOS]:
        print(f"> {question}")
        show(agent.invoke({"messages": [("user", question)]})["messages"][-1])


def load_model(name: str | None) -> BaseChatModel | None:
    try:
        return init_chat_model(name) if name else None
    except Exception as error:  # each provider has its own for a missing key
        raise GroundwireError(f"cannot load the model {name!r}: {error}") from None


def show(answer: BaseMessage) -> None:
    verdict = answer.response_metadata["groundwire"]
    print(answer.text)
    print(f"  [{verdict['action']}]", *verdict["rules"])
    for citation in verdict["citations"]:
        print(f"  {citation['text']} <- {citation['source']} {citation['path']}")
    print()


if __name__ == "__main__":
    main()
