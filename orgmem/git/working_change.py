"""The change in a work tree, as a unified diff in which every text file shows its lines."""

from __future__ import annotations

import os
import re
from pathlib import Path

from orgmem.errors import InvalidQueryError, OrgmemError
from orgmem.git.diffs import parse_diff
from orgmem.git.file_text import compare_texts, read_text, text_in
from orgmem.git.repository import GitError, Repository

_FILE_START = re.compile(rb"(?m)^(?=diff --git )")
_HEADER_END = re.compile(r"(?m)^(?:--- |Binary files )")


def working_diff(project: Path, base: str | None = None) -> str:
    """Return what is not committed, new files included; with `base`, everything since the merge base with it.

    A file whose text cannot be read appears as a binary file does in git's own diffs.
    """
    repository = Repository(project)
    if not repository.in_git:
        raise InvalidQueryError(f"{project} is not in a git repository. Give the change with --diff-file instead.")
    try:
        start = _starting_point(repository, base)
        sections = _FILE_START.split(repository.raw_patch(start))
        tracked = [_as_text(repository, start, section) for section in sections]
        untracked = [_as_added(project, name) for name in repository.untracked()]
    except GitError as error:
        raise OrgmemError(f"The change could not be read: {error}") from error
    return "".join([*tracked, *untracked])


def compares_nothing(project: Path, base: str | None) -> bool:
    """Tell whether `working_diff` covers no commit and no edit of a tracked file, as in a fresh checkout."""
    repository = Repository(project)
    start = _starting_point(repository, base)
    return start == repository.resolve("HEAD") and not repository.changed_paths(start)


def _starting_point(repository: Repository, base: str | None) -> str:
    if base is None:
        return repository.resolve("HEAD") or repository.empty_tree()
    commit = repository.resolve(base)
    if not commit:
        raise InvalidQueryError(f"--base: git knows no commit {base!r}. Check its name, or fetch it first.")
    shared = repository.merge_base(commit, "HEAD")
    if not shared:
        raise OrgmemError(f"{base} and HEAD share no commit. In a shallow clone, run `git fetch --unshallow`.")
    return shared


def _as_text(repository: Repository, start: str, section: bytes) -> str:
    """Return one file's part of git's diff. If git hid its lines, or they are not UTF-8, compare the file anew."""
    shown = section.decode(errors="replace")
    if "\nBinary files " not in shown and "\ufffd" not in shown:
        return shown
    header = _HEADER_END.split(shown, maxsplit=1)[0]
    path, file = list(parse_diff(header).items())[-1]
    new_text = read_text(repository.folder, path)
    if not new_text:
        return shown
    old_path = file.old_path or path
    old_data = repository.file_at(start, old_path)
    old_name = "/dev/null" if old_data is None else _quoted(f"a/{old_path}")
    hunks = compare_texts(text_in(old_data or b""), new_text)
    return f"{header}--- {old_name}\n+++ {_quoted(f'b/{path}')}\n{hunks}"


def _as_added(project: Path, path: str) -> str:
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    header = f"diff --git {old_name} {new_name}\n"
    text = read_text(project, path)
    if text is None:
        return f"{header}Binary files /dev/null and {new_name} differ\n"
    return f"{header}--- /dev/null\n+++ {new_name}\n{compare_texts('', text)}"


def _quoted(name: str) -> str:
    """Quote a path as git does, with every unusual byte in octal."""
    escaped = re.sub(rb"[^\w/.-]", lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(name))
    return f'"{escaped.decode()}"'
