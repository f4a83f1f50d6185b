"""Commits and merges made since last asked. HEAD's reflog tells them from switches, resets and rebases."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from orgmem.events.types import ProjectEvent
from orgmem.git.objects import HeadMove
from orgmem.git.repository import GitError, Repository

_REMEMBERED = 200
_COMMITS = re.compile(r"(?:commit|cherry-pick|revert|am)\b")
# A pull that rebases logs its steps in brackets: `pull --rebase (pick): …`.
_MERGES = re.compile(r"(?:merge|pull)\b[^(]*?: ")


class NewCommits:
    def __init__(self, project: Path) -> None:
        self._repository = Repository(project)
        self._log, self._head = self._repository.head_moves(_REMEMBERED), self._repository.head()

    def take(self) -> list[ProjectEvent]:
        """Return an event for each, oldest first. A fast-forward is one merge, as it is for git's own hook."""
        log, head = self._repository.head_moves(_REMEMBERED), self._repository.head()
        events = list(self._from_log(log) if log else self._from_history(*head))
        self._log, self._head = log or self._log, head  # an unborn branch hides the log for a while
        return events

    def _from_log(self, log: list[HeadMove]) -> Iterator[ProjectEvent]:
        for position in reversed(range(_count_new(log, self._log))):
            commit, _, action = log[position]
            if _COMMITS.match(action):
                yield from self._events(commit)
            elif _MERGES.match(action):
                yield from self._events(commit, merged_into=next((move.commit for move in log[position + 1 :]), ""))

    def _from_history(self, commit: str, branch: str) -> Iterator[ProjectEvent]:
        """Return what the branch has gained, for a clone that keeps no reflog."""
        before, old_branch = self._head
        if not commit or commit == before or branch != old_branch:
            return
        if not before or self._repository.is_ancestor(before, commit):
            yield from self._events(commit, since=before, limit=_REMEMBERED)

    def _events(self, tip: str, *, since: str = "", limit: int = 1, merged_into: str = "") -> Iterator[ProjectEvent]:
        with suppress(GitError):
            for commit in reversed(self._repository.log(tip, since=since, limit=limit, first_parent=True)):
                base = merged_into or next(iter(commit.parents), "") or self._repository.empty_tree()
                paths = self._repository.changed_paths(base, commit.id)
                name = "merge" if merged_into or len(commit.parents) > 1 else "commit"
                yield ProjectEvent(
                    name=name, description=commit.subject, commit=commit.id, paths=tuple(paths), automatic=True
                )


def _count_new(log: list[HeadMove], known: list[HeadMove]) -> int:
    """Return how many entries, newest first, are above the known ones. Pruning may have taken any of those away."""
    for count in range(len(log)):
        if known and log[count : count + len(known)] == known[: len(log) - count]:
            return count
    seen = set(known)
    return next((count for count, move in enumerate(log) if move in seen), len(log))
