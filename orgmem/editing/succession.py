"""The rules for one record superseding another. A superseded record is hidden, so a wrong link loses it from sight."""

from __future__ import annotations

from orgmem.editing.ids import Names
from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.kinds import Flat


def refuse_circle(names: Names, record: Flat) -> None:
    """Raise InvalidRecordError if following the record's successors leads back to it."""
    successor = record.get("supersededBy")
    if successor == record["id"]:
        raise _refusal("a record cannot supersede itself")
    followed = set()
    id = successor
    while id and id not in followed:
        followed.add(id)
        entry = names.catalog.entry(id)
        if entry and entry.record["id"] == record["id"]:
            raise _refusal(f"{successor} is itself superseded by this record, so both would be hidden")
        id = entry.record.get("supersededBy") if entry else None


def refuse_unsound_successor(names: Names, old: Flat, new: Flat) -> None:
    """Raise InvalidRecordError if a person's edit names a successor that does not exist, or leaves the record active.

    An import is not held to this, since it may bring the successor later.
    """
    successor = new.get("supersededBy")
    if not successor or successor == old.get("supersededBy"):
        return
    if not names.paths_of(successor) and not names.catalog.ids_starting(f"{successor}-"):
        raise _refusal(f"no record has the id {successor}")
    if new["status"] == "active":
        raise _refusal("names a successor, so set the status to superseded too")


def _refusal(message: str) -> InvalidRecordError:
    return InvalidRecordError([Problem(message, field="supersededBy")])
