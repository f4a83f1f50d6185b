"""`Memory.failures`: the last failures here, and writing down their lesson."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.openings import neighbours
from orgmem.errors import InvalidQueryError, NotFoundError, StateError, require_text
from orgmem.failures.known import FailureHistory
from orgmem.git.repository import Repository
from orgmem.records.kinds import Flat, subtype_of
from orgmem.records.plain import plain
from orgmem.records.symptoms import clues_in
from orgmem.records.text import is_captured, title_of
from orgmem.search.results import Hit
from orgmem.services import Services, entry_named

_LAST = "last-failures.json"


class Learned(NamedTuple):
    """`shared` says that the failure was private until now."""

    id: str
    title: str
    path: str
    shared: bool

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class Failures:
    def __init__(self, services: Services, on_explained: Callable[[str], None]) -> None:
        """Use `Memory.failures`."""
        self._on_explained = on_explained
        self._team = services

    def last(self) -> list[Hit]:
        """Return the episodes of the last red run in this work tree; without one, of the last on this branch."""
        services = self._team.with_private()

        def find(catalog: Catalog) -> list[Hit]:
            history = FailureHistory(catalog)
            failures = filter(None, map(history.failure_of, self._remembered()))
            ids = [failure.id for failure in failures] or self._last_on_branch(history)
            return [services.hit(entry) for id in dict.fromkeys(ids) if (entry := catalog.entry(id))]

        return services.cache.read(find)

    def unexplained(self) -> list[Hit]:
        """Return those of `last` that have no cause yet."""
        return [hit for hit in self.last() if not hit.data["learning"].get("rootCause")]

    def reason_of_fix(self, id: str | None = None) -> tuple[str, str]:
        """Return a failure's id and the reason in its fix's message, if there is one. `id` is as for `learn`."""
        services = self._team.with_private()
        name = self._only_one() if id is None else id
        record = services.present(services.cache.read(lambda catalog: entry_named(catalog, name)).record)
        return record["id"], record.get("causeFromFix", {}).get("text", "")

    def learn(self, cause: str, *, prevention: str = "", id: str | None = None) -> Learned:
        """Write a failure's cause; by default that of the one `unexplained` failure. A private capture is shared.

        Raises NotFoundError if there is none, and InvalidQueryError if there are several.
        """

        require_text("cause", cause)
        if not cause.strip():
            raise InvalidQueryError("cause: must not be empty.")
        services = self._team.with_private()
        name = self._only_one() if id is None else id
        record = services.cache.read(lambda catalog: entry_named(catalog, name)).record
        if record["type"] != "episode":
            raise InvalidQueryError(f"id: {record['id']} is no episode. Change it with `orgmem update`.")
        lesson = {"learning.rootCause": cause.strip(), "learning.prevention": prevention.strip()}
        services.editor.update(record["id"], {key: text for key, text in lesson.items() if text})
        shared = share_if_explained(services, record["id"])
        with suppress(StateError):
            self._on_explained(record["id"])
        path = services.cache.read(lambda catalog: entry_named(catalog, record["id"])).path
        return Learned(record["id"], title_of(record), services.store.shown(path), shared)

    def alike(self, id: str, text: str = "", limit: int = 10) -> list[Hit]:
        """Return the other failures that could be the same as this one, the likeliest first.

        With `text`, they are those that hold its words.
        """
        services = self._team.with_private()

        def find(catalog: Catalog) -> list[Hit]:
            record = _failure_named(catalog, id)
            ids = [] if text else catalog.labels.sharing_clues(clues_in([record]), limit + 1)
            ids += [found.record["id"] for found in neighbours(catalog, text or title_of(record), 10 * limit)]
            ids += [] if text else catalog.records.latest_failures(limit + 1)
            entries = {entry.record["id"]: entry for entry in map(catalog.entry, ids) if entry}
            others = [entry for entry in entries.values() if entry.record["id"] != record["id"]]
            failures = [entry for entry in others if _is_active_failure(entry.record)]
            return [services.hit(entry) for entry in failures[:limit]]

        return services.cache.read(find)

    def merge(self, id: str, into: str) -> str:
        """Say that two failures are one, and return the id of the one that now has the sightings of both.

        That is `into`, unless it alone is private.
        """
        editor = self._team.with_private().editor
        with editor.session():
            old, new = (_failure_named(editor.catalog, name) for name in (id, into))
            if new.get("private") and not old.get("private"):
                old, new = new, old
            editor.supersede(old["id"], new["id"])
            return str(new["id"])

    def _only_one(self) -> str:
        unexplained = self.unexplained()
        if len(unexplained) == 1:
            return unexplained[0].id
        last = unexplained or self.last()
        if not last:
            raise NotFoundError("No failure is recorded here. Run the command under `orgmem capture`, or give --id.")
        listed = "".join(f"\n  {hit.id}  {hit.title.text}" for hit in last)
        state = f"had {len(last)} failures without a cause" if unexplained else "is explained already"
        raise InvalidQueryError(f"The last red run {state}. Name the one to write with --id:{listed}")

    def _remembered(self) -> list[str]:
        with suppress(OSError, ValueError, TypeError):
            return list(map(str, json.loads((self._team.cache.folder / _LAST).read_bytes())))
        return []

    def _last_on_branch(self, history: FailureHistory) -> list[str]:
        branch = Repository(self._team.store.project).head().branch
        last = {failure.id: failure.still_red(branch)[-1] for failure in history.still_red(branch)}
        run = max(last.values(), key=lambda sighting: sighting.time).run if last else ""
        return [id for id, sighting in last.items() if sighting.run == run]


def remember_last(services: Services, ids: Sequence[str]) -> None:
    """Note the episodes of the last red run.

    A pulled file cannot tell whose run it was, so this work tree's own is noted in its cache.
    """
    with suppress(OSError):
        (services.cache.folder / _LAST).write_text(json.dumps(ids), encoding="utf-8")


def _failure_named(catalog: Catalog, id: str) -> Flat:
    record = entry_named(catalog, id).record
    if subtype_of(record) != "failure":
        raise InvalidQueryError(f"id: {record['id']} is no failure.")
    return record


def _is_active_failure(record: Flat) -> bool:
    return subtype_of(record) == "failure" and record["status"] == "active"


def share_if_explained(services: Services, id: str) -> bool:
    """Share a private failure if it is explained.

    A failure that was kept private goes to the team once its cause is written.
    """
    record = services.cache.read(lambda catalog: entry_named(catalog, id), quiet=True).record
    if not (record.get("private") and is_captured(record) and record["learning"].get("rootCause")):
        return False
    from orgmem.events.sharing import share_record

    share_record(services, record["id"])
    return True
