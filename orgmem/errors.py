"""What can go wrong: `Problem` describes bad data, `OrgmemError` a failed operation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple


class Problem(NamedTuple):
    """One fault in a file or in given data. `path` is relative to the project where it can be."""

    message: str
    path: str = ""
    line: int | None = None
    field: str = ""
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path and self.line else self.path
        return ": ".join(part for part in (place, self.field, self.message) if part)

    def to_dict(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "line": self.line,
            "field": self.field or None,
            "severity": self.severity,
            "message": f"{self.field}: {self.message}" if self.field else self.message,
        }


class OrgmemError(Exception):
    """Base of every error orgmem raises on purpose. The message says what to do next."""


class StoreNotFoundError(OrgmemError):
    """There is no `.claude/memory` where one was looked for."""


class StoreError(OrgmemError):
    """The store could not be locked, read or written."""


class StateError(StoreError):
    """The user's own database is locked, damaged or cannot be written. The team's records are not affected."""


class NotFoundError(OrgmemError, LookupError):
    """There is no such record, inbox item, entry, session, checkpoint or key."""


class InvalidQueryError(OrgmemError, ValueError):
    """An argument has a value that means nothing, or is past a limit."""


class ModelUnavailableError(OrgmemError):
    """The embedding model is missing, unapproved or unusable."""


class ExtractionError(OrgmemError):
    """The language model's endpoint cannot be used, or its reply is malformed. Nothing was changed."""


class ConflictError(OrgmemError):
    """The id is taken, or the record changed since it was read."""


class InvalidRecordError(OrgmemError, ValueError):
    """Data is not a valid record. Nothing was written."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


class RecordNotFoundError(NotFoundError):
    """No record has this id or prefix."""

    def __init__(self, id: str, similar: Sequence[str] = ()) -> None:
        self.id = id
        hint = f" (did you mean {' or '.join(map(repr, similar))}?)." if similar else ". `orgmem list` shows the ids."
        super().__init__(f"No record has the id {id!r}{hint}")


class AmbiguousIdError(OrgmemError, LookupError):
    """A prefix fits several records."""

    def __init__(self, id: str, matches: Sequence[str]) -> None:
        self.id, self.matches = id, list(matches)
        more = f"\n  and {len(matches) - 10} more" if len(matches) > 10 else ""
        listed = "\n  ".join(matches[:10])
        super().__init__(f"{id!r} fits {len(matches)} records; type more of the id:\n  {listed}{more}")


def require_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise InvalidQueryError(f"{name}: must be text, not {type(value).__name__}.")


def refuse_negative(**counts: int | None) -> None:
    for name, count in counts.items():
        if (count or 0) < 0:
            raise InvalidQueryError(f"{name}: must not be negative, but is {count}.")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a suggestion to append to a message, or nothing when no choice is close."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower, n=1, cutoff=0.75)
    return f" (did you mean {by_lower[close[0]]!r}?)" if close else ""
