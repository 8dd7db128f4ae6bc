"""Scripted traffic for a sidecar: one application that asks it for checks, and one that only sends it traces."""

import json
import random
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.propagate import inject
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

SOUND = "Rent is AED {rent:,}."
INVENTED = "Rent is AED 7,531."
MIXED = "Rent is AED {rent:,}. It rose 12%."
ADVICE = "You should buy this flat."

# For each answer, the drafts that the model gives in turn. They end as pass, re-ask, redaction and block.
CHECKED = [*[[SOUND]] * 6, [MIXED, SOUND], [ADVICE, SOUND], [MIXED] * 3, [INVENTED] * 3]
# None is an answer whose content was not recorded.
TRACED = [*[SOUND] * 7, MIXED, INVENTED, None]


class Traffic:
    def __init__(self, url: str) -> None:
        self._url, self._random, self._opener = url, random.Random(1), build_opener(ProxyHandler({}))
        self._provider = TracerProvider()
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{url}/v1/traces")))
        self._tracer = self._provider.get_tracer("demo")

    def send_round(self) -> None:
        """Twenty answers, and one malformed request."""
        for drafts in CHECKED:
            with self._tracer.start_as_current_span("request"):
                self._check(drafts)
        for answer in TRACED:
            with self._tracer.start_as_current_span("request"):
                self._trace(answer)
        self._post({"messages": []})
        self._provider.force_flush()

    def close(self) -> None:
        self._provider.shutdown()

    def _turn(self) -> tuple[list[dict[str, str]], int]:
        rent = self._random.randrange(60_000, 150_000, 250)
        result = {"role": "tool", "name": "get_rent", "content": json.dumps({"rent": rent, "currency": "AED"})}
        return [{"role": "user", "content": "What is the rent?"}, result], rent

    def _check(self, drafts: list[str]) -> None:
        messages, rent = self._turn()
        for draft in drafts:
            reply = {"role": "assistant", "content": draft.format(rent=rent)}
            usage = {"input_tokens": 200, "output_tokens": 10}
            messages += self._post({"messages": [*messages, reply], "usage": usage})["append"]

    def _trace(self, answer: str | None) -> None:
        messages, rent = self._turn()
        with self._tracer.start_as_current_span("chat", attributes={"gen_ai.operation.name": "chat"}) as span:
            if answer:
                reply = {"role": "assistant", "content": answer.format(rent=rent)}
                span.set_attribute("gen_ai.input.messages", json.dumps(messages))
                span.set_attribute("gen_ai.output.messages", json.dumps([reply]))

    def _post(self, body: object) -> Any:
        headers = {"content-type": "application/json"}
        inject(headers)  # the traceparent, which the sidecar keeps as an exemplar
        try:
            response = self._opener.open(Request(f"{self._url}/v1/check", json.dumps(body).encode(), headers))
        except HTTPError as refusal:
            response = refusal
        with response:
            return json.load(response)
