"""The commits that touched a record's file, across moves and renames.

`git log --follow` goes by likeness alone, and records look alike: it would give one record another's past.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from orgmem.errors import StoreError
from orgmem.git.repository import GitError, Repository
from orgmem.git.work_tree import work_tree_of
from orgmem.store.files import Store
from orgmem.store.layout import SIGNALS

_CANDIDATES = 200


class Touch(NamedTuple):
    """One file in one commit. A blob's name is empty where there is no file."""

    commit: str
    author: str
    date: str
    subject: str
    path: str
    blob: str
    parent_blobs: tuple[str, ...]
    earlier_path: str = ""


class StoreHistory:
    """Git as the store sees it: paths are relative to the store. Outside git, every answer is empty."""

    def __init__(self, store: Store) -> None:
        self.repository = Repository(work_tree_of(store.project) or store.project)
        self._prefix = store.folder.relative_to(self.repository.folder).as_posix() + "/"
        self.head = self.repository.head()

    def commits_since(self, commit: str) -> set[str] | None:
        """Return those of HEAD's commits that `commit` does not have, or None if git no longer knows it."""
        try:
            return {later.id for later in self.repository.log(self.head.commit, since=commit)}
        except GitError:
            return None

    def stems_starting(self, prefix: str) -> set[str]:
        """Return the names, less their suffix, of all record files there have ever been that start so."""
        touches = self._log(self.head.commit, globs=[self._glob(f"{_escaped(prefix)}*.y*ml")], statuses="AD")
        return {PurePosixPath(touch.path).stem for touch in touches}

    def mentioning(self, text: str) -> list[Touch]:
        return self._log(self.head.commit, globs=[self._glob("*.y*ml")], mentioning=text)[:_CANDIDATES]

    def removals(self) -> list[Touch]:
        """Return each removal of a record's file, newest first. A move has one too."""
        touches = self._log(self.head.commit, globs=[self._glob("*.y*ml")], statuses="D")
        return [touch for touch in touches if not touch.blob and "/" in touch.path]

    def missing_from_work_tree(self) -> dict[str, str]:
        """Return the blob of each record's file that HEAD has and someone has removed since, by path."""
        if not self.head.commit:
            return {}
        changed = self.repository.changed_paths(self.head.commit, within=self._prefix)
        gone = {path for path in changed if not (self.repository.folder / path).exists()}
        files = self.repository.files_in(self.head.commit, self._prefix) if gone else {}
        blobs = {path.removeprefix(self._prefix): blob.id for path, blob in files.items() if path in gone}
        return {path: blob for path, blob in blobs.items() if "/" in path and not path.startswith(f"{SIGNALS}/")}

    def trail(self, stems: Iterable[str], same: Callable[[Touch, Touch], bool], start: str = "") -> list[Touch]:
        """Return a touch for each commit, newest first.

        `same` says whether a removed and an added file are one record.
        """
        patterns = [self._glob(_escaped(stem) + suffix) for stem in stems for suffix in (".yaml", ".yml")]
        trail = _one_a_commit(self._log(start or self.head.commit, globs=patterns))
        while trail and not any(trail[-1].parent_blobs):
            first = trail[-1]
            source = self._source_of(first, same)
            if not source:
                break
            trail[-1] = first._replace(parent_blobs=source.parent_blobs, earlier_path=source.path)
            trail += self._log(f"{first.commit}^", paths=[self._prefix + source.path])
        return trail

    def _source_of(self, added: Touch, same: Callable[[Touch, Touch], bool]) -> Touch | None:
        touches = self._log(added.commit, globs=[self._glob("*.y*ml")], walk=False)
        removed = [touch for touch in touches if not touch.blob and touch.commit == added.commit]
        removed.sort(key=lambda touch: PurePosixPath(touch.path).stem != PurePosixPath(added.path).stem)
        return next((touch for touch in removed[:_CANDIDATES] if same(touch, added)), None)

    def _log(self, start: str, **filters: Any) -> list[Touch]:
        try:
            commits = self.repository.log(start, changes=True, **filters)
        except GitError as error:
            raise StoreError(f"Cannot read git's history: {error}") from error
        touches = (
            Touch(
                commit.id,
                commit.author,
                commit.date,
                commit.subject,
                path.removeprefix(self._prefix),
                blob,
                parent_blobs,
            )
            for commit in commits
            for path, _, blob, parent_blobs, *_ in commit.changes
        )
        return [touch for touch in touches if not touch.path.startswith(f"{SIGNALS}/")]

    def _glob(self, name: str) -> str:
        return f"{_escaped(self._prefix)}**/{name}"


def _one_a_commit(touches: list[Touch]) -> list[Touch]:
    """Return one change for each commit. A move is a removal and an addition in one commit."""
    by_commit: dict[str, Touch] = {}
    for touch in touches:
        other = by_commit.setdefault(touch.commit, touch)
        if bool(other.blob) != bool(touch.blob):
            old, new = (touch, other) if other.blob else (other, touch)
            moved = new._replace(parent_blobs=old.parent_blobs, earlier_path=old.path)
            by_commit[touch.commit] = new if any(new.parent_blobs) else moved
    return list(by_commit.values())


def _escaped(text: str) -> str:
    return re.sub(r"[*?\[\\]", r"\\\g<0>", text)
