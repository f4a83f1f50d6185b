"""The fixes of a file, with what they did to its lines. That is worked out when it is first asked for, and kept."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from orgmem.code_history.index import Commit, HistoryIndex
from orgmem.code_history.lines import Edit, net_edits, size_of
from orgmem.code_history.recognition import kind_of
from orgmem.git.bulk import CommitReader, Message, Touched
from orgmem.git.diffs import FileDiff, parse_diff
from orgmem.git.repository import GitError
from orgmem.reporting import Reporter

MAX_LINES = 10_000  # of source in a fix, past which it counts as a rewrite
_BATCH = 100
_MOVES_FOLLOWED = 2


class FileFix(NamedTuple):
    """What a fix did to one file. `size` counts the characters that it changed in all its source files."""

    commit: Commit
    edits: Sequence[Edit]
    size: int


class FileFixes:
    """`named` are the starts of the commits that recorded failures name as their fix. They count as fixes too."""

    def __init__(
        self, index: HistoryIndex, git: CommitReader, named: Collection[str], reporter: Reporter, deadline: float
    ) -> None:
        self._index = index
        self._git = git
        self._named = named
        self._reporter = reporter
        self._deadline = deadline
        self.unread = 0
        """How many fixes were left out, for want of time or of their files."""
        self.find_rewritten: Callable[[list[str]], Iterable[tuple[Commit, Collection[str]]]] = lambda _: ()
        """Given a file's names, finds the commits that hold a failure's fix, each with the digests of its lines."""

    def of(self, paths: Iterable[str]) -> dict[str, list[FileFix]]:
        """Return each file's fixes, newest first, with those under its former names and of code that moved into it."""
        names = {path: self._origins_of(path) for path in paths}
        commits = {path: list(filter(self._is_fix, self._index.touching(names[path]))) for path in names}
        sizes = self.sizes_of([commit for own in commits.values() for commit in own])
        found: dict[str, list[FileFix]] = {}
        for path in names:
            stored = [self._index.edits_in(name) for name in names[path]]
            found[path] = [
                FileFix(commit, _edits_in(edits[commit.number]), sizes[commit.number])
                for commit in commits[path]
                for edits in stored
                if commit.number in edits and commit.number in sizes
            ]
            for commit, digests in self.find_rewritten(names[path]):
                parts = self._part_of(commit, digests, names[path])
                found[path] += [part for part in parts if part not in found[path]]
        return found

    def edits_of(self, commit: Commit) -> list[Edit]:
        """Return a commit's edits in all its source files, once `sizes_of` has read it."""
        return [edit for stored in self._index.edits_of(commit).values() for edit in _edits_in(stored)]

    def _part_of(self, commit: Commit, digests: Collection[str], names: Collection[str]) -> list[FileFix]:
        """Return the fix inside a commit that may do much else, as a squash does. Without digests, that is all."""
        self.sizes_of([commit])
        by_path = {}
        for path, stored in self._index.edits_of(commit).items():
            edits = [edit.only(digests) if digests else edit for edit in _edits_in(stored)]
            by_path[path] = [edit for edit in edits if edit.removed or edit.added]
        size = sum(map(size_of, by_path.values()))
        return [FileFix(commit, edits, size) for path, edits in by_path.items() if edits and path in names]

    def _is_fix(self, commit: Commit) -> bool:
        return commit.is_fix or commit.id[:7] in self._named

    def _origins_of(self, path: str) -> list[str]:
        """Return a file's names, and those of the files that some of its code came from."""
        names = dict.fromkeys(self._index.names_of(path))
        for _ in range(_MOVES_FOLLOWED):
            for move in self._index.moves_into(names):
                names |= dict.fromkeys(self._index.names_of(move.old))
        return list(names)

    def sizes_of(self, wanted: Iterable[Commit]) -> dict[int, int]:
        """Return the commits' sizes by number, reading those that are not known yet until the deadline."""
        commits = {commit.number: commit for commit in wanted}
        sizes = self._index.edit_sizes(commits)
        unknown = [commit for number, commit in commits.items() if number not in sizes]
        for start in range(0, len(unknown), _BATCH):
            if time.monotonic() > self._deadline:
                break
            if len(unknown) > 5 * _BATCH:
                self._reporter.progress("Reading past fixes", start, len(unknown))
            numbers = {commit.id: commit.number for commit in unknown[start : start + _BATCH]}
            read = list(self._read(list(numbers)))
            with self._index.writing():
                for id, edits in read:
                    sizes[numbers[id]] = sum(map(size_of, edits.values()))
                    self._index.add_edits(numbers[id], sizes[numbers[id]], edits)
        if len(unknown) > 5 * _BATCH:
            self._reporter.progress("Reading past fixes", len(unknown), len(unknown))
        self.unread += len(commits) - len(sizes)
        return sizes

    def _read(self, ids: Sequence[str]) -> Iterator[tuple[str, dict[str, list[Edit]]]]:
        """Yield each commit's edits by source file, unless the clone lacks its files."""
        messages = self._git.messages(ids)
        patches = dict(self._git.patches(messages))
        diffs = {id: parse_diff(patch) if patch.lstrip().startswith("diff") else {} for id, patch in patches.items()}
        illegible = [message for message in messages if not _is_legible(diffs.get(message.id))]
        touched = self._git.touched(illegible)
        for message in messages:
            files = diffs.get(message.id, {})
            try:
                files |= self._hidden_sources(message, touched.get(message.id, ()), files)
            except GitError:
                continue
            sources = {path: file for path, file in files.items() if kind_of(path) == "source" and not file.is_deleted}
            hunks = [file.hunks for file in sources.values()]
            lines = sum(len(hunk.added) + len(hunk.removed) for own in hunks for hunk in own)
            yield message.id, dict(zip(sources, net_edits(hunks), strict=True)) if lines <= MAX_LINES else {}

    def _hidden_sources(
        self, message: Message, touched: Sequence[Touched], shown: dict[str, FileDiff]
    ) -> dict[str, FileDiff]:
        """Read the source files that a commit's patch left out, took for binary or garbled. Raises GitError."""
        if message.id in self._git.lacking:
            raise GitError(f"this clone lacks the files of {message.id}")
        found = {}
        for file in touched:
            is_shown = file.path in shown and _is_legible({file.path: shown[file.path]})
            if kind_of(file.path) == "source" and file.new_blob and not is_shown:
                found[file.path] = parse_diff(f"--- file\n+++ file\n{self._git.text_hunks(file)}")["file"]
        return found


def _is_legible(files: dict[str, FileDiff] | None) -> bool:
    """Tell whether a patch shows all the lines of its source files."""
    if files is None:
        return False
    sources = [file for path, file in files.items() if kind_of(path) == "source"]
    lines = (line for file in sources for hunk in file.hunks for line in (*hunk.removed, *hunk.added))
    return not any(file.is_binary for file in sources) and not any("\ufffd" in line for line in lines)


def _edits_in(stored: str) -> list[Edit]:
    return [Edit(*edit) for edit in json.loads(stored)]
