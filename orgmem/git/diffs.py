"""Reading the lines that a unified diff changes."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from orgmem.errors import InvalidQueryError
from orgmem.git.work_tree import work_tree_of

Line = tuple[int, str]
"""A line's number in the new file, and its text."""

_MAX_ALIGNED = 5_000  # lines; aligning more could take seconds
_HUNK = re.compile(r"@@ -\d{1,12}(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@ ?(.*)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BINARY = re.compile(r"Binary files (.+) and (.+) differ")
_MOVED = ("rename from ", "rename to ", "copy to ")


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
    """Each path that a diff touches, with the lines it gains. Raises InvalidQueryError if this is no diff."""
    return {path: file.added for path, file in parse_diff(diff).items()}


def parse_diff(diff: str) -> dict[str, FileDiff]:
    """By path; a renamed file is also listed, without hunks, under its old one. Raises InvalidQueryError."""
    if diff.startswith("\x1b["):
        diff = _COLOUR.sub("", diff)
    files: dict[str, FileDiff] = {}
    old, file = "", None
    announced = None  # by a header of git's, until its lines begin
    # Not `splitlines`: a form feed inside a line of code does not end it.
    lines = (line.removesuffix("\r") for line in diff.removesuffix("\n").split("\n"))
    for line in lines:
        if line.startswith("diff --git "):
            if path := _path_in_header(line.removeprefix("diff --git ")):
                announced = files.setdefault(path, FileDiff())
        elif line.startswith(_MOVED):
            path = _unquoted(line.split(" ", 2)[2])
            announced = files.setdefault(path, FileDiff())
            announced.old_path = old if line.startswith("rename to") else ""
            old = path
        elif announced and line.startswith("deleted file mode "):
            announced.is_deleted = True
        elif announced and (line == "GIT binary patch" or _BINARY.fullmatch(line)):
            announced.is_binary = True
            announced = None
        elif names := _BINARY.fullmatch(line):
            path = _path_of(_unquoted(names[1]), _unquoted(names[2]), files)
            files.setdefault(path, FileDiff()).is_binary = True
        elif line.startswith("--- "):
            old = _unquoted(line[4:])
        elif line.startswith("+++ "):
            new, announced = _unquoted(line[4:]), None
            file = files.setdefault(_path_of(old, new, files), FileDiff())
            file.is_new, file.is_deleted = old == "/dev/null", new == "/dev/null"
        elif line.startswith("@@@ "):
            raise InvalidQueryError("This is the combined diff of a merge. Compare with one parent: git diff HEAD.")
        elif file is not None and (header := _HUNK.match(line)):
            _read_hunks(file, lines, int(header[1] or 1), int(header[2]), int(header[3] or 1), header[4])
    if diff.strip() and not files:
        raise InvalidQueryError("This is not a unified diff: it names no file. Make one with `git diff` or `diff -u`.")
    return files


def hunks_between(old: Sequence[str], new: Sequence[str], first: int = 1) -> list[Hunk]:
    """`first` is the number of the first new line."""
    from difflib import SequenceMatcher

    if max(len(old), len(new)) > _MAX_ALIGNED:
        return [Hunk(first, list(old), list(new))]
    steps = SequenceMatcher(None, [*map(str.strip, old)], [*map(str.strip, new)]).get_opcodes()
    return [Hunk(first + c, [*old[a:b]], [*new[c:d]]) for step, a, b, c, d in steps if step != "equal"]


def from_project(path: str, project: Path) -> str:
    """A diff made at the top of a repository names the project's own folder first, if it has one."""
    top = work_tree_of(project)
    if not top or top == project or os.path.lexists(project / path):
        return path
    return path.removeprefix(project.relative_to(top).as_posix() + "/")


def _read_hunks(file: FileDiff, lines: Iterator[str], removed: int, number: int, added: int, scope: str) -> None:
    """Add the next lines to `file`. It goes by the counts, since an added `++ x` looks like the start of a file."""
    hunks = [Hunk(number + (not added), [], [], scope)]  # where nothing is added, git names the line before
    while (removed > 0 or added > 0) and (line := next(lines, None)) is not None:
        mark = line[:1] or " "  # editors and mailers trim the space from an empty context line
        if mark == "+":
            hunks[-1].added.append(line[1:])
            number, added = number + 1, added - 1
        elif mark == "-":
            hunks[-1].removed.append(line[1:])
            removed -= 1
        elif mark == " ":
            number, added, removed = number + 1, added - 1, removed - 1
            hunks.append(Hunk(number, [], [], ""))
        elif mark != "\\":
            break
    file.hunks += [hunk for hunk in hunks if hunk.removed or hunk.added]
    if added > 0 or removed > 0:
        file.is_cut = True


def _path_in_header(names: str) -> str:
    """Names may hold spaces, so only two equal ones can be told apart. A rename names its paths again below."""
    middle = len(names) // 2
    old, new = _unquoted(names[:middle]), _unquoted(names[middle + 1 :])
    if old == new:
        return new
    return new.partition("/")[2] if old.partition("/")[2] == new.partition("/")[2] else ""


def _path_of(old: str, new: str, known: dict[str, FileDiff]) -> str:
    """The name without its `b/`, or whatever folder stands for the new side."""
    name = old if new == "/dev/null" else new
    folder, _, rest = name.partition("/")
    if old == new or (name == next(reversed(known), None) and not known[name].hunks):
        return name
    return rest if rest and (rest in known or folder in ("a", "b") or old.partition("/")[2] == rest) else name


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name.partition("\t")[0]
    quoted = name[1 : name.rfind('"')]
    try:
        return codecs.decode(quoted.encode(errors="replace"), "unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return quoted
