"""Reading many commits at once, with nothing fetched and no large one held in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from orgmem.git.file_text import MAX_BYTES, compare_texts, text_in
from orgmem.git.repository import GitError
from orgmem.git.run import GitResult, git, git_stream
from orgmem.git.work_tree import clone_of, plain_head
from orgmem.text.decoding import decode_lines

# Either stops a partial clone from fetching; older versions of git know only the second.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SETTINGS = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false", "-c", "diff.renameLimit=300")
_PATCH = ("-p", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_NOT_THE_MEMORY = ":(exclude,glob)**/.claude/memory/**"  # it is no code, and one commit may add thousands of files
_EACH_COMMIT = ("diff-tree", "--stdin", "--always", "--root", "-r")
_MAX_PATCH_BYTES = 400_000
_MAX_MESSAGE_BYTES = 8_000
_SUBMODULE = "160000"


class Message(NamedTuple):
    id: str
    parents: list[str]
    time: int
    text: str


class Touched(NamedTuple):
    """A file that a commit changed against its first parent. Only a rename has an `old_path`."""

    path: str
    old_path: str
    old_blob: str  # empty for a new file
    new_blob: str  # empty for a deleted one

    @property
    def blobs(self) -> list[str]:
        return [blob for blob in (self.old_blob, self.new_blob) if blob]

    @property
    def is_deleted(self) -> bool:
        return bool(self.old_blob and not self.new_blob)


class CommitReader:
    """`lacking` collects the commits that could not be read whole, as in a partial or damaged clone."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.lacking: set[str] = set()

    def head(self) -> tuple[str, list[str]]:
        """Return HEAD's commit, and the commits at which a shallow clone's history ends."""
        commit = plain_head(self._top) or self._git("rev-parse", "--verify", "--quiet", "HEAD^{commit}").text
        try:
            return commit, (clone_of(self._top) / "shallow").read_text(encoding="ascii").split()
        except (OSError, ValueError):
            return commit, []

    def reachable(self, tip: str, limit: int) -> dict[str, list[str]]:
        """Return the parents of each commit that a tip has, newest first. A missing object ends the list."""
        output = self._git("rev-list", "--parents", f"--max-count={limit}", tip, "--").output.decode()
        return {id: parents for id, *parents in map(str.split, output.splitlines())}

    def difference(self, old: str, new: str, limit: int) -> tuple[list[str], dict[str, list[str]]] | None:
        """Return the commits that only `old` has, and those that only `new` has with their parents.

        Return None if they are too many, or unknown.
        """
        result = self._git("rev-list", "--left-right", "--parents", f"--max-count={limit}", f"{old}...{new}", "--")
        rows = [line.split() for line in result.text.splitlines()]
        if not result.ok or len(rows) == limit:
            return None
        gone = [id.removeprefix("<") for id, *_ in rows if id.startswith("<")]
        return gone, {id.removeprefix(">"): parents for id, *parents in rows if id.startswith(">")}

    def brought_by(self, name: str) -> list[str]:
        """Return the commit with this id or start of one and, if it is a merge, the commits that it brought in."""
        return self._git("rev-list", name, f"^{name}^", "--").text.split()

    def is_on_a_branch(self, commit: str) -> bool:
        return bool(self._git("for-each-ref", "--count=1", f"--contains={commit}", "refs/heads", "refs/remotes").text)

    def with_line(self, pattern: str) -> list[str]:
        """Return the commits of HEAD with a line in their message that matches an extended regular expression."""
        return self._git("rev-list", "--extended-regexp", f"--grep={pattern}", "HEAD", "--").text.split()

    def text_hunks(self, file: Touched) -> str:
        """Compare a file's two versions as text, in whatever encoding. Raises GitError if git lacks one."""
        old, new = self._text(file.old_blob), self._text(file.new_blob)
        return "" if old is None or new is None else compare_texts(old, new)

    def text_at(self, commit: str, path: str) -> str:
        """Return a file's text in a commit, or nothing if it is not there."""
        content = self._git("cat-file", "blob", f"{commit}:{path}")
        return text_in(content.output) if content.ok else ""

    def paths_in(self, commit: str) -> list[str]:
        return self._git("ls-tree", "-r", "-z", "--name-only", commit).names

    def lines_with(self, commit: str, words: Sequence[str]) -> list[tuple[str, str]]:
        """Return the path and text of each line in a commit that holds one of these words. Raises GitError."""
        result = self._git(
            "grep",
            "--no-color",
            "--no-line-number",
            "--no-column",
            "-IFwz",
            "-f",
            "-",
            commit,
            "--",
            input=_lines(words),
        )
        if result.code > 1 or result.error:
            raise GitError(result.error)
        rows = (row.partition("\0") for row in result.output.decode(errors="replace").split("\n"))
        return [(name.removeprefix(f"{commit}:"), text) for name, _, text in rows if text]

    def _text(self, blob: str) -> str | None:
        """Return a blob's text, or None if it is too large."""
        if not blob:
            return ""
        size = self._git("cat-file", "-s", blob)
        if size.ok and int(size.text) > MAX_BYTES:
            return None
        content = self._git("cat-file", "blob", blob)
        if not content.ok:
            raise GitError(content.error)
        return text_in(content.output)

    def messages(self, ids: Sequence[str], *, max_bytes: int = _MAX_MESSAGE_BYTES) -> list[Message]:
        """Return the messages of those of these commits that git has."""
        if not ids:
            return []
        options = ("--no-walk=unsorted", "--stdin", "--ignore-missing", "--no-show-signature", "--encoding=UTF-8", "-z")
        output = self._git("log", *options, "--no-notes", "--format=%H %at %P%n%B", input=_lines(ids)).output
        messages = []
        for entry in filter(None, output.split(b"\0")):
            header, _, text = entry.partition(b"\n")
            id, time, *parents = header.decode().split(" ")
            messages.append(Message(id, list(filter(None, parents)), int(time or 0), decode_lines(text[:max_bytes])))
        return messages

    def touched(self, commits: Sequence[Message]) -> dict[str, list[Touched]]:
        """Return the files that each commit changed.

        Finding renames reads the files, so where that fails, only exact renames are found.
        """
        found: dict[str, list[Touched]] = {}
        left = list(commits)
        is_first_try = True
        while left:
            renames = "-M" if is_first_try else "-M100%"
            result = self._git(*_EACH_COMMIT, "-z", "--no-abbrev", renames, input=_with_first_parents(left))
            read = _parse_touched(result.output)
            if not result.ok and read:
                read.popitem()  # it may be cut short
            found |= read
            left = [] if result.ok else [commit for commit in left if commit.id not in read]
            if left and not is_first_try:
                # Git stopped at the first that is left. If it read none at all, it can read none of them.
                unreadable = left[:1] if read else left
                self.lacking.update(commit.id for commit in unreadable)
                left = left[len(unreadable) :]
            is_first_try = False
        return found

    def patches(self, commits: Sequence[Message]) -> Iterator[tuple[str, str]]:
        """Yield each commit's patch against its first parent, without context. One that is very long is left out."""
        done: set[str] = set()
        yield from self._patches(commits, done)
        left = [commit for commit in commits if commit.id not in done]
        if not left:
            return
        # Git stopped at a missing object, so go on with the commits whose files are all there.
        touched = self.touched(left)
        whole = [commit for commit in left if commit.id in touched and self._has_all(touched[commit.id])]
        yield from self._patches(whole, done)
        self.lacking.update(commit.id for commit in left if commit.id not in done)

    def _patches(self, commits: Sequence[Message], done: set[str]) -> Iterator[tuple[str, str]]:
        """Yield patches until git ends or fails, and add their commits to `done`."""
        if not commits:
            return
        arguments = (*_SETTINGS, *_EACH_COMMIT, "-M", "--format=%x00%H", *_PATCH, "--", _NOT_THE_MEMORY)
        pending = b""
        try:
            for piece in git_stream(self._top, *arguments, input=_with_first_parents(commits), env=OFFLINE):
                *finished, pending = (pending[: _MAX_PATCH_BYTES + 1] + piece).split(b"\0")
                yield from _decoded(finished, done)
        except ChildProcessError:
            return  # the last patch may be cut short
        yield from _decoded([pending], done)

    def _has_all(self, files: Sequence[Touched]) -> bool:
        return all(blob[:16] in self._present for file in files for blob in file.blobs)

    @cached_property
    def _present(self) -> set[str]:
        listed = self._git("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").output
        return {id[:16].decode() for id in listed.split()}

    def _git(self, *arguments: str, input: bytes = b"") -> GitResult:
        return git(self._top, *_SETTINGS, *arguments, input=input, env=OFFLINE, timeout=600)


