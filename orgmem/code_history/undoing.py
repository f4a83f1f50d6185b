"""Whether a change takes out what a fix put in, and puts back what it took out. It does no I/O."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from orgmem.code_history.lines import TELLING, Edit, size_of_lines

_PART, _HALF, _MOST, _NEARLY_ALL, _ALL = 0.2, 0.5, 0.7, 0.8, 0.95
_NAME = re.compile(r"[^\W\d]\w+")


class Reversal(NamedTuple):
    """What a change reverses of a fix in one file, and the first `line` at which it does."""

    line: int
    restores: bool  # whether lines that the fix had taken out are back
    lines: frozenset[str]

    @property
    def size(self) -> int:
        return size_of_lines(self.lines)


class Change:
    """One file's edits, and the lines that the whole change adds."""

    def __init__(self, edits: Sequence[Edit], added_anywhere: Sequence[str]) -> None:
        self.edits = edits
        self.removed = {line for edit in edits for line in edit.removed}
        self.added = {line for edit in edits for line in edit.added}
        self._added_anywhere = added_anywhere

    def reversal_of(self, fix: Sequence[Edit]) -> Reversal | None:
        """Return what the change reverses: all that a fix did to this file, or else some of its hunks."""
        whole = self._reversal(fix)
        if whole or len(fix) == 1:
            return whole
        parts = list(filter(None, (self._reversal([edit]) for edit in fix)))
        if not parts:
            return None
        lines = frozenset(line for part in parts for line in part.lines)
        return Reversal(parts[0].line, any(part.restores for part in parts), lines)

    def _reversal(self, fix: Sequence[Edit]) -> Reversal | None:
        """Return the reversal of these edits, if most that they put in is gone, and most that they took out is back."""
        put_in = {line for edit in fix for line in edit.added}
        taken_out = {line for edit in fix for line in edit.removed}
        gone, restored = put_in & self.removed, taken_out & self.added
        if not (gone or restored):
            return None
        if size_of_lines(gone) < _MOST * size_of_lines(put_in):
            return None
        if size_of_lines(restored) < _MOST * size_of_lines(taken_out):
            return None

        # A rewrite touches a fix's lines too, but does much else in their place.
        lines = gone | restored
        edits = [edit for edit in self.edits if gone.intersection(edit.removed) or restored.intersection(edit.added)]
        touched = [line for edit in edits for line in (*edit.removed, *edit.added)]
        share = size_of_lines(line for line in touched if line in lines) / max(1, size_of_lines(touched))
        if gone and restored:
            is_reversal = share >= _HALF
        else:
            fixed_scopes = {edit.scope for edit in fix if edit.scope}
            least_size = TELLING // 2 if any(edit.scope in fixed_scopes for edit in edits) else TELLING
            is_reversal = share >= _MOST and size_of_lines(lines) >= least_size and not self._rewords(gone)
        return Reversal(edits[0].line, bool(restored), frozenset(lines)) if is_reversal else None

    def _rewords(self, lines: set[str]) -> bool:
        """Tell whether these removed lines live on in other words."""
        names = {name for line in lines for name in _NAME.findall(line)}
        return bool(names) and len(names & self._added_names) >= _NEARLY_ALL * len(names)

    @cached_property
    def _added_names(self) -> set[str]:
        return {name for line in self._added_anywhere for name in _NAME.findall(line)}


def is_enough(undone: int, fix: int, change: int, *, says_fix: bool) -> bool:
    """Tell by their sizes whether enough of a fix is undone.

    Ordinary work often reverses a part of a fix, so a part counts only if the change does nothing else.
    """
    return undone >= _MOST * fix or (says_fix and undone >= _PART * fix and undone >= _ALL * change)
