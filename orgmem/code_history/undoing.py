"""Whether a change takes out what a fix put in, and puts back what it took out. It does no I/O."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from orgmem.code_history.lines import Edit

_PART, _HALF, _MOST, _NEARLY_ALL, _ALL = 0.2, 0.5, 0.7, 0.8, 0.95
_TELLING = 12  # characters; shorter lines, such as `return None`, stand in many places
_TOKEN = re.compile(r"[^\W\d]\w+")


class Reversal(NamedTuple):
    """What a change reverses of a fix in one file. `size` counts the characters of its `lines`."""

    line: int
    restores: bool  # whether lines that the fix had taken out are back
    lines: frozenset[str]

    @property
    def size(self) -> int:
        return _size(self.lines)


class Change:
    """One file's edits, and the lines that the whole change adds."""

    def __init__(self, edits: Sequence[Edit], added_anywhere: Sequence[str]) -> None:
        self.edits, self._added_anywhere = edits, added_anywhere
        self.removed = {line for edit in edits for line in edit.removed}
        self.added = {line for edit in edits for line in edit.added}

    def reversal_of(self, fix: Sequence[Edit]) -> Reversal | None:
        """Return what the change reverses of all that a fix did to this file, or else of some of its hunks."""
        put_in, taken_out = (
            {line for item in fix for line in item.added},
            {line for item in fix for line in item.removed},
        )
        if self.removed.isdisjoint(put_in) and self.added.isdisjoint(taken_out):
            return None
        whole = self._reversal(put_in, taken_out, {edit.scope for edit in fix})
        if whole or len(fix) == 1:
            return whole
        parts = [found for item in fix if (found := self._reversal({*item.added}, {*item.removed}, {item.scope}))]
        lines = frozenset(line for part in parts for line in part.lines)
        return Reversal(parts[0].line, any(part.restores for part in parts), lines) if parts else None

    def _reversal(self, put_in: set[str], taken_out: set[str], scopes: set[str]) -> Reversal | None:
        gone, back = put_in & self.removed, taken_out & self.added
        if _size(gone) < _MOST * _size(put_in) or _size(back) < _MOST * _size(taken_out):
            return None
        edits = [edit for edit in self.edits if gone.intersection(edit.removed) or back.intersection(edit.added)]
        lines, touched = gone | back, [line for edit in edits for line in (*edit.removed, *edit.added)]
        # A rewrite touches a fix's lines too, but does much else in their place.
        share = _size(line for line in touched if line in lines) / max(1, _size(touched))
        if not (share >= _HALF if gone and back else share >= _MOST and self._is_telling(gone, lines, edits, scopes)):
            return None
        return Reversal(edits[0].line, bool(back), frozenset(lines))

    def _is_telling(self, gone: set[str], lines: set[str], edits: Sequence[Edit], scopes: set[str]) -> bool:
        """Tell whether the lines tell that a fix is undone.

        Where a fix only added or only removed, its lines must be its own, and not live on in other words.
        """
        same_scope = any(edit.scope and edit.scope in scopes for edit in edits)
        words = {word for line in gone for word in _TOKEN.findall(line)}
        reworded = words and len(words & self._added_words) >= _NEARLY_ALL * len(words)
        return _size(lines) >= (_TELLING // 2 if same_scope else _TELLING) and not reworded

    @cached_property
    def _added_words(self) -> set[str]:
        return {word for line in self._added_anywhere for word in _TOKEN.findall(line)}


def size_of(edits: Iterable[Edit]) -> int:
    return _size({line for edit in edits for line in (*edit.removed, *edit.added)})


def is_enough(undone: int, fix: int, change: int, *, says_fix: bool) -> bool:
    """Tell by sizes whether enough of a fix is undone.

    Ordinary work often reverses a part of a fix, so a part counts only if the change does nothing else.
    """
    return undone >= _MOST * fix or (says_fix and undone >= _PART * fix and undone >= _ALL * change)


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
