"""Keeping near-duplicates from filling the page."""

from __future__ import annotations

from orgmem.catalog.openings import opening_terms
from orgmem.search.columns import Columns, Positions

_SHOWN_OF_A_KIND = 2
_MIN_OVERLAP = 0.8
_MAX_LOOKED_AT = 500


def repeats_among(columns: Columns, ranked: Positions, limit: int | None) -> list[int]:
    """Return the records that open with the same words, numbers aside, as two that rank above them."""
    kinds: list[tuple[frozenset[str], list[int]]] = []
    repeats: list[int] = []
    for looked_at, position in enumerate(ranked[:_MAX_LOOKED_AT].tolist()):
        if looked_at - len(repeats) >= min(limit or 50, 50):
            break
        words = frozenset(filter(str.isalpha, opening_terms(columns.catalog, int(columns.keys[position]))))
        same = next((members for others, members in kinds if _alike(words, others)), None)
        if same is None:
            kinds.append((words, [position]))
        elif len(same) < _SHOWN_OF_A_KIND:
            same.append(position)
        else:
            repeats.append(position)
    return repeats


def _alike(first: frozenset[str], second: frozenset[str]) -> bool:
    shared = len(first & second)
    return shared > 0 and shared >= _MIN_OVERLAP * (len(first) + len(second) - shared)
