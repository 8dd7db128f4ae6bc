"""What the console exporters of the Python SDK print."""

from typing import Any

from ..spans import SPAN_DIGITS, TRACE_DIGITS, Event, Span, log_record, optional_text, read_id, read_time


def read_span(span: dict[str, Any], place: str) -> Span:
    status = span.get("status") or {}
    return Span(
        trace_id=read_id(span["context"]["trace_id"], TRACE_DIGITS),
        span_id=read_id(span["context"]["span_id"], SPAN_DIGITS),
        parent_id=read_id(span.get("parent_id"), SPAN_DIGITS),
        name=str(span["name"]),
        start=read_time(span.get("start_time")),
        end=read_time(span.get("end_time")),
        attributes=_attributes(span),
        events=[Event(str(event.get("name", "")), _attributes(event)) for event in span.get("events") or ()],
        service=_service(span),
        error=str(status.get("description", "")) if status.get("status_code") == "ERROR" else None,
        place=place,
    )


def read_log(record: dict[str, Any], place: str) -> Span:
    return log_record(
        (read_id(record.get("trace_id"), TRACE_DIGITS), read_id(record["span_id"], SPAN_DIGITS)),
        read_time(record.get("timestamp") or record.get("observed_timestamp")),
        Event(str(record.get("event_name") or ""), _attributes(record), record["body"]),
        _service(record),
        "",
        place,
    )


def _attributes(record: dict[str, Any]) -> dict[str, Any]:
    return dict(record.get("attributes") or {})


def _service(record: dict[str, Any]) -> str | None:
    resource = record.get("resource")
    return optional_text(_attributes(resource).get("service.name")) if isinstance(resource, dict) else None
