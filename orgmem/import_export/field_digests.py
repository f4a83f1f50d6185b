"""Telling a person's corrections of an imported record from what the import derived.

A record keeps a short digest of each field as it was imported, under `source.fields`. One from YAML or JSON
keeps it under `imported.fields`, since its `source` is its author's.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from orgmem.records.kinds import Flat
from orgmem.records.shapes import without_blanks

KEY = "fields"
_NOT_DERIVED = ("id", "type", "source", "imported")
_GROUPS = ("context", "event", "learning", "trigger", "rollback")

_Place = tuple[str, ...]


def with_digests(record: Flat) -> Flat:
    """Return a newly derived record with the digests of its fields."""
    return record | {"source": record.get("source", {}) | {KEY: digests_of(record)}}


def digests_of(record: Flat) -> str:
    return " ".join(sorted(_digest(place, value) for place, value in _fields(record)))


def changed_since(digests: str, stated: Flat) -> Flat:
    """Return what a source states, less the fields that it stated alike when these digests were made."""
    changed, known = deepcopy(stated), set(digests.split())
    for place, value in _fields(stated):
        if _digest(place, value) in known:
            _put(changed, place, None)
    return changed


def without_withdrawn(digests: str, stored: Flat, stated: Flat) -> Flat:
    """Return a stored record without the fields that its source no longer states, and that nobody has corrected."""
    kept, known = deepcopy(stored), set(digests.split())
    still_stated = {place for place, _ in _fields(stated)}
    for place, value in _fields(stored):
        if place not in still_stated and _digest(place, value) in known:
            _put(kept, place, None)
    return kept


def as_last_imported(stored: Flat, new: Flat, guess: Flat) -> Flat:
    """Return what the last import derived, as the base for merging a `stored` record with the `new` one.

    A field whose digest is that of the new or the stored value had that value. Where both have changed, or the record
    has no digests, `guess` gives it.
    """
    source = stored.get("source")
    digests = set(str(source.get(KEY, "")).split()) if isinstance(source, dict) else set()
    base = deepcopy(guess)
    if not digests:
        return base
    names = {digest[:2] for digest in digests}
    for place, _ in _fields(guess):
        if _digest(place, None)[:2] not in names:
            _put(base, place, None)
    for place, value in [*_fields(stored), *_fields(new)]:
        if _digest(place, value) in digests:
            _put(base, place, value)
    base["source"] = base.get("source", {}) | {KEY: stored["source"][KEY]}
    return base


def _fields(record: Flat) -> Iterator[tuple[_Place, Any]]:
    for key, value in without_blanks(record).items():
        if key in _GROUPS and isinstance(value, dict):
            yield from (((key, name), item) for name, item in value.items())
        elif key not in _NOT_DERIVED:
            yield (key,), value


def _digest(place: _Place, value: Any) -> str:
    """Return two digits for a field's name, which tell that it was there, and six for its name and value."""
    name = ".".join(place)
    content = json.dumps([name, value], sort_keys=True, default=str)
    return (
        hashlib.sha256(name.encode(errors="replace")).hexdigest()[:2] + hashlib.sha256(content.encode()).hexdigest()[:6]
    )


def _put(record: Flat, place: _Place, value: Any) -> None:
    holder = record.setdefault(place[0], {}) if len(place) > 1 else record
    if value is None:
        holder.pop(place[-1], None)
    else:
        holder[place[-1]] = value
