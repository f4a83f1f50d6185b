"""What an event's JSON payload says. Any field may be missing, or of the wrong type."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.kinds import fold, split_words
from orgmem.store.file_text import decode_file

# GitHub sends no payload larger than this.
MAX_PAYLOAD_BYTES = 25_000_000

_FAILED = ("failure", "failed", "error", "timedout", "startupfailure")
_PASSED = ("success", "succeeded", "passed", "ok")


class Said(NamedTuple):
    fields: dict[str, Any]  # of `ProjectEvent`
    also: tuple[str, ...] = ()  # further events that it amounts to
    unfinished: str = ""  # its state, if that is neither success nor failure


def read_payload(file: str | os.PathLike[str]) -> Mapping[str, Any]:
    """Read a payload's file. Raises InvalidRecordError."""
    try:
        with Path(file).open("rb") as stream:
            data = stream.read(MAX_PAYLOAD_BYTES + 1)
        if len(data) > MAX_PAYLOAD_BYTES:
            raise InvalidRecordError([Problem(f"is larger than {MAX_PAYLOAD_BYTES // 1_000_000} MB", str(file))])
        payload = json.loads(decode_file(data, str(file)), strict=False)
    except OSError as error:
        raise InvalidRecordError([Problem(f"cannot be read: {error.strerror}", str(file))]) from None
    except json.JSONDecodeError as error:
        raise InvalidRecordError([Problem(f"invalid JSON: {error.msg}", str(file), error.lineno)]) from None
    except RecursionError:
        raise InvalidRecordError([Problem("is nested too deeply", str(file))]) from None
    if not isinstance(payload, dict):
        raise InvalidRecordError([Problem("is not a JSON object", str(file), 1)])
    return payload


def outcome_of(state: str) -> str:
    return "failure" if fold(state) in _FAILED else "success" if fold(state) in _PASSED else ""


class Data:
    """A value in a payload. Asking for what is not there gives nothing."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __truediv__(self, key: str) -> Data:
        return Data(self._value.get(key) if isinstance(self._value, Mapping) else None)

    def __contains__(self, key: str) -> bool:
        return isinstance(self._value, Mapping) and key in self._value

    @property
    def is_object(self) -> bool:
        return isinstance(self._value, Mapping)

    def text(self, *keys: str) -> str:
        """Return the first of these keys that holds text."""
        values = ((self / key)._value for key in keys)
        return next((str(value).strip() for value in values if value and isinstance(value, str | int)), "")

    def items(self) -> list[Data]:
        return [Data(item) for item in self._value] if isinstance(self._value, list) else []

    def words(self) -> list[str]:
        if isinstance(self._value, str):
            return split_words(self._value)
        return [item._value for item in self.items() if isinstance(item._value, str)]


def plain_fields(payload: Data) -> Said:
    """Return the fields of `ProjectEvent` by name; those about the circumstances may be under `context`."""
    context = payload / "context"
    names = ("job", "branch", "commit", "url", "environment", "command")
    fields: dict[str, Any] = {name: payload.text(name) or context.text(name) for name in names}
    fields["job"] = fields["job"] or context.text("task")
    fields["description"] = payload.text("description", "message", "title", "summary", "trigger")
    fields["outcome"] = outcome_of(payload.text("outcome", "conclusion", "status", "state"))
    fields["records"] = (payload / "records").words() + (payload / "related").words()
    return Said(fields | {"tags": (payload / "tags").words(), "paths": (payload / "paths").words()})
