"""The earlier fixes and reverts of the lines that a change rewrites, or of the lines right beside them."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from orgmem.code_history.file_fixes import FileFix
from orgmem.code_history.index import Commit
from orgmem.code_history.lines import TELLING, Edit, essence_of, size_of_lines
from orgmem.code_history.recognition import names_defined, says_fix
from orgmem.code_history.results import tidied
from orgmem.git.diffs import Hunk

MAX_SHOWN = 3
_REACH = 2  # lines on either side of a hunk
# The larger a fix, the less each of its lines is about the fault. Sizes are in characters.
_SMALL_FIX, _LARGE_FIX = 300, 1_000
_PART_OF_A_FIX, _HEART_OF_A_FIX = 0.1, 0.25
_LARGE_HUNK = 12  # lines; beside a larger one, a fix is not what the change is about
_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"|\b\d[\w.]*|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b')
_RETRIES_A_REVERT, _REWRITES, _IS_BESIDE = 3.0, 2.0, 1.0


class Nearby(NamedTuple):
    """A fix that bears on a place in the change, through these of its `lines`."""

    fix: Commit
    path: str
    line: int
    weight: float
    lines: frozenset[str]


class Surroundings:
    """The lines that a change removes from one file, and those beside them. `text` is the file after the change."""

    def __init__(self, path: str, edits: Sequence[Edit], hunks: Sequence[Hunk], text: str) -> None:
        self._path = path
        file_lines = text.split("\n")
        is_applied = all(_stands_in(hunk, file_lines) for hunk in hunks)
        removed_text = "\n".join(line for hunk in hunks for line in hunk.removed)
        self.former_text = f"{text}\n{removed_text}"
        self._squeezed = Counter("".join(line.split()) for line in self.former_text.split("\n"))
        self._rewritten = {line: edit.line for edit in edits for line in edit.removed}
        self._beside: dict[str, int] = {}
        places = {edit.line for edit in edits}
        added = {line for edit in edits for line in edit.added}
        for hunk in hunks:
            if is_applied and hunk.line in places and len(hunk.added) <= _LARGE_HUNK:
                start, end = hunk.line - 1, hunk.line - 1 + len(hunk.added)
                for line in map(
                    essence_of, [*file_lines[max(0, start - _REACH) : start], *file_lines[end : end + _REACH]]
                ):
                    if line and line not in added:
                        self._beside.setdefault(line, hunk.line)
        self._added_shapes = {_LITERAL.sub("0", line): edit.line for edit in edits for line in edit.added}

    @property
    def lines(self) -> list[str]:
        return [*self._rewritten, *self._beside]

    def fixed_by(self, fix: FileFix) -> Iterator[Nearby]:
        """Yield the place at which a fix bears on the change, if there is one."""
        commit = fix.commit
        if commit.is_revert:
            taken_out = {_LITERAL.sub("0", line) for edit in fix.edits for line in edit.removed}
            retried = taken_out & self._added_shapes.keys()
            if size_of_lines(retried) >= max(TELLING, size_of_lines(taken_out) / 3):
                place = min(self._added_shapes[line] for line in retried)
                yield Nearby(commit, self._path, place, _RETRIES_A_REVERT, frozenset(retried))
                return

        put_in = {line for edit in fix.edits for line in edit.added}
        for weight, places, largest in (
            (_REWRITES, self._rewritten, _LARGE_FIX),
            (_IS_BESIDE, self._beside, _SMALL_FIX),
        ):
            lines = frozenset(line for line in put_in & places.keys() if self._is_telling(line))
            share = size_of_lines(lines) / max(1, fix.size)
            if lines and fix.size <= largest and share >= _least_share(commit):
                yield Nearby(commit, self._path, min(places[line] for line in lines), weight + min(share, 0.9), lines)
                return

    def _is_telling(self, line: str) -> bool:
        """Tell whether a line of a fix can only be this one, since it is long enough and not all over the file."""
        is_unique = len(line) >= TELLING and self._squeezed[line.replace(" ", "")] <= 2
        return is_unique and not names_defined([line])  # what a fix does is in a function's body


def best_nearby(found: Sequence[Nearby], undone_lines: Collection[str]) -> list[Nearby]:
    """Return the few that matter most. Those whose lines are told of already, as undone or by another, are left out."""
    told = set(undone_lines)
    best: dict[str, Nearby] = {}
    for nearby in sorted(found, key=lambda nearby: (-int(nearby.weight), nearby.fix.is_merge, -nearby.weight)):
        if len(best) < MAX_SHOWN and nearby.fix.id not in best and not nearby.lines <= told:
            best[nearby.fix.id] = nearby
            told |= nearby.lines
    return list(best.values())


def _least_share(commit: Commit) -> float:
    """Return how much of a commit some lines must be to count. That is more, the less plainly it says that it fixes."""
    if commit.is_revert or says_fix(tidied(commit.message).partition("\n")[0]):
        return _PART_OF_A_FIX
    return _HEART_OF_A_FIX if says_fix(commit.message) else math.inf


def _stands_in(hunk: Hunk, file_lines: Sequence[str]) -> bool:
    """Tell whether the file has a hunk's new lines at its place. A diff may be of another version."""
    standing = file_lines[hunk.line - 1 : hunk.line - 1 + len(hunk.added)]
    return [line.strip() for line in standing] == [line.strip() for line in hunk.added]
