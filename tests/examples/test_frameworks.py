"""The LiteLLM example is tested with its adapter, where the proxy is running."""

import runpy

import pytest


@pytest.mark.parametrize("name", ["openai_client", "anthropic_client", "openai_agent", "pydantic_ai_agent"])
def test_the_example_prints_only_the_repaired_answer(name, capsys):
    runpy.run_module(f"examples.frameworks.{name}")
    assert capsys.readouterr().out == "We hold 12.5 tonnes of flour.\n[reask]\n"
