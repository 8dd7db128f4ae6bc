"""Stream from a guarded OpenAI client. The scripted model's first answer invents a figure, which no chunk holds."""

from openai import OpenAI

from groundwire.adapters.openai import guarded
from groundwire.testing import Script
from tests.model_server import ModelServer

with ModelServer() as server:  # stands in for the provider
    model = server.add(Script("We hold 99.9 tonnes of flour.", "We hold 12.5 tonnes of flour."))
    client = guarded(OpenAI(base_url=server.openai_url, api_key="none"))

    with client.responses.stream(
        model=model,
        input=[
            {"role": "user", "content": "How much flour is in stock?"},
            {"type": "function_call", "call_id": "call_1", "name": "get_stock", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "call_1", "output": '{"flour_tonnes": 12.5}'},
        ],
    ) as stream:
        for event in stream:
            if event.type == "response.output_text.delta":
                print(event.delta, end="")
        print(f"\n[{stream.get_final_response().groundwire['action']}]")
