"""The words in a flat record."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

_TITLE_FIELDS = {
    "episode": ("event.description", "context.task", "learning.rootCause", "body"),
    "semantic": ("concept", "definition", "body"),
    "procedural": ("name", "body"),
}
# Ids, enums, dates and numbers: filters and links cover them.
_NOT_TEXT = frozenset(
    {"id", "type", "episodeType", "category", "status", "timestamp", "lastValidated", "lastExecuted", "lastSeen"}
    | {"related", "supersededBy", "evidence", "pendingEvidence", "duplicates", "merged", "version"}
    | {"trigger.type", "trigger.priority", "steps.step", "confidence", "statedConfidence", "seen", "fixedBy"}
    | {"source.similar", "source.run", "source.changes", "source.untracked", "source.ran", "source.skips"}
    | {"source.runner", "source.platform", "source.leg", "source.fields", "recognisedBy", "lastFixes", "flakyTimes"}
    | {"causeFromFix", "outdated", "imported"}
)
# Worth finding by keyword, but they say little about what a record means.
_LABELS = ("failedTests", "paths", "source", "fingerprint", "guard", "context.agents", "context.requirements")
_LABELS_IN_DETAIL = ("context.environment", "event.duration", "steps.agent", "steps.estimatedTime")


def title_field(record: Mapping[str, Any]) -> tuple[str, str]:
    """Return the field that names the record, and its whole text; both are empty if it has none."""
    for field in _TITLE_FIELDS[record["type"]]:
        parent, _, key = field.rpartition(".")
        text = (record[parent] if parent else record).get(key) or ""
        if text.strip():
            return field, text
    return "", ""


def title_of(record: Mapping[str, Any]) -> str:
    return title_field(record)[1].strip().partition("\n")[0].strip()


def headline_of(record: Mapping[str, Any]) -> str:
    """Return what a list shows: the title, or for a captured failure its cause, once someone has written it."""
    cause = is_captured(record) and record["learning"].get("rootCause", "").strip().partition("\n")[0]
    return cause or title_of(record)


def is_captured(record: Mapping[str, Any]) -> bool:
    """Tell whether it is a failure that a run recorded."""
    source = record.get("source")
    return record["type"] == "episode" and "fingerprint" in record and isinstance(source, Mapping) and "run" in source


def is_unexplained(record: Mapping[str, Any]) -> bool:
    """Tell whether it is a captured failure whose cause nobody has written."""
    return is_captured(record) and not any(record["learning"].values())


def text_fields(record: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return every piece of text as (field, text), the naming field first. Unknown keys count too."""
    first = title_field(record)[0]
    return sorted(_walk(record, ""), key=lambda item: (item[0] != first, item[0] == "tags"))


def is_prose(field: str) -> bool:
    return field not in _LABELS_IN_DETAIL and not any(f"{field}.".startswith(f"{label}.") for label in _LABELS)


def _walk(value: object, field: str) -> Iterator[tuple[str, str]]:
    if field in _NOT_TEXT:
        return
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _walk(item, f"{field}.{key}" if field else key)
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, field)
    elif value is not None and not isinstance(value, bool) and (text := str(value).strip()):
        yield field, text
