"""Stream from a guarded Anthropic client. The scripted model's first answer invents a figure, which no event holds."""

from anthropic import Anthropic

from groundwire.adapters.anthropic import guarded
from groundwire.testing import Script
from tests.model_server import ModelServer

outcomes = []

with ModelServer() as server:  # stands in for the provider
    model = server.add(Script("We hold 99.9 tonnes of flour.", "We hold 12.5 tonnes of flour."))
    client = guarded(Anthropic(base_url=server.url, api_key="none"), on_verdict=outcomes.append)

    with client.messages.stream(
        model=model,
        max_tokens=200,
        system='The warehouse reports {"flour_tonnes": 12.5}.',
        messages=[{"role": "user", "content": "How much flour is in stock?"}],
    ) as stream:
        for text in stream.text_stream:
            print(text, end="")
    print(f"\n[{outcomes[-1].action}]")
