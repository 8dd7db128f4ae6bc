"""Append the guard's spans to a file as OTLP/JSON, with no provider or exporter to set up."""

import os
import secrets
import stat
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

from opentelemetry.trace import Span

from ..errors import GroundwireError
from ..model.locks import fork_safe_lock
from ..text import jsontext
from .attributes import SPAN_NAME, Attributes

_INTERNAL_KIND = 1
_OWNER_ONLY = 0o600
_WRITING = fork_safe_lock()


class Recording:
    """One line a guarded reply, on disk before the reply is delivered. Threads and processes can share the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).absolute()
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._append(b"")
        except OSError as error:
            raise GroundwireError(f"{path}: cannot record traces there: {error.strerror}") from None

    def write(
        self, span: Span, parent: Span, began: int, attributes: Attributes, events: list[tuple[str, Attributes]]
    ) -> None:
        """Under the ids of the application's own trace, where there is one."""
        own, above, ended = span.get_span_context(), parent.get_span_context(), str(time.time_ns())
        has_own_id = own.is_valid and own.span_id != above.span_id
        recorded = {
            "traceId": f"{own.trace_id:032x}" if own.is_valid else secrets.token_hex(16),
            "spanId": f"{own.span_id:016x}" if has_own_id else secrets.token_hex(8),
            **({"parentSpanId": f"{above.span_id:016x}"} if above.is_valid else {}),
            "name": SPAN_NAME,
            "kind": _INTERNAL_KIND,
            "startTimeUnixNano": str(began),
            "endTimeUnixNano": ended,
            "attributes": _pairs(attributes),
            "events": [{"timeUnixNano": ended, "name": name, "attributes": _pairs(more)} for name, more in events],
        }
        resource = {"attributes": _pairs({"service.name": os.environ.get("OTEL_SERVICE_NAME", "unknown_service")})}
        scoped = {"scope": {"name": "groundwire"}, "spans": [recorded]}
        line = jsontext.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [scoped]}]})
        self._append(line.encode() + b"\n")

    def _append(self, line: bytes) -> None:
        with _WRITING, open(self._path, "a+b", buffering=0, opener=_open_privately) as file:
            if file.seekable():
                _wait_for_other_processes(file)
                if line and _ends_mid_line(file):  # a full disk or a kill cut the last write
                    line = b"\n" + line
            while line:
                line = line[file.write(line) :]


def _open_privately(path: str, flags: int) -> int:
    descriptor = os.open(path, flags, _OWNER_ONLY)
    mode = os.fstat(descriptor).st_mode
    if stat.S_ISREG(mode) and mode & (stat.S_IRWXG | stat.S_IRWXO):  # it existed already, or was rotated
        with suppress(PermissionError):  # another owner's file is theirs to set
            Path(path).chmod(_OWNER_ONLY)
    return descriptor


def _wait_for_other_processes(file: FileIO) -> None:
    """Locks the file until it is closed, where the system can. A forked child does not inherit this kind of lock."""
    if hasattr(os, "lockf"):
        file.seek(0)
        with suppress(OSError):
            os.lockf(file.fileno(), os.F_LOCK, 0)


def _ends_mid_line(file: FileIO) -> bool:
    if not (size := file.seek(0, os.SEEK_END)):
        return False
    file.seek(size - 1)
    return file.read(1) != b"\n"


def _pairs(attributes: Attributes) -> list[dict[str, Any]]:
    return [{"key": key, "value": _any_value(value)} for key, value in attributes.items()]


def _any_value(value: Any) -> dict[str, Any]:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case str():
            return {"stringValue": value}
    return {"arrayValue": {"values": [_any_value(item) for item in value]}}
