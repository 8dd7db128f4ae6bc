"""OTLP protobuf."""

from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import ResourceLogs
from opentelemetry.proto.metrics.v1.metrics_pb2 import ResourceMetrics
from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, Status

from ...results import InputError
from ..spans import SPAN_DIGITS, TRACE_DIGITS, Event, Span, log_record, optional_text, read_id, read_time


def read(resource: bytes, place: str) -> Iterable[Span | InputError]:
    """One resource's records. Nothing names the signal, so each is tried until its fields make sense."""
    for reader in (_spans, _metrics, _logs):
        try:
            return list(reader(resource, place))
        except (DecodeError, ValueError):
            continue
    return [InputError(f"{place}: a protobuf record is corrupt")]


def _spans(data: bytes, place: str) -> Iterator[Span]:
    resource = ResourceSpans.FromString(data)
    service = optional_text(_attributes(resource.resource.attributes).get("service.name"))
    for scoped in resource.scope_spans:
        for span in scoped.spans:
            if len(span.trace_id) * 2 != TRACE_DIGITS or len(span.span_id) * 2 != SPAN_DIGITS:
                raise ValueError("not a span")
            yield Span(
                trace_id=read_id(span.trace_id.hex(), TRACE_DIGITS),
                span_id=read_id(span.span_id.hex(), SPAN_DIGITS),
                parent_id=read_id(span.parent_span_id.hex(), SPAN_DIGITS),
                name=span.name,
                start=read_time(span.start_time_unix_nano),
                end=read_time(span.end_time_unix_nano),
                attributes=_attributes(span.attributes),
                events=[Event(event.name, _attributes(event.attributes)) for event in span.events],
                service=service,
                scope=scoped.scope.name,
                error=span.status.message if span.status.code == Status.STATUS_CODE_ERROR else None,
                dropped=bool(span.dropped_attributes_count or span.dropped_events_count),
                place=place,
            )


def _metrics(data: bytes, place: str) -> Iterable[Span]:
    """Metrics may share a file with traces, and hold nothing to grade."""
    scopes = ResourceMetrics.FromString(data).scope_metrics
    if not all(metric.name and metric.WhichOneof("data") for scoped in scopes for metric in scoped.metrics):
        raise ValueError("not a metric")
    return ()


def _logs(data: bytes, place: str) -> Iterator[Span]:
    resource = ResourceLogs.FromString(data)
    service = optional_text(_attributes(resource.resource.attributes).get("service.name"))
    for scoped in resource.scope_logs:
        for record in scoped.log_records:
            time = read_time(record.time_unix_nano or record.observed_time_unix_nano)
            if not time and not record.HasField("body") and not record.attributes:
                raise ValueError("not a log record")
            event = Event(record.event_name, _attributes(record.attributes), _value(record.body))
            ids = read_id(record.trace_id.hex(), TRACE_DIGITS), read_id(record.span_id.hex(), SPAN_DIGITS)
            yield log_record(ids, time, event, service, scoped.scope.name, place)


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Any:
    kind = value.WhichOneof("value")
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "array_value":
        return [_value(item) for item in value.array_value.values]
    if kind == "bytes_value":
        return value.bytes_value.decode(errors="replace")
    return getattr(value, kind) if kind else None
