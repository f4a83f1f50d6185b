"""Commits, changes and blobs, and reading them from git's output."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

COMMIT_FORMAT = "%x00commit%x00%H%x00%P%x00%aN%x00%aI%x00%at%x00%s%x00"


class Head(NamedTuple):
    """`commit` is empty before the first commit. `ref` is the branch's full name, or HEAD on no branch."""

    commit: str
    ref: str

    @property
    def branch(self) -> str:
        return "" if self.ref == "HEAD" else self.ref.removeprefix("refs/heads/")


class Blob(NamedTuple):
    mode: str
    id: str
    size: int = 0


class FileChange(NamedTuple):
    """A blob's id is empty where there is no file. Only a rename has a `new_path` and a `similarity`, in per cent."""

    path: str
    mode: str
    blob: str
    parent_blobs: tuple[str, ...]
    new_path: str = ""
    similarity: int = 0


class Commit(NamedTuple):
    """`date` (ISO 8601) and `time` (Unix) are the author's."""

    id: str
    parents: list[str]
    author: str
    date: str
    time: int
    subject: str
    changes: list[FileChange]


class HeadMove(NamedTuple):
    """An entry of the reflog."""

    commit: str
    time: str
    action: str


def parse_commits(output: bytes) -> list[Commit]:
    """Parse a log in COMMIT_FORMAT, with or without `--raw -z`."""
    commits, items = [], iter(output.split(b"\0"))
    for item in items:
        if item == b"commit":
            id, parents, author, date, time, subject = (next(items).decode(errors="replace") for _ in range(6))
            commits.append(Commit(id, parents.split(), author, date, int(time or 0), subject, []))
        elif item.lstrip().startswith(b":"):
            commits[-1].changes.append(_change(item, items))
    return commits


def parse_changes(output: bytes) -> list[FileChange]:
    """Parse the output of a diff with `--raw -z`."""
    items = iter(output.split(b"\0"))
    return [_change(item, items) for item in items if item]


def parse_blobs(output: bytes) -> dict[str, bytes]:
    """Parse the output of `cat-file --batch`, which gives a missing object a header without a size."""
    found, offset = {}, 0
    while (end := output.find(b"\n", offset)) > 0:
        id, *_, size = output[offset:end].decode().split(" ")
        offset = end + 1
        if size.isdigit():
            found[id] = output[offset : offset + int(size)]
            offset += int(size) + 1
    return found


def _change(header: bytes, paths: Iterator[bytes]) -> FileChange:
    *words, status = header.decode().split()
    sides = len(words) // 2  # a mode for each parent and for the result, then as many blobs
    *parents, blob = (id if id.strip("0") else "" for id in words[sides:])
    change = FileChange(os.fsdecode(next(paths)), words[sides - 1], blob, tuple(parents))
    if status[0] == "R" and status[1:].isdigit():
        return change._replace(new_path=os.fsdecode(next(paths)), similarity=int(status[1:]))
    return change