def _decoded(entries: Iterable[bytes], done: set[str]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        first_line, _, patch = entry.partition(b"\n")
        id = first_line.decode(errors="replace")
        done.add(id)
        if id and len(entry) <= _MAX_PATCH_BYTES:
            yield id, patch.decode(errors="replace")


def _parse_touched(output: bytes) -> dict[str, list[Touched]]:
    found: dict[str, list[Touched]] = {}
    files: list[Touched] = []
    items = iter(output.split(b"\0"))
    for item in items:
        if item.startswith(b":"):
            old_mode, new_mode, old_blob, new_blob, status = item.decode().removeprefix(":").split()
            old_path = os.fsdecode(next(items, b"")) if status.startswith("R") else ""
            path = os.fsdecode(next(items, b""))
            if _SUBMODULE in (old_mode, new_mode):
                old_blob = new_blob = ""
            files.append(Touched(path, old_path, _unless_zeros(old_blob), _unless_zeros(new_blob)))
        elif item:
            files = found[item.decode().strip()] = []
    return found


def _unless_zeros(blob: str) -> str:
    return blob if blob.strip("0") else ""


def _with_first_parents(commits: Iterable[Message]) -> bytes:
    return _lines(" ".join([commit.id, *commit.parents[:1]]) for commit in commits)


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
