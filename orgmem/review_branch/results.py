"""What `push` and `pull` report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from orgmem.records.plain import plain
from orgmem.review_branch.summary import Section, as_markdown, as_text


class Transferred(NamedTuple):
    """One file. `id` is the record's, or for a signal that of the record it speaks of."""

    path: str
    id: str
    kind: str
    title: str


@dataclass
class Transfer:
    """`skipped` gives the reason for each file left behind. Paths are relative to the project."""

    remote: str
    branch: str
    files: list[Transferred]
    skipped: dict[str, str]
    commit: str | None = None
    dry_run: bool = False
    summary: tuple[Section, ...] = ()

    def to_text(self) -> str:
        """Return the summary for a reviewer: new and returning failures, fixes, flaky tests and lessons weighed."""
        return as_text(self.summary)

    def to_markdown(self) -> str:
        """Return the same summary as Markdown in which stored text cannot link, mention anyone or run a
        quick action.
        """
        return as_markdown(self.summary)

    def to_dict(self) -> dict[str, Any]:
        skipped = [{"path": path, "reason": reason} for path, reason in self.skipped.items()]
        return plain(self, without=("summary",)) | {"skipped": skipped}
