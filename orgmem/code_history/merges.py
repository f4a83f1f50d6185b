"""Which merge brought each commit into the history."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

MAX_BROUGHT = 100  # a merge of more commits is no single piece of work


def merges_that_brought(parents_of: Mapping[str, Sequence[str]], tip: str) -> dict[str, str | None]:
    """Return, for each of these commits, the innermost merge that brought it in, or None.

    A line of first parents is gone through from its oldest commit on, so whatever a merge's other parent has that was
    not met before is what that merge brought.
    """
    brought_by: dict[str, str | None] = {}
    branches: list[tuple[str, str | None]] = [(tip, None)]
    while branches:
        id, merge = branches.pop()
        line = []
        while id in parents_of and id not in brought_by:
            line.append(id)
            brought_by[id] = merge
            id = parents_of[id][0] if parents_of[id] else ""
        # The oldest merge's branch ends up on top, and so is gone through first.
        branches += [(parent, commit) for commit in line for parent in parents_of[commit][1:]]
    sizes = Counter(brought_by.values())
    return {id: brought_by.get(id) if sizes[brought_by.get(id)] <= MAX_BROUGHT else None for id in parents_of}
