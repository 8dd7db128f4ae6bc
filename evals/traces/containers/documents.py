"""Tell the JSON containers apart."""

from collections.abc import Iterator
from typing import Any

from ...results import InputError
from ..spans import Span
from . import console, jaeger, otlp
from .chunks import MALFORMED, describe

_METRICS = {"resourceMetrics", "resource_metrics"}


def read_document(document: Any, place: str) -> Iterator[Span | InputError]:
    try:
        yield from _read(document, place)
    except MALFORMED as error:
        yield InputError(f"{place}: not a valid trace record: {describe(error)}")


def _read(document: Any, place: str) -> Iterator[Span | InputError]:
    if isinstance(document, list):
        for item in document:
            yield from read_document(item, place)
    elif not isinstance(document, dict):
        yield InputError(f"{place}: not a trace: expected a JSON object")
    elif not otlp.KEYS.isdisjoint(document):
        yield from otlp.read(document, place)
    elif "context" in document and "name" in document:
        yield console.read_span(document, place)
    elif "body" in document and "span_id" in document:
        yield console.read_log(document, place)
    elif "spans" in document and "traceID" in document:
        yield from jaeger.read(document, place)
    elif isinstance(inner := document.get("data", document.get("trace", document.get("result"))), list | dict):
        yield from _read(inner, place)  # the envelope of a Jaeger or Tempo query
    elif document and _METRICS.isdisjoint(document):
        hint = "; this is a conversation, which `groundwire check` reads" if "messages" in document else ""
        yield InputError(f"{place}: not a trace: expected OTLP, console exporter, Jaeger or Tempo JSON{hint}")
