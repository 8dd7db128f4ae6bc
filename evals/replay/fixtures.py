"""Write rebuilt conversations as the JSON that `groundwire check` reads."""

import os
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from groundwire import Guard
from groundwire.formats.writing import write_conversation
from groundwire.text import jsontext

from ..results import InputError, Result


def as_record(result: Result, guard: Guard) -> dict[str, Any]:
    """Masked, like everything that replay prints or saves."""
    assert result.conversation
    ids = {key: result.details[key] for key in ("trace_id", "span_id", "session_id")}
    return {"id": result.id, **write_conversation(result.conversation, guard.mask(result.conversation)), **ids}


class Fixtures:
    """A JSON Lines file that replaces the old one only when the run has ended."""

    def __init__(self, path: Path, guard: Guard) -> None:
        self._path, self._guard = path, guard
        self._draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        self.count = 0

    def __enter__(self) -> Self:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._draft.open("w", encoding="utf-8")
        except OSError as error:
            raise self._unwritable(error) from None
        return self

    def add(self, result: Result) -> None:
        try:
            self._file.write(jsontext.dumps(as_record(result, self._guard)) + "\n")
        except OSError as error:
            raise self._unwritable(error) from None
        self.count += 1

    def __exit__(self, failure: type[BaseException] | None, _: object, __: TracebackType | None) -> None:
        try:
            self._file.close()
            if failure is None and self.count:
                self._draft.replace(self._path)
        except OSError as error:
            raise self._unwritable(error) from None
        finally:
            self._draft.unlink(missing_ok=True)

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"{self._path}: cannot be written: {error.strerror}")
