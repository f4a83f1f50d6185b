"""The ids of one write session: which are taken, what a new one is, and what a link may name."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import PurePosixPath

from orgmem.catalog.catalog import Catalog
from orgmem.errors import AmbiguousIdError, ConflictError, InvalidRecordError, Problem
from orgmem.records.dates import date_of
from orgmem.records.ids import day_prefix, highest_counter, make_id
from orgmem.records.kinds import Flat, kind_of
from orgmem.records.view import links_of
from orgmem.store.files import Store
from orgmem.store.layout import is_private


class Names:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.created: dict[str, str] = {}  # paths by id, for records that the catalog does not have yet
        errors = (problem.path for problem in catalog.problems() if problem.severity == "error")
        self._broken = {PurePosixPath(path).stem: path for path in errors}  # only their file names can be read
        self._counters: dict[str, int] = {}
        self._dangling: set[str] = set()

    @property
    def missing(self) -> list[str]:
        """The ids that were linked to and that no record has."""
        return sorted(self._dangling - self.created.keys())

    def paths_of(self, id: str) -> list[str]:
        return [self.created[id]] if id in self.created else self.catalog.paths_of(id)

    def is_private(self, id: str) -> bool:
        paths = self.paths_of(id)
        return bool(paths) and all(map(is_private, paths))

    def refuse_private(self, ids: Iterable[str]) -> None:
        id = next(filter(self.is_private, ids), None)
        if id:
            message = f"{id} is private, so no team record may name it. Run `orgmem share {id}`."
            raise InvalidRecordError([Problem(message)])

    def refuse_taken(self, id: str) -> None:
        taken = self.paths_of(id)
        if taken:
            raise ConflictError(f"The id {id} is taken, by {Store.shown(taken[0])}. Use `orgmem update`.")
        broken = self._broken.get(id)
        if broken:
            raise ConflictError(f"The id {id} is taken, by the broken file {broken}. Use `orgmem edit`.")

    def new_id(self, record: Flat, now: datetime, *, sequential: bool) -> str:
        prefix = day_prefix(kind_of(record), date_of(record) or now)
        if prefix not in self._counters:
            # Signals outlive their record, and broken files have no id yet: neither's number may be reused.
            used = [*self.catalog.ids_starting(prefix), *self.catalog.files.signalled_ids(prefix), *self._broken]
            self._counters[prefix] = highest_counter(prefix, used)
        while True:
            self._counters[prefix] += 1
            # Teammates cannot see a private record, and would choose its number again.
            id = make_id(prefix, self._counters[prefix], sequential=sequential and not record.get("private"))
            if id not in self.created:
                return id

    def with_full_links(self, record: Flat, unchanged: Collection[str] = ()) -> Flat:
        """Return a record with its links completed.

        Files hold full ids, though people type `ep-20260218-003` for `ep-20260218-003-k7fq2`.
        """

        def full(id: str) -> str:
            if id in unchanged or self.paths_of(id):
                return id
            matches = self.catalog.ids_starting(f"{id}-")
            if len(matches) > 1:
                raise AmbiguousIdError(id, matches)
            if not matches:
                self._dangling.add(id)
            return matches[0] if matches else id

        record = record | {"related": list(dict.fromkeys(map(full, record["related"])))}
        if record.get("supersededBy"):
            record["supersededBy"] = full(record["supersededBy"])
        if record["type"] != "episode":
            record["evidence"] = [
                entry | {"episode": full(entry["episode"])} if entry.get("episode") else entry
                for entry in record["evidence"]
            ]
        if not record.get("private"):
            self.refuse_private(id for id, _ in links_of(record))
        return record
