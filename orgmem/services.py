"""The services that features work with. The editor and the search are imported when they are first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog, Entry
from orgmem.code_history.patience import IN_PASSING, Patience
from orgmem.config.team import ConfigFile
from orgmem.config.user import UserConfigFile
from orgmem.errors import RecordNotFoundError
from orgmem.git.work_tree import work_tree_of
from orgmem.records.kinds import Flat
from orgmem.reporting import Reporter
from orgmem.search.answering import Searcher
from orgmem.store.files import Store
from orgmem.store.state import StateDatabase

if TYPE_CHECKING:
    from orgmem.code_history.fixes import Fixes
    from orgmem.editing.editor import Editor
    from orgmem.embedding.model_choice import ModelChoice
    from orgmem.search.engine import Engine
    from orgmem.search.indexes import Indexes
    from orgmem.search.query import MemoryQuery, Search
    from orgmem.search.results import Hit, MemoryResult


class Services:
    """The store, the catalog, the settings, the editor and the search of one project.

    They see the team's records alone. `with_private` gives the services that also see the user's own.
    """

    def __init__(
        self,
        cache: Cache,
        config: ConfigFile,
        user_config: UserConfigFile,
        state: StateDatabase,
        *,
        download: bool,
        private: bool,
    ) -> None:
        self.cache = cache
        self.config = config
        self.user_config = user_config
        self.state = state
        self.store = cache.store
        self.reporter = cache.reporter
        self.clock = cache.clock
        self.download = download
        self.allows_private = private
        self.searcher = Searcher(cache, self.model, self.present, download=download)
        self.patience = IN_PASSING
        """How long to read the history for an answer that is not mainly about it."""
        self._with_private: Services | None = None
        self._passing_history: tuple[int, Fixes] | None = None

    @classmethod
    def open(
        cls,
        store: Store,
        reporter: Reporter,
        clock: Callable[[], datetime],
        *,
        download: bool,
        private: bool = False,
        state_file: str | os.PathLike[str] | None = None,
    ) -> Self:
        config, user_config = ConfigFile(store, reporter), UserConfigFile(reporter)
        state = StateDatabase(store.project, lambda: state_file or user_config.read().state_file)
        return cls(Cache(store, reporter, clock), config, user_config, state, download=download, private=private)

    def with_private(self) -> Services:
        """Return the services that also see the user's private records, or these if there are none."""
        if self._with_private:
            return self._with_private
        if not (self.allows_private and os.path.isdir(self.store.private_folder())):
            return self
        from orgmem.catalog.private_cache import PrivateCache

        with self.cache.lock:
            if not self._with_private:
                cache = PrivateCache(self.cache)
                both = Services(cache, self.config, self.user_config, self.state, download=self.download, private=True)
                both.searcher.embed_elsewhere = self.searcher.embed_elsewhere
                both.patience = self.patience
                self._with_private = both._with_private = both
            return self._with_private

    def twin(self) -> Services:
        """Return services with locks of their own, as another process has, so that neither waits for the other."""
        cache = Cache(Store(self.store.project), self.reporter, self.clock)
        return Services(
            cache, self.config, self.user_config, self.state, download=self.download, private=self.allows_private
        )

    def close(self) -> None:
        self.cache.close()
        self.state.close()
        if self._with_private:
            self._with_private.cache.close()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other writer out. The store's files are then scanned only once. Raises StoreError."""
        with self.cache.lock, self.store.locked():
            yield

    @property
    def indexes(self) -> Indexes:
        return self.searcher.indexes

    @property
    def engine(self) -> Engine:
        return self.searcher.engine

    @cached_property
    def editor(self) -> Editor:
        from orgmem.editing.editor import Editor

        return Editor(self.cache, self.config.read, allow_private=self.allows_private)

    def history(self, patience: Patience | None = None) -> Fixes:
        """Return git's history for one answer. It never speaks of what is missing from it."""
        from orgmem.code_history.fixes import Fixes

        return Fixes(self, patience or Patience(), read_once=True)

    def history_in_passing(self) -> Fixes:
        """Return git's history for an answer that is mainly about records. It is read as often as their files are."""
        if not self._passing_history or self._passing_history[0] != self.cache.readings:
            self._passing_history = self.cache.readings, self.history(self.patience)
        return self._passing_history[1]

    def answer(self, search: Search) -> MemoryResult:
        """Return the records and the commits that answer a search. A filter such as a tag leaves commits out."""
        result = self.searcher.answer(search)
        if search.text and not search.is_for_records_only and work_tree_of(self.store.project):
            result.fixes = self.history().search(
                search.text,
                paths=search.paths,
                limit=search.limit,
                mode=search.mode,
                since=search.since,
                until=search.until,
            )
        return result

    def model(self) -> ModelChoice:
        from orgmem.embedding.model_choice import ModelChoice

        return ModelChoice(self.store.project, self.config.read().model)

    def present(self, record: Flat, signals: Sequence[Flat] | None = None) -> Flat:
        """Return a record as callers see it, with what depends on the time of asking and on the code's history.

        `signals` are an episode's, if the catalog does not have them all.
        """
        from orgmem.records.mentions import mentions_in
        from orgmem.records.view import episode_ids

        record = self.aged(record)
        if record["type"] == "episode" and signals is None and (record["fixedBy"] or record.get("fingerprint")):
            signals = self.cache.read_again(lambda catalog: catalog.signals(episode_ids(record)))
        was_fixed = any(signal["kind"] == "fixed" for signal in signals or ())
        names_code = record["status"] == "active" and bool(mentions_in(record))
        if not ((was_fixed or names_code) and work_tree_of(self.store.project)):
            return record
        from orgmem.code_history.annotating import with_dead_names, with_fixes

        if signals and was_fixed:
            record = with_fixes(self.history_in_passing(), record, signals)
        return with_dead_names(self.history_in_passing(), record) if names_code else record

    def aged(self, record: Flat) -> Flat:
        """Return a record with whether it is stale."""
        if record["type"] == "episode":
            return record
        from orgmem.records.view import is_stale

        return record | {"stale": is_stale(record, self.clock(), self.config.read().stale_after_days)}

    def hit(self, entry: Entry, reason: str = "") -> Hit:
        from orgmem.search.results import Hit

        return Hit(self.present(entry.record), self.store.shown(entry.path), reason=reason)

    def search(
        self, catalog: Catalog, query: str | MemoryQuery | Mapping[str, Any] | None, /, **fields: Any
    ) -> MemoryResult:
        from orgmem.search.query import make_search

        now = self.clock()
        return self.engine.search(catalog, make_search(query, fields, now), now)


def entry_named(catalog: Catalog, name: str) -> Entry:
    """Return the record for an id or a prefix. Raises RecordNotFoundError or AmbiguousIdError."""
    entry = catalog.entry(catalog.resolve(name))
    if not entry:
        raise RecordNotFoundError(name)
    return entry
