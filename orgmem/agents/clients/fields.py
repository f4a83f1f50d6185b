"""An event's JSON. Unknown fields are ignored, and one of the wrong type counts as missing."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from orgmem.errors import InvalidQueryError
from orgmem.text.lines import storable

Fields = Mapping[str, Any]

_MAX_BYTES = 32_000_000


def read_fields(descriptor: int) -> Fields:
    """Read an event's JSON. Raises InvalidQueryError."""
    with open(descriptor, "rb", closefd=False) as stream:
        data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InvalidQueryError(f"the event is larger than {_MAX_BYTES:,} bytes.")
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise InvalidQueryError(f"the event is not JSON: {error}.") from None
    return fields if isinstance(fields, dict) else {}


def text_in(fields: Fields, name: str) -> str:
    value = fields.get(name)
    return storable(value) if isinstance(value, str) else ""


def mapping_in(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def decoded_in(fields: Fields, name: str) -> Fields:
    """Return an object that may come as JSON text."""
    try:
        return mapping_in({name: json.loads(fields[name])}, name)
    except (KeyError, TypeError, ValueError, RecursionError):
        return mapping_in(fields, name)
