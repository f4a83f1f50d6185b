"""A fix, and a change that undoes one, as callers get them. Their text is redacted."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from orgmem.records.plain import plain
from orgmem.text.lines import one_line, shorten, without_controls

_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|git-svn-id|conflicts|#):?\s.*\n?|^\(cherry picked.*\n?")
_MERGED = re.compile(r"Merge (?:pull request (#\d+) from \S+|branch .*)\n\n(.+)")


@dataclass(frozen=True)
class Fix:
    """`reason` is the rest of its message, `tests` are those it added, and `record` is an episode that names it."""

    commit: str
    subject: str
    reason: str
    date: datetime
    revert: bool
    paths: list[str]
    tests: list[str]
    record: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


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


def subject_and_reason(message: str) -> tuple[str, str]:
    """Split a commit's message into its subject and its reason, redacted.

    A forge's merge commit has the request's title below a line that says nothing.
    """
    from orgmem.text.secrets.redaction import redact

    text = redact(without_controls(message))
    merged = _MERGED.match(text)
    if merged:
        text = merged[2] + (f" ({merged[1]})" if merged[1] else "") + text[merged.end() :]
    subject, _, reason = text.partition("\n")
    return one_line(subject), shorten(_TRAILER.sub("", reason).strip(), 2_000, at="sentence")
