"""Reading the lines that a unified diff changes."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from orgmem.errors import InvalidQueryError
from orgmem.git.work_tree import work_tree_of

Line = tuple[int, str]
"""A line's number in the new file, and its text."""

_MAX_ALIGNED = 5_000  # lines; aligning more could take seconds
_FILE_START = re.compile(r"(?m)^(?=diff --git )")
_NAMES = re.compile(r"(?m)^--- .*\n\+\+\+ .*\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MOVE = re.compile(r"(?m)^(rename from|rename to|copy to) (.+)")
_NO_FILE = "/dev/null"


class Hunk(NamedTuple):
    """Changed lines with no unchanged one between them. `line` is in the new file, and `scope` is git's heading."""

    line: int
    removed: list[str]
    added: list[str]
    scope: str = ""


@dataclass
class FileDiff:
    """`old_path` is the file's former name, if it was renamed.

    The diff shows no lines of a file that `is_binary`, and lacks some that it announces if it `is_cut`.
    """

    hunks: list[Hunk] = field(default_factory=list)
    old_path: str = ""
    is_new: bool = False
    is_deleted: bool = False
    is_binary: bool = False
    is_cut: bool = False

    @property
    def added(self) -> list[Line]:
        return [line for hunk in self.hunks for line in enumerate(hunk.added, hunk.line)]


def added_lines(diff: str) -> dict[str, list[Line]]:
    """Return each path that a diff touches, with the lines it gains. Raises InvalidQueryError if this is no diff."""
    return {path: file.added for path, file in parse_diff(diff).items()}


def parse_diff(diff: str) -> dict[str, FileDiff]:
    """Return the files by path. A renamed one is also listed, without hunks, under its old path.

    Raises InvalidQueryError if this is no unified diff.
    """
    if diff.startswith("\x1b["):
        diff = _COLOUR.sub("", diff)
    diff = diff.replace("\r\n", "\n").removesuffix("\r")
    if re.search(r"(?m)^@@@ -\d", diff):
        raise InvalidQueryError("This is the combined diff of a merge. Compare with one parent: git diff HEAD.")
    files: dict[str, FileDiff] = {}
    sections = _FILE_START.split(diff if diff.endswith("\n") else f"{diff}\n")
    for section in sections:
        if section.startswith("diff --git "):
            _read_section_of_git(section, files)
        elif len(sections) == 1 or _NAMES.search(section):  # otherwise it is a commit's message
            _read_plain_diff(section, files)
    if diff.strip() and not files:
        raise InvalidQueryError("This is not a unified diff: it names no file. Make one with `git diff` or `diff -u`.")
    return files


def _read_section_of_git(section: str, files: dict[str, FileDiff]) -> None:
    """Add the file of one `diff --git` section."""
    path, old_path, header, body = split_section(section)
    if not path:  # as from `git diff --no-index`, whose two names differ
        _read_plain_diff(body or header, files)
        return
    if old_path:
        files.setdefault(old_path, FileDiff())
    file = files.setdefault(path, FileDiff())
    file.old_path = old_path
    file.is_deleted = "deleted file mode " in header
    file.is_binary = bool(re.search(r"(?m)^(?:Binary files .* differ|GIT binary patch)$", header))
    try:
        for patched in PatchSet.from_string(body)[:1]:
            _take_lines(patched, file)
    except UnidiffParseError:
        file.is_cut = True


class Section(NamedTuple):
    """One file's part of git's diff. `body` starts at the `---` line, and only a rename has an `old_path`."""

    path: str
    old_path: str
    header: str
    body: str


def split_section(section: str) -> Section:
    """Read the header of a `diff --git` section. That is not left to unidiff, which trips over some spaces in names."""
    body_start = section.find("\n--- ") + 1 or len(section)
    first_line, _, header = section[:body_start].partition("\n")
    moves = {verb: unquoted(name) for verb, name in _MOVE.findall(header)}
    path = moves.get("rename to") or moves.get("copy to") or _path_in_header(first_line.removeprefix("diff --git "))
    return Section(path, moves.get("rename from", ""), header, section[body_start:])


def _read_plain_diff(diff: str, files: dict[str, FileDiff]) -> None:
    """Add the files of a diff that has none of git's headers."""
    try:
        patch = PatchSet.from_string(diff)
    except UnidiffParseError as error:
        raise InvalidQueryError(f"This diff is cut off or damaged, so make it again: {error}".strip()) from None
    for patched in patch:
        path = _path_of(unquoted(patched.source_file), unquoted(patched.target_file))
        file = files.setdefault(path, FileDiff())
        file.is_binary = patched.is_binary_file
        _take_lines(patched, file)


def _take_lines(patched: PatchedFile, file: FileDiff) -> None:
    """Add a file's changed lines, as one hunk for each run of them."""
    file.is_new = patched.source_file == _NO_FILE
    file.is_deleted = patched.target_file == _NO_FILE
    for hunk in patched:
        number = hunk.target_start if hunk.target_length else hunk.target_start + 1  # git names the line before a gap
        runs = [Hunk(number, [], [], hunk.section_header)]
        for line in hunk:
            text = line.value.removesuffix("\n")
            if line.is_removed:
                runs[-1].removed.append(text)
            elif line.is_added:
                runs[-1].added.append(text)
                number += 1
            elif line.is_context:
                number += 1
                runs.append(Hunk(number, [], []))
        file.hunks += [run for run in runs if run.removed or run.added]


def hunks_between(old: Sequence[str], new: Sequence[str], first: int = 1) -> list[Hunk]:
    """Compare two lists of lines, whatever their indentation. `first` is the number of the first new line."""
    if max(len(old), len(new)) > _MAX_ALIGNED:
        return [Hunk(first, list(old), list(new))]
    matcher = SequenceMatcher(None, [line.strip() for line in old], [line.strip() for line in new])
    return [
        Hunk(first + new_start, list(old[old_start:old_end]), list(new[new_start:new_end]))
        for step, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if step != "equal"
    ]


def from_project(path: str, project: Path) -> str:
    """Return a diff's path from the project's folder.

    A diff made at the top of a repository names the project's own folder first, if it has one.
    """
    top = work_tree_of(project)
    if not top or top == project or os.path.lexists(project / path):
        return path
    return path.removeprefix(project.relative_to(top).as_posix() + "/")


def _path_in_header(names: str) -> str:
    """Return the path in a `diff --git` line.

    Names may hold spaces, so only two equal ones can be told apart. A rename names its paths again below.
    """
    middle = len(names) // 2
    old, new = unquoted(names[:middle]), unquoted(names[middle + 1 :])
    if old == new:
        return new
    return new.partition("/")[2] if old.partition("/")[2] == new.partition("/")[2] else ""


def _path_of(old: str, new: str) -> str:
    """Return a file's name without its `b/`, or whatever folder stands for the new side."""
    name = old if new == _NO_FILE else new
    folder, _, rest = name.partition("/")
    has_prefix = old != new and rest and (folder in ("a", "b") or old.partition("/")[2] == rest)
    return rest if has_prefix else name


def unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name.partition("\t")[0]
    quoted = name[1 : name.rfind('"')]
    try:
        return codecs.decode(quoted.encode(errors="replace"), "unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return quoted
