"""Which commit last changed each line of a file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from orgmem.git.bulk import OFFLINE
from orgmem.git.diffs import unquoted
from orgmem.git.repository import GitError
from orgmem.git.run import git

# The last one clears the user's own list of commits to ignore, whose file git would insist on finding.
_OPTIONS = ("--line-porcelain", "--root", "--no-textconv", "-w", "-M", "-C", "--no-ignore-revs-file")
_ENTRY = re.compile(r"(?m)^([0-9a-f]{40,64}) (\d+) (\d+)(?: \d+)?\n(?:[^\t].*\n)*?filename (.*)\n\t(.*)")


class Origin(NamedTuple):
    """A line as the commit that last changed it left it. `commit` is empty for an uncommitted line."""

    commit: str
    path: str
    line: int
    text: str


def blame(top: Path, commit: str, path: str, lines: Iterable[int]) -> dict[int, Origin]:
    """Return the origin of these lines of a file in a commit or, without one, in the work tree. Raises GitError.

    Changes of white space are passed over, and lines are followed when they move within or between files.
    """
    numbers = sorted(set(lines))
    starts = [number for number in numbers if number - 1 not in numbers]
    ends = [number for number in numbers if number + 1 not in numbers]
    ranges = [f"-L{start},{end}" for start, end in zip(starts, ends, strict=True)]
    revision = [commit] if commit else []
    result = git(top, "blame", *_OPTIONS, *ranges, *revision, "--", path, env=OFFLINE)
    if not result.ok:
        raise GitError(result.error)
    origins = {}
    for id, old_number, number, name, text in _ENTRY.findall(result.output.decode(errors="replace")):
        origins[int(number)] = Origin(id if id.strip("0") else "", unquoted(name), int(old_number), text)
    return origins
