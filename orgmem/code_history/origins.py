"""Finding the commits that gave lines their meaning, past those that only reformatted, renamed or moved them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from orgmem.code_history.counterparts import CommitDiff, Counterpart
from orgmem.code_history.recognition import says_fix
from orgmem.git.blame import Origin, blame
from orgmem.git.bulk import CommitReader
from orgmem.git.diffs import parse_diff
from orgmem.git.file_text import read_text
from orgmem.git.repository import GitError, Repository

_MAX_STEPS = 12
_MAX_BLAMES = 40


class Traced(NamedTuple):
    """Where a line got its meaning, every wording that it has had since, and the line that it replaced there."""

    origin: Origin
    wordings: list[str]
    replaced: str = ""


class Tracer:
    """Follows the lines of one file back. Afterwards, `uncommitted` has those that the work tree has changed."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._git = CommitReader(top)
        self._diffs: dict[tuple[str, str], CommitDiff] = {}
        listed = read_text(top, ".git-blame-ignore-revs") or ""
        self._ignored = tuple(re.findall(r"(?m)^\s*([0-9a-f]{7,64})\b", listed.lower()))
        self.uncommitted: list[int] = []

    def trace(self, path: str, lines: Iterable[int]) -> list[Traced]:
        """Return the committed origin of each line that has one. Raises GitError if git does not know the file."""
        origins = blame(self._top, "", path, lines)
        self.uncommitted = [number for number, origin in origins.items() if not origin.commit]
        pending = [Traced(origin, [origin.text]) for origin in origins.values()]
        done: list[Traced] = []
        blames = 0
        for _ in range(_MAX_STEPS):
            # The lines to follow further, by the commit and the file in which to go on.
            further: dict[tuple[str, str], list[tuple[Traced, Counterpart]]] = {}
            for traced in pending:
                commit = traced.origin.commit
                before = self._diff_of(commit, traced.origin.path).counterpart(traced.origin.path, traced.origin.line)
                if before and (before.means_the_same or not commit or commit.startswith(self._ignored)):
                    further.setdefault((f"{commit}^" if commit else "HEAD", before.path), []).append((traced, before))
                else:
                    done.append(traced._replace(replaced=before.text if before else ""))
            pending = []
            for (commit, old_path), steps in further.items():
                blames += 1
                earlier = self._blame(commit, old_path, steps) if blames <= _MAX_BLAMES else {}
                for traced, before in steps:
                    if before.line in earlier:
                        pending.append(Traced(earlier[before.line], [*traced.wordings, before.text]))
                    else:
                        done.append(traced)
        return [traced for traced in [*done, *pending] if traced.origin.commit]

    def _blame(self, commit: str, path: str, steps: Sequence[tuple[Traced, Counterpart]]) -> dict[int, Origin]:
        try:
            return blame(self._top, commit, path, [before.line for _, before in steps])
        except GitError:  # a partial clone lacks the older files
            return {}

    def _diff_of(self, commit: str, path: str) -> CommitDiff:
        """Return a commit's changes or, without a commit, the uncommitted ones."""
        if (commit, "") in self._diffs:
            return self._diffs[commit, ""]
        if (commit, path) not in self._diffs:
            try:
                self._read_diff(commit, path)
            except GitError:
                self._diffs[commit, path] = CommitDiff({})
        return self._diffs.get((commit, "")) or self._diffs[commit, path]

    def _read_diff(self, commit: str, path: str) -> None:
        """Read a whole commit or, if that is very large, only what it did to one file."""
        if not commit:
            self._diffs["", ""] = CommitDiff(parse_diff(Repository(self._top).patch("HEAD")))
            return
        messages = [message for message in self._git.messages([commit]) if message.parents]
        patch = dict(self._git.patches(messages)).get(commit)
        if patch is not None or not messages:
            is_fix = any(says_fix(message.text) for message in messages)
            self._diffs[commit, ""] = CommitDiff(parse_diff(patch or ""), says_fix=is_fix)
            return
        files = {}
        for file in self._git.touched(messages).get(commit, ()):
            if file.path == path:
                files = {path: parse_diff(f"--- file\n+++ file\n{self._git.text_hunks(file)}")["file"]}
                files[path].old_path = file.old_path
        self._diffs[commit, path] = CommitDiff(files, is_large=True)
