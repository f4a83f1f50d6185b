"""Lines of code as they count for undoing: without layout, comments or mere punctuation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from orgmem.git.diffs import Hunk

_COMMENT = re.compile(r"""\s*(?:#(?![a-z]{2,}\b|[\[!])|//|/\*|\*(?:\s|/|$)|--\s|<!--|"{3}|'{3})""")
_TRAILING = re.compile(r"""\s(?:#|//)\s[^"']*$|\s*/\*.*\*/\s*$""")
_IMPORT = re.compile(r"\s*(?:import |from [\w.]+ import |#include|using [\w.]+;|use [\w:]+)")
_WORD = re.compile(r"\w")


class Edit(NamedTuple):
    """A hunk in such lines."""

    line: int
    removed: list[str]
    added: list[str]
    scope: str


def net_edits(files: Sequence[Sequence[Hunk]]) -> list[list[Edit]]:
    """Return each file's edits. A line that is both removed and added, in whichever file, has only moved."""
    edits = [
        [
            Edit(hunk.line, _essence(hunk.removed), _essence(hunk.added), "".join(hunk.scope.split())[:60])
            for hunk in hunks
        ]
        for hunks in files
    ]
    removed = Counter(line for own in edits for edit in own for line in edit.removed)
    moved = removed & Counter(line for own in edits for edit in own for line in edit.added)
    gone, come = moved.copy(), moved.copy()
    net = (
        [
            [edit._replace(removed=_less(edit.removed, gone), added=_less(edit.added, come)) for edit in own]
            for own in edits
        ]
        if moved
        else edits
    )
    return [[edit for edit in own if edit.removed or edit.added] for own in net]


def _essence(lines: Iterable[str]) -> list[str]:
    code = (line[:300] for line in lines if not _COMMENT.match(line) and not _IMPORT.match(line))
    squeezed = ("".join(_TRAILING.sub("", line).split()).replace("'", '"').rstrip(",;") for line in code)
    return [line for line in squeezed if _WORD.search(line)]


def _less(lines: list[str], moved: Counter[str]) -> list[str]:
    kept = []
    for line in lines:
        if moved[line] > 0:
            moved[line] -= 1
        else:
            kept.append(line)
    return kept
