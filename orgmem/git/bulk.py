"""Reading many commits at once, with nothing fetched and no large one held in memory."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from orgmem.git.file_text import MAX_BYTES, compare_texts, text_in
from orgmem.git.repository import GitError
from orgmem.git.run import GitResult, git, git_stream
from orgmem.text.decoding import decode_lines

# Either stops a partial clone from fetching; older versions of git know only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SETTINGS = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false", "-c", "diff.renameLimit=300")
_PATCH = ("-p", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_MAX_PATCH_BYTES = 400_000
_MAX_MESSAGE_BYTES = 8_000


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


class CommitReader:
    """`lacking` collects the commits that could not be read whole, as in a partial or damaged clone."""

    def __init__(self, top: Path) -> None:
        self._top, self.lacking = top, set[str]()

    def head(self) -> tuple[str, bytes]:
        """Return HEAD's commit, and where a shallow clone's history ends, which a fetch may move."""
        lines = self._git("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD^{commit}").text.split("\n")
        try:
            return lines[1], (self._top / lines[0]).read_bytes()
        except (IndexError, OSError):
            return "".join(lines[1:]), b""

    def reachable(self, tip: str, limit: int) -> list[str]:
        """Return the commits that a tip has, newest first. Where an object is missing, those before it."""
        return self._git("rev-list", f"--max-count={limit}", tip, "--").output.decode().split()

    def difference(self, old: str, new: str, limit: int) -> tuple[list[str], list[str]] | None:
        """Return the commits that only `old` has, and those that only `new` has.

        None if they are too many, or unknown.
        """
        result = self._git("rev-list", "--left-right", f"--max-count={limit}", f"{old}...{new}", "--")
        if not result.ok or len(marked := result.text.split()) == limit:
            return None
        return [id[1:] for id in marked if id[0] == "<"], [id[1:] for id in marked if id[0] == ">"]

    def brought_by(self, name: str) -> list[str]:
        """Return the commit with this id or start of one and, if it is a merge, the commits that it brought in."""
        return self._git("rev-list", name, f"^{name}^", "--").text.split()

    def with_line(self, pattern: str) -> list[str]:
        """Return the commits of HEAD that have a line in their message which matches this extended
        regular expression.
        """
        return self._git("rev-list", "--extended-regexp", f"--grep={pattern}", "HEAD", "--").text.split()

    def text_hunks(self, file: Touched) -> str:
        """Compare a file's two versions as text, in whatever encoding. Raises GitError if git lacks one."""
        old, new = self._text(file.old_blob), self._text(file.new_blob)
        return "" if old is None or new is None else compare_texts(old, new)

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

    def messages(self, ids: Sequence[str]) -> list[Message]:
        options = ("--no-walk=unsorted", "--stdin", "--ignore-missing", "--no-show-signature", "--encoding=UTF-8", "-z")
        output = (
            self._git("log", *options, "--no-notes", "--format=%H %at %P%n%B", input=_lines(ids)).output if ids else b""
        )
        messages = []
        for entry in filter(None, output.split(b"\0")):
            header, _, text = entry.partition(b"\n")
            id, time, *parents = header.decode().split(" ")
            messages.append(
                Message(id, [*filter(None, parents)], int(time or 0), decode_lines(text[:_MAX_MESSAGE_BYTES]))
            )
        return messages

    def touched(self, commits: Sequence[Message]) -> dict[str, list[Touched]]:
        """Return the files that each commit changed.

        Finding renames reads the files, so where that fails, only exact ones are found.
        """
        found: dict[str, list[Touched]] = {}
        left, renames = list(commits), "-M"
        while left:
            result = self._git(
                "diff-tree", "--stdin", "--always", "-r", "-z", "--no-abbrev", renames, input=_pairs(left)
            )
            read = _parse_touched(result.output)
            if not result.ok and read:
                read.popitem()  # it may be cut short
            found |= read
            left = [] if result.ok else [commit for commit in left if commit.id not in read]
            if left and renames != "-M":
                self.lacking.update(commit.id for commit in left[: 1 if read else None])
                left = [commit for commit in left if commit.id not in self.lacking]
            renames = "-M100%"
        return found

    def patches(
        self, commits: Sequence[Message], touched: Mapping[str, Sequence[Touched]]
    ) -> Iterator[tuple[str, str]]:
        """Yield each commit's patch, without context. One that is very long is left out."""
        done: set[str] = set()
        if commits and not (yield from self._patches(commits, done)):
            left = [commit for commit in commits if commit.id not in done]
            blobs = {commit.id: {blob for file in touched[commit.id] for blob in file.blobs} for commit in left}
            whole = [commit for commit in left if all(blob[:16] in self._present for blob in blobs[commit.id])]
            yield from self._patches(whole, done)
            self.lacking.update(commit.id for commit in left if commit.id not in done)

    def _patches(self, commits: Sequence[Message], done: set[str]) -> Generator[tuple[str, str], None, bool]:
        arguments = (*_SETTINGS, "diff-tree", "--stdin", "--always", "-r", "-M", "--format=%x00%H", *_PATCH)
        pieces = git_stream(self._top, *arguments, input=_pairs(commits), env=_OFFLINE)
        pending = b""
        while True:
            try:
                *finished, pending = (pending[: _MAX_PATCH_BYTES + 1] + next(pieces)).split(b"\0")
            except StopIteration as stop:
                yield from _decoded([pending] * stop.value, done)
                return bool(stop.value)
            yield from _decoded(finished, done)

    @cached_property
    def _present(self) -> set[str]:
        listed = self._git("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").output
        return {id[:16].decode() for id in listed.split()}

    def _git(self, *arguments: str, input: bytes = b"") -> GitResult:
        return git(self._top, *_SETTINGS, *arguments, input=input, env=_OFFLINE, timeout=600)


def _decoded(entries: Iterable[bytes], done: set[str]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        id, _, patch = entry.partition(b"\n")
        name = id.decode(errors="replace")
        done.add(name)
        if id and len(entry) <= _MAX_PATCH_BYTES:
            yield name, patch.decode(errors="replace")


def _parse_touched(output: bytes) -> dict[str, list[Touched]]:
    found: dict[str, list[Touched]] = {}
    files: list[Touched] = []
    items = iter(output.split(b"\0"))
    for item in items:
        if item.startswith(b":"):
            old_mode, mode, old, new, status = item.decode().split()
            paths = [os.fsdecode(next(items, b"")) for _ in range(2 if status[0] == "R" else 1)]
            is_submodule = "160000" in old_mode + mode
            old, new = (blob if blob.strip("0") and not is_submodule else "" for blob in (old, new))
            files.append(Touched(paths[-1], paths[0] if len(paths) > 1 else "", old, new))
        elif item:
            files = found[item.decode().strip()] = []
    return found


def _pairs(commits: Iterable[Message]) -> bytes:
    return _lines(f"{commit.id} {commit.parents[0]}" for commit in commits)


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
