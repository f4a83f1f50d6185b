"""Preferences: the key-values that stand in for what a query leaves unsaid."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from orgmem.config import parsing
from orgmem.errors import InvalidQueryError
from orgmem.records.kinds import choose, find_kind

NAMESPACE = "preferences"


def _type(value: object) -> str:
    kind = find_kind(value)
    return kind.name if kind else choose(value, ("episode", "knowledge", "procedure", "all"))


_READERS: dict[str, parsing.Reader] = {
    "limit": parsing.whole(0, 1_000_000, "results"),
    "sort": lambda value: choose(value, ("relevance", "recency", "confidence")),
    "type": _type,
}
FIELDS = {"limit": "limit", "sort": "sort_by", "type": "type"}
"""The field of a query that each preference fills."""


def checked(key: str, value: Any) -> Any:
    """Return the value in its one spelling. Keys that queries do not read are free. Raises InvalidQueryError."""
    try:
        return _READERS[key](value) if key in _READERS else value
    except ValueError as error:
        raise InvalidQueryError(f"The preference {key} was not set: {str(error)[:300]}.") from None


def applicable(preferences: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the preferences that a query with these fields leaves room for."""
    said = set(given)
    if given.get("category") or given.get("episode_type"):
        said.add("type")  # each implies one
    found = {}
    for key, field in FIELDS.items():
        if key in preferences and field not in said:
            with suppress(InvalidQueryError):  # a newer orgmem may know more values
                found[key] = checked(key, preferences[key])
    return found
