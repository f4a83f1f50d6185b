"""The parts that features work with, each imported only when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from orgmem.config import ConfigFile
from orgmem.errors import RecordNotFoundError
from orgmem.records.kinds import Flat
from orgmem.records.view import is_stale
from orgmem.reporting import Reporter
from orgmem.search.cache import Cache
from orgmem.search.catalog import Catalog, Entry
from orgmem.search.model import ModelChoice
from orgmem.search.results import Hit, MemoryResult
from orgmem.store.files import Store

if TYPE_CHECKING:
    from orgmem.curation.editor import Editor
    from orgmem.search.engine import Engine
    from orgmem.search.query import MemoryQuery


class Parts:
    def __init__(self, store: Store, reporter: Reporter, clock: Callable[[], datetime], *, download: bool) -> None:
        self.store, self.reporter, self.clock, self._download = store, reporter, clock, download
        self.config = ConfigFile(store, reporter)
        self.cache = Cache(store, reporter, clock)

    @cached_property
    def engine(self) -> Engine:
        from orgmem.search.engine import Engine
        from orgmem.search.indexes import Indexes

        return Engine(Indexes(self.cache, self.model, download=self._download), self.present)

    @cached_property
    def editor(self) -> Editor:
        from orgmem.curation.editor import Editor

        return Editor(self.cache, self.config.read)

    def model(self) -> ModelChoice:
        return ModelChoice(self.store.project, self.config.read().model)

    def present(self, record: Flat) -> Flat:
        """A record as callers see it, with what depends on the time of asking."""
        if record["type"] == "episode":
            return record
        return record | {"stale": is_stale(record, self.clock(), self.config.read().stale_after_days)}

    def hit(self, entry: Entry, reason: str = "") -> Hit:
        return Hit(self.present(entry.record), self.store.shown(entry.path), reason=reason)

    def search(
        self, catalog: Catalog, query: str | MemoryQuery | Mapping[str, Any] | None, /, **fields: Any
    ) -> MemoryResult:
        from orgmem.search.query import make_search

        now = self.clock()
        return self.engine.search(catalog, make_search(query, fields, now), now)


def entry_named(catalog: Catalog, name: str) -> Entry:
    """The record for an id or a prefix. Raises RecordNotFoundError or AmbiguousIdError."""
    if entry := catalog.entry(catalog.resolve(name)):
        return entry
    raise RecordNotFoundError(name)
