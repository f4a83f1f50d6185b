"""Results as JSON-ready data. The REST API's schemas are derived from the same fields."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from orgmem.records.dates import format_time


def plain(result: object, *, blank_as_null: tuple[str, ...] = (), without: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return the fields of a named tuple or a dataclass, under camelCase keys."""
    names = getattr(result, "__dataclass_fields__", None) or type(result).__annotations__
    values = {name: getattr(result, name) for name in names if name not in without}
    return {
        camel_case(name): None if name in blank_as_null and not value else _value(value)
        for name, value in values.items()
    }


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


def _value(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "_fields") or hasattr(value, "__dataclass_fields__"):
        return plain(value)
    if isinstance(value, datetime):
        return format_time(value)
    if isinstance(value, Mapping):
        return {key: _value(item) for key, item in value.items()}
    return [_value(item) for item in value] if isinstance(value, list | tuple) else value
