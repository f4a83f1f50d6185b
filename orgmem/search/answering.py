"""Running a search. The question is embedded before the catalog is locked, so that other readers need not wait."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.catalog.cache import Cache
from orgmem.errors import ModelUnavailableError
from orgmem.records.kinds import Flat
from orgmem.reporting import Reporter
from orgmem.store import forking

if TYPE_CHECKING:
    from orgmem.embedding.encoder import Encoder
    from orgmem.embedding.model_choice import ModelChoice
    from orgmem.search.engine import Engine
    from orgmem.search.indexes import Indexes
    from orgmem.search.query import Search
    from orgmem.search.results import MemoryResult
    from orgmem.search.vectors import Matrix


class Searcher:
    """One catalog's indexes and engine, which are imported when they are first needed."""

    def __init__(
        self, cache: Cache, choose_model: Callable[[], ModelChoice], present: Callable[[Flat], Flat], *, download: bool
    ) -> None:
        self._cache = cache
        self._choose_model = choose_model
        self._present = present
        self._download = download
        self.embed_elsewhere: Callable[[], bool] | None = None  # a server sets it before its first search

    @cached_property
    def indexes(self) -> Indexes:
        from orgmem.search.indexes import Indexes

        return Indexes(self._cache, self._choose_model, download=self._download, embed_elsewhere=self.embed_elsewhere)

    @cached_property
    def engine(self) -> Engine:
        from orgmem.search.engine import Engine

        return Engine(self.indexes, self._present)

    def answer(self, search: Search) -> MemoryResult:
        """Return the records that match."""
        question = search.question if search.mode != "keyword" else ""
        is_loaded = "engine" in vars(self)
        if is_loaded:
            self._embed(question)
        elif forking.is_possible():
            self._cache.scan_ahead(lambda: self._preload(question))
        # A server's threads load the engine in here, one at a time, so that they never make two.
        return self._cache.read(lambda catalog: self.engine.search(catalog, search, self._cache.clock()))

    def vector_of(self, question: str) -> tuple[Encoder, Matrix] | None:
        """Return the model and a question's vector, or None if this machine has no model to use."""
        with self._cache.lock:
            self.indexes.load_encoder()
            encoder, vectors = self.indexes.loaded_encoder, self.engine.query_vectors
        try:
            return (encoder, vectors.of(encoder, question)) if encoder else None
        except ModelUnavailableError:
            return None

    def _embed(self, question: str) -> None:
        encoder = self.indexes.loaded_encoder
        if question and encoder:
            with suppress(ModelUnavailableError):
                self.engine.query_vectors.of(encoder, question)

    def _preload(self, question: str) -> None:
        """Import the search while a child process embeds the question. The search itself reports any fault."""
        model = self._choose_model()
        if not (question and model.enabled):
            self._load(with_model=False)
            return
        from orgmem.embedding.numpy_startup import import_numpy

        def embed() -> bytes:
            encoder = model.open(self._cache.root, Reporter(), download=False, quick=True)
            return f"{encoder.key}\n".encode() + encoder.encode_query(question).tobytes()

        import_numpy()  # both need it, and OpenBLAS ends its threads before a fork
        answer = forking.in_child(embed, lambda: self._load(with_model=True))
        key, _, vector = (answer or b"").partition(b"\n")
        encoder = self.indexes.loaded_encoder
        if encoder and encoder.key == key.decode():
            self.engine.query_vectors.keep(encoder, question, vector)

    def _load(self, *, with_model: bool) -> Engine:
        if with_model:
            self.indexes.load_encoder()
        return self.engine
