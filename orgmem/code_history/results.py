"""Commits as callers get them. Their text is untrusted, so it is redacted and bounded here."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from orgmem.records.plain import plain
from orgmem.text.lines import one_line, shorten, without_controls

if TYPE_CHECKING:
    from orgmem.search.results import Hit

MAX_REASON = 2_000
_TRAILER = r"(?im)^(?:[\w-]+-by|change-id|git-svn-id|conflicts|--HG--|extra|#) ?:?\s.*\n?|^\(cherry picked.*\n?"
_MERGED = r"Merge (?:pull request (#\d+) from \S+|branch .*)\n\n(.+)"
_ONLY_NAMES_ITS_TARGET = r"(?m)^This reverts commit [0-9a-f]{7,64}(?:\.|, reversing\s+changes made to \w+\.)?[ \t]*$\n*"


@dataclass(frozen=True)
class Revert:
    """The commit that reverted another, and why."""

    commit: str
    subject: str
    reason: str

    @property
    def explanation(self) -> str:
        return self.reason or self.subject


@dataclass(frozen=True)
class Fix:
    """A commit. `reason` is the rest of its message, `tests` are those it added, and `record` is an episode of it."""

    commit: str
    subject: str
    reason: str
    date: datetime
    revert: bool
    paths: list[str]
    tests: list[str]
    record: str | None = None
    fix: bool = True
    """Whether it looks like a fix or a revert."""
    reverted_by: Revert | None = None

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


@dataclass(frozen=True)
class EarlierFix(Fix):
    """A fix or a revert of the lines at or beside this place in a change."""

    path: str = ""
    line: int = 0


@dataclass(frozen=True)
class Undo:
    """The change undoes `commit` at this place. It is `intended` if one of the change's commits says so."""

    commit: str
    subject: str
    path: str
    line: int
    record: str | None
    action: str
    """What the change does there, such as `removes the check that 6caecbd added`."""
    reason: str
    lesson: list[str]
    intended: bool = False

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


@dataclass
class Why:
    """Why code is as it is. The first `origins` of the `commits` gave the lines their meaning.

    The others are earlier fixes and reverts. `notes` say what cuts the story short.
    """

    commits: list[Fix]
    origins: int = 0
    records: list[Hit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return plain(self, without=("records",)) | {"records": [hit.data for hit in self.records]}


def tidied(message: str) -> str:
    """Return a message without its trailers. A forge's merge gets the request's title as its subject."""
    merged = re.match(_MERGED, message)
    if merged:
        number = f" ({merged[1]})" if merged[1] else ""
        message = merged[2] + number + message[merged.end() :]
    subject, _, body = message.partition("\n")
    return f"{subject}\n{re.sub(_TRAILER, '', body)}" if body else subject


def subject_and_reason(message: str, max_reason: int = MAX_REASON) -> tuple[str, str]:
    """Split a commit's message into its subject and its reason, redacted."""
    from orgmem.text.secrets.redaction import redact

    subject, _, reason = tidied(redact(without_controls(message))).partition("\n")
    reason = re.sub(_ONLY_NAMES_ITS_TARGET, "", reason)
    return one_line(subject), shorten(reason.strip(), max_reason, at="sentence")
