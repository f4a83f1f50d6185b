"""The state of the checkout in which an event happened."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from orgmem.forges.ci import ci_system
from orgmem.git.objects import Head
from orgmem.git.repository import GitError, Repository
from orgmem.store.layout import STORE

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_MAX_COMMITS = 20
_MAX_DIFF = 5_000_000
_MAX_UNTRACKED, _READ_BYTES = 500, 100_000
_NOT_SOURCE = re.compile(r"^\.claude/|(?:^|/)(?:__pycache__|node_modules|target|\.coverage)(?:/|$)|\.(?:log|pyc)$")


class Checkout:
    """Asks git about one moment of a work tree, each thing once.

    Commits come from records and payloads. Only a hash counts as one, since a name means another in each clone.
    """

    def __init__(self, project: Path) -> None:
        self._repository = Repository(project)

    @cached_property
    def head(self) -> Head:
        return self._repository.head()

    def fields(self) -> dict[str, str]:
        """Return the `commit` and the `branch`, both empty before the first commit."""
        return {"commit": self.head.commit, "branch": self.head.branch if self.head.commit else ""}

    @cached_property
    def _uncommitted(self) -> str:
        return self._repository.uncommitted(without=STORE)

    @cached_property
    def changes(self) -> str:
        """A digest of the uncommitted changes, if any. In CI they are the build's doing, and count as none."""
        if ci_system() or not self._uncommitted:
            return ""
        return hashlib.sha256(self._uncommitted.encode()).hexdigest()[:12]

    def untracked(self, outputs: Collection[Path]) -> str:
        """Return a digest of the untracked files, less the run's own `outputs`. A fix in a new file is no flake."""
        try:
            names = [] if ci_system() else self._repository.untracked()
        except GitError:
            return ""
        files = (self._repository.folder / name for name in names if not _NOT_SOURCE.search(name))
        states = [_state_of(file) for file in islice(files, _MAX_UNTRACKED) if file not in outputs]
        return hashlib.sha256(b"".join(states)).hexdigest()[:12] if states else ""

    def recent_diffs(self, default_tips: Sequence[str]) -> list[str]:
        """Return the tracked files' diffs against HEAD, against its parent, and against where the branch began."""
        head = self.head.commit
        if not head:
            return []
        bases = [head] if self._uncommitted else []
        bases.append(f"{head}^")
        if default_tips and default_tips[0] != head:
            bases.append(self._repository.merge_base(default_tips[0], head))
        diffs = []
        for base in filter(None, dict.fromkeys(bases)):
            with suppress(GitError):  # a first commit has no parent
                diffs.append(self._repository.patch(base, without=STORE))
        return [diff for diff in dict.fromkeys(diffs) if 0 < len(diff) < _MAX_DIFF]

    def paths_changed_by(self, commits: Iterable[str]) -> list[str]:
        """Return the files that these commits added or changed, outside the store."""
        paths = []
        for commit in commits:
            paths += self._repository.changed_paths(f"{commit}^", commit, without=STORE, deleted=False)
        return list(dict.fromkeys(paths))

    def lines_changed_since(self, commit: str) -> tuple[list[str], list[str]]:
        """Return the lines that were added and those that were removed, outside the store."""
        patch = ""
        if _COMMIT.fullmatch(commit):
            with suppress(GitError):
                patch = self._repository.patch(commit, without=STORE)
        return re.findall(r"(?m)^\+(.*)", patch), re.findall(r"(?m)^-(.*)", patch)

    def changed_paths(self, commit: str) -> list[str]:
        """Return the files with uncommitted changes, else those that the commit changed. A shallow clone has none."""
        if self.changes:
            return self._repository.changed_paths("HEAD", without=STORE, deleted=False)
        return self.paths_changed_by([commit]) if _COMMIT.fullmatch(commit) else []

    def commits_between(self, red: str, green: str) -> dict[str, str]:
        """Return the subjects by commit of what may have fixed a red run, oldest first.

        Commits that only touch the memory are left out. Without the red commit, as in a shallow clone, none is known.
        """
        if not (_COMMIT.fullmatch(green) and _COMMIT.fullmatch(red)):
            return {}
        try:
            commits = self._repository.log(green, since=red, without=STORE, merges=False, limit=_MAX_COMMITS + 1)
        except GitError:
            return {}
        # A shallow clone's oldest commit seems to have no parent, and what lies beyond it is not known.
        if len(commits) > _MAX_COMMITS or not all(commit.parents for commit in commits):
            return {}
        return {commit.id: commit.subject for commit in reversed(commits)}

    def lines_of(self, commits: Sequence[str]) -> list[str]:
        """Return digests of the lines that each commit changed or, without any, of the uncommitted change."""
        from orgmem.code_history.fix_links import line_digests
        from orgmem.git.diffs import parse_diff

        try:
            patches = [self._repository.patch(f"{commit}^", commit, without=STORE) for commit in commits]
            patches = patches or [self._repository.patch("HEAD", without=STORE)]
        except GitError:
            return []
        return [line_digests(parse_diff(patch[:_MAX_DIFF])) for patch in patches]

    def is_before(self, earlier: str, later: str) -> bool:
        """Tell whether one commit is an ancestor of another, and not the same."""
        if earlier == later or not (_COMMIT.fullmatch(earlier) and _COMMIT.fullmatch(later)):
            return False
        return self._repository.is_ancestor(earlier, later)


def _state_of(file: Path) -> bytes:
    """Return a digest of a file's name and start."""
    content = b""
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as stream:
                content = stream.read(_READ_BYTES)
    return hashlib.sha256(os.fsencode(file.name) + content).digest()
