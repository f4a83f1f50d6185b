"""A three-way merge of lines that, unlike git's, accepts changes that are next to each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_MAX_COMPARISONS = 10_000_000  # difflib may pass over the whole text again for each change


class _Edit(NamedTuple):
    """These lines take the place of the base's from `start` to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


class _Stretch(NamedTuple):
    """A part of the base, with the edits that overlap in it."""

    start: int
    end: int
    edits: list[_Edit]


def merge_sequences(
    base: Sequence[str],
    ours: Sequence[str],
    theirs: Sequence[str],
    settle: Callable[[list[str], list[str]], list[str]] | None = None,
) -> list[str] | None:
    """Return the merged lines, or None if the changes are too many to line up.

    Where changes overlap, as two insertions at one place do, `settle` is given our and their lines. Without it, the
    result is None.
    """
    if any(_differing(base, side) * len(base) > _MAX_COMPARISONS for side in (ours, theirs)):
        return None
    our_edits = dict.fromkeys(_edits(base, ours))
    their_edits = dict.fromkeys(_edits(base, theirs))
    merged: list[str] = []
    done = 0
    for stretch in _stretches(sorted(our_edits | their_edits, key=lambda edit: (edit.start, edit.end))):
        merged += base[done : stretch.start]
        if len(stretch.edits) == 1:
            merged += stretch.edits[0].lines
        elif settle:
            merged += settle(_applied(base, stretch, our_edits), _applied(base, stretch, their_edits))
        else:
            return None
        done = stretch.end
    return [*merged, *base[done:]]


def _stretches(edits: list[_Edit]) -> list[_Stretch]:
    stretches: list[_Stretch] = []
    previous = None
    for edit in edits:
        is_at_same_place = previous and (edit.start, edit.end) == (previous.start, previous.end)
        if stretches and (edit.start < stretches[-1].end or is_at_same_place):
            last = stretches.pop()
            stretches.append(_Stretch(last.start, max(last.end, edit.end), [*last.edits, edit]))
        else:
            stretches.append(_Stretch(edit.start, edit.end, [edit]))
        previous = edit
    return stretches


def _applied(base: Sequence[str], stretch: _Stretch, side: dict[_Edit, None]) -> list[str]:
    """Return a stretch as one side has it."""
    lines: list[str] = []
    done = stretch.start
    for edit in stretch.edits:
        if edit in side:
            lines += [*base[done : edit.start], *edit.lines]
            done = edit.end
    return [*lines, *base[done : stretch.end]]


def _differing(base: Sequence[str], side: Sequence[str]) -> int:
    counts = Counter(base)
    counts.subtract(side)
    return sum(map(abs, counts.values()))


def _edits(base: Sequence[str], side: Sequence[str]) -> Iterator[_Edit]:
    for change, start, end, side_start, side_end in SequenceMatcher(None, base, side).get_opcodes():
        if change != "equal":
            yield _Edit(start, end, tuple(side[side_start:side_end]))
