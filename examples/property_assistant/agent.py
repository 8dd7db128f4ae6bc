"""The guarded agent."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langgraph.graph.state import CompiledStateGraph

from groundwire import Guard, Outcome
from groundwire.adapters.langchain import GuardMiddleware

from .prompt import system_prompt
from .script import ScriptedModel
from .tools import TOOLS

POLICY_FILE = Path(__file__).with_name("groundwire.toml")


def build_agent(
    model: str | BaseChatModel | None = None,
    guard: Guard | None = None,
    *,
    on_verdict: Callable[[Outcome], object] | None = None,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """`model` is a chat model or a `provider:name`. The defaults are the scripted model and the example's policy."""
    guard = guard or Guard.from_file(POLICY_FILE)
    return create_agent(
        model or ScriptedModel(),
        TOOLS,
        system_prompt=system_prompt(guard),
        middleware=[GuardMiddleware(guard, on_verdict=on_verdict)],
    )
