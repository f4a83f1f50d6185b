"""The parts that features work with, each imported only when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog, Entry
from orgmem.config.team import ConfigFile
from orgmem.config.user import UserConfigFile
from orgmem.errors import ModelUnavailableError, RecordNotFoundError
from orgmem.records.kinds import Flat
from orgmem.reporting import Reporter
from orgmem.store import forking
from orgmem.store.files import Store
from orgmem.store.state import StateDatabase

if TYPE_CHECKING:
    from orgmem.editing.editor import Editor
    from orgmem.embedding.model_choice import ModelChoice
    from orgmem.search.engine import Engine
    from orgmem.search.indexes import Indexes
    from orgmem.search.query import MemoryQuery, Search
    from orgmem.search.results import Hit, MemoryResult


class Services:
    """These see the team's records alone; `with_private` gives the parts that also see the user's own."""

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
        self.cache, self.config, self.user_config, self.state = cache, config, user_config, state
        self.store, self.reporter, self.clock = cache.store, cache.reporter, cache.clock
        self.download, self.allows_private = download, private
        self.embed_elsewhere: Callable[[], bool] | None = None  # a server sets it before its first search
        self._with_private: Services | None = None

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
        """A second cache is made only for a user who has private records."""
        if self._with_private or not (self.allows_private and os.path.isdir(self.store.private_folder())):
            return self._with_private or self  # every call asks this, so it must not wait for a turn
        with self.cache.turn:
            if not self._with_private:
                from orgmem.catalog.private_cache import PrivateCache

                cache = PrivateCache(self.cache)
                both = Services(cache, self.config, self.user_config, self.state, download=self.download, private=True)
                both.embed_elsewhere = self.embed_elsewhere
                self._with_private = both._with_private = both
            return self._with_private

    def twin(self) -> Services:
        """Services that take turns at the store as another process would, so neither queues behind the other."""
        cache = Cache(Store(self.store.project), self.reporter, self.clock)
        return Services(
            cache, self.config, self.user_config, self.state, download=self.download, private=self.allows_private
        )

    def close(self) -> None:
        self.cache.close()
        self.state.close()
        if self._with_private:
            self._with_private.cache.close()

    @cached_property
    def indexes(self) -> Indexes:
        from orgmem.search.indexes import Indexes

        return Indexes(self.cache, self.model, download=self.download, embed_elsewhere=self.embed_elsewhere)

    @cached_property
    def engine(self) -> Engine:
        from orgmem.search.engine import Engine

        return Engine(self.indexes, self.present)

    @cached_property
    def editor(self) -> Editor:
        from orgmem.editing.editor import Editor

        return Editor(self.cache, self.config.read, allow_private=self.allows_private)

    def model(self) -> ModelChoice:
        from orgmem.embedding.model_choice import ModelChoice

        return ModelChoice(self.store.project, self.config.read().model)

    def present(self, record: Flat) -> Flat:
        """A record as callers see it, with what depends on the time of asking."""
        if record["type"] == "episode":
            return record
        from orgmem.records.view import is_stale

        return record | {"stale": is_stale(record, self.clock(), self.config.read().stale_after_days)}

    def hit(self, entry: Entry, reason: str = "") -> Hit:
        from orgmem.search.results import Hit

        return Hit(self.present(entry.record), self.store.shown(entry.path), reason=reason)

    def answer(self, search: Search) -> MemoryResult:
        """What needs no catalog is done first: on a second core in a command, and outside the turn in a server."""
        text = search.question if search.mode != "keyword" else ""
        if "engine" not in vars(self):  # made in a turn, so that threads never make two
            if forking.is_possible():
                self.cache.scan_ahead(lambda: self._start_engine(text))
        elif text and (encoder := self.indexes.loaded_encoder):
            with suppress(ModelUnavailableError):
                self.engine.query_vectors.of(encoder, text)
        return self.cache.read(lambda catalog: self.engine.search(catalog, search, self.clock()))

    def _start_engine(self, text: str) -> Engine:
        if text and (model := self.model()).enabled:
            from orgmem.search.head_start import embed_aside

            key, vector = embed_aside(model, self.cache.root, text, self._load_search)
            if (encoder := self.indexes.loaded_encoder) and encoder.key == key:
                self.engine.query_vectors.keep(encoder, text, vector)
        return self.engine

    def _load_search(self) -> Engine:
        self.indexes.load_encoder()
        return self.engine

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
