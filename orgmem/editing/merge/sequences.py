"""A three-way merge of lines or steps that, unlike git's, accepts changes that are next to each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

_Edit = tuple[int, int, tuple[str, ...]]
_Overlap = Callable[[int, list[list[str]]], list[str]]
_MAX_COMPARISONS = 10_000_000  # difflib may pass over the whole text again for each change


def merge_sequences(
    base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], overlap: _Overlap | None = None
) -> list[str] | None:
    """None if the changes are too many to line up, or if they overlap, as two insertions at one place do.

    `overlap` decides such a run instead. It is given the run's place in the result, and its base, ours and theirs.
    """
    if any(_differing(base, side) * len(base) > _MAX_COMPARISONS for side in (ours, theirs)):
        return None
    sides = [dict.fromkeys(_edits(base, side)) for side in (ours, theirs)]
    merged: list[str] = []
    at = 0
    for start, end, edits in _runs(sorted(sides[0] | sides[1], key=lambda edit: edit[:2])):
        merged += base[at:start]
        if len(edits) == 1:
            merged += edits[0][2]
        elif overlap:
            versions = (_applied(base, start, end, [edit for edit in edits if edit in side]) for side in sides)
            merged += overlap(len(merged), [list(base[start:end]), *versions])
        else:
            return None
        at = end
    return [*merged, *base[at:]]


def _runs(edits: list[_Edit]) -> list[tuple[int, int, list[_Edit]]]:
    """The stretches of the base that were changed, each with the edits that overlap in it."""
    runs: list[tuple[int, int, list[_Edit]]] = []
    for edit in edits:
        if runs and (edit[0] < runs[-1][1] or edit[:2] == runs[-1][2][-1][:2]):
            start, end, earlier = runs.pop()
            runs.append((start, max(end, edit[1]), [*earlier, edit]))
        else:
            runs.append((edit[0], edit[1], [edit]))
    return runs


def _applied(base: Sequence[str], at: int, stop: int, edits: list[_Edit]) -> list[str]:
    items: list[str] = []
    for start, end, new in edits:
        items += [*base[at:start], *new]
        at = end
    return [*items, *base[at:stop]]


def _differing(base: Sequence[str], side: Sequence[str]) -> int:
    counts = Counter(base)
    counts.subtract(side)
    return sum(map(abs, counts.values()))


def _edits(base: Sequence[str], side: Sequence[str]) -> Iterator[_Edit]:
    for change, start, end, side_start, side_end in SequenceMatcher(None, base, side).get_opcodes():
        if change != "equal":
            yield start, end, tuple(side[side_start:side_end])
