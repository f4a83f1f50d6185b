"""Bringing a source's changes into its record without undoing people's."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import Any

from orgmem.records.kinds import Flat

_SETS = ("tags", "related", "paths", "agents", "prerequisites", "applications")
_FROM_THE_SOURCE = ("body", "digest")


def merged(base: Flat, stored: Flat, new: Flat) -> Flat:
    """`base` is what the last import derived. Where both it and the source moved, the stored value stays."""
    result = {}
    for key in {**stored, **new}:
        value = _value(key, base.get(key), stored.get(key), new.get(key))
        if value is not None:
            result[key] = value
    return result


def _value(key: str, base: Any, stored: Any, new: Any) -> Any:
    if base == new:
        return stored
    if stored == base or key in _FROM_THE_SOURCE:
        return new
    if isinstance(stored, dict) and isinstance(new, dict):
        return merged(base or {}, stored, new)
    if key in _SETS:
        base, stored, new = base or [], stored or [], new or []
        wanted = [item for item in new if item in stored or item not in base]
        return wanted + [item for item in stored if item not in base and item not in new]
    if key == "steps":
        return _steps(base or [], stored or [], new or [])
    return stored


def _steps(base: list[Flat], stored: list[Flat], new: list[Flat]) -> list[Flat]:
    """Follow each step through both sides, so that a `run` that someone added stays with its step."""
    in_stored, in_new = _aligned(base, stored), _aligned(base, new)
    origins = {at: origin for origin, at in in_new.items()}
    placed: list[tuple[float, Flat]] = []
    for at, step in enumerate(new):
        if (origin := origins.get(at)) is None:
            placed.append((at, step))
        elif origin in in_stored:
            placed.append((at, merged(base[origin], stored[in_stored[origin]], step)))
    origins, position = {at: origin for origin, at in in_stored.items()}, -1
    for at, step in enumerate(stored):
        origin = origins.get(at)
        if origin is not None and origin in in_new:
            position = in_new[origin]
        elif origin is None or step | {"step": 0} != base[origin] | {"step": 0}:
            placed.append((position + 0.5, step))
    placed.sort(key=lambda entry: entry[0])
    return [step | {"step": number} for number, (_, step) in enumerate(placed, 1)]


def _aligned(old: list[Flat], new: list[Flat]) -> dict[int, int]:
    return pair_up([step["action"] for step in old], [step["action"] for step in new])


def pair_up(old: list[str], new: list[str]) -> dict[int, int]:
    """Where each old text is among the new ones: as it was, or else reworded."""
    places: dict[str, list[int]] = {}
    for at, text in enumerate(new):
        places.setdefault(text, []).append(at)
    pairs = {origin: places[text].pop(0) for origin, text in enumerate(old) if places.get(text)}
    free = {at for left in places.values() for at in left}
    changed = [origin for origin in range(len(old)) if origin not in pairs]
    if len(changed) * len(free) > 10_000:
        return pairs  # rewritten, not edited
    likeness = [(-_likeness(old[origin], new[at]), origin, at) for origin in changed for at in free]
    for score, origin, at in sorted(likeness):
        if -score >= 0.7 and origin not in pairs and at in free:
            pairs[origin] = at
            free.remove(at)
    return pairs


def _likeness(first: str, second: str) -> float:
    if min(len(first), len(second)) > 8 and (first.startswith(second) or second.startswith(first)):
        return 0.9
    matcher = SequenceMatcher(None, first[:400], second[:400], autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= 0.7 else 0.0
