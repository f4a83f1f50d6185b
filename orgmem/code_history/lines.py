"""Lines of code as they count for undoing: without layout, comments or mere punctuation."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from orgmem.git.diffs import Hunk

TELLING = 12
"""Shorter lines, such as `return None`, stand in many places."""

_COMMENT = re.compile(r"""\s*(?:#(?![a-z]{2,}\b|[\[!])|//|/\*|\*(?:\s|/|$)|--\s|<!--|"{3}|'{3})""")
_TRAILING = re.compile(r"""\s(?:#|//)\s[^"']*$|\s*/\*.*\*/\s*$""")
_IMPORT = re.compile(r"\s*(?:import |from [\w.]+ import |#include|using [\w.]+;|use [\w:]+)")
_WORD = re.compile(r"\w")
_SPARE_SPACE = re.compile(r" (?!\w)|(?<!\w) ")


class Edit(NamedTuple):
    """A hunk in such lines."""

    line: int
    removed: list[str]
    added: list[str]
    scope: str

    @property
    def digests(self) -> list[str]:
        """The few characters by which a signal names each of its lines."""
        return [*(_digest_of("-", line) for line in self.removed), *(_digest_of("+", line) for line in self.added)]

    def only(self, digests: Collection[str]) -> Edit:
        """Return the edit with just the lines that have these digests."""
        removed = [line for line in self.removed if _digest_of("-", line) in digests]
        added = [line for line in self.added if _digest_of("+", line) in digests]
        return self._replace(removed=removed, added=added)


def net_edits(files: Sequence[Sequence[Hunk]]) -> list[list[Edit]]:
    """Return each file's edits. A line that is both removed and added, in whichever file, has only moved."""
    edits = [[_edit_of(hunk) for hunk in hunks] for hunks in files]
    removed = Counter(line for own in edits for edit in own for line in edit.removed)
    added = Counter(line for own in edits for edit in own for line in edit.added)
    moved_out = removed & added
    moved_in = moved_out.copy()
    net = []
    for own in edits:
        kept = [
            edit._replace(removed=_less(edit.removed, moved_out), added=_less(edit.added, moved_in)) for edit in own
        ]
        net.append([edit for edit in kept if edit.removed or edit.added])
    return net


def essence_of(line: str) -> str:
    """Return a line of code in one spelling, or nothing if it is a comment, an import or mere punctuation."""
    if _COMMENT.match(line) or _IMPORT.match(line):
        return ""
    code = " ".join(without_trailing_comment(line[:300]).split())
    code = _SPARE_SPACE.sub("", code).replace("'", '"').rstrip(",;")
    return code if _WORD.search(code) else ""


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def _digest_of(sign: str, line: str) -> str:
    return f"{zlib.crc32((sign + line).encode(errors='replace')):08x}"


def without_trailing_comment(line: str) -> str:
    """Return a line of code without the comment at its end. A line that is only a comment stays whole."""
    return line if _COMMENT.match(line) else _TRAILING.sub("", line)


def size_of_lines(lines: Iterable[str]) -> int:
    """Count the characters of lines, without their spaces."""
    return sum(len(line) - line.count(" ") for line in lines)


def size_of(edits: Iterable[Edit]) -> int:
    """Count the characters of the distinct lines that these edits remove or add."""
    return size_of_lines({line for edit in edits for line in (*edit.removed, *edit.added)})


def _edit_of(hunk: Hunk) -> Edit:
    removed = list(filter(None, map(essence_of, hunk.removed)))
    added = list(filter(None, map(essence_of, hunk.added)))
    return Edit(hunk.line, removed, added, "".join(hunk.scope.split())[:60])


def _less(lines: list[str], moved: Counter[str]) -> list[str]:
    """Return the lines that did not move, counting off those that did."""
    kept = []
    for line in lines:
        if moved[line] > 0:
            moved[line] -= 1
        else:
            kept.append(line)
    return kept
