"""The keyword and vector indexes for the catalog's present state, each loaded when first needed."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog
from orgmem.embedding.encoder import Encoder
from orgmem.embedding.model_choice import ModelChoice
from orgmem.errors import ModelUnavailableError
from orgmem.reporting import count
from orgmem.search.columns import Columns, Scores
from orgmem.search.keyword_index import KeywordIndex
from orgmem.search.vectors import VectorIndex

_QUERY_EMBEDDING_SECONDS = 5.0
_RETRY_MODEL_SECONDS = 60.0
_BULK_RECORDS = 500
_FEW_RECORDS = 8


class Indexes:
    """A server gives `embed_elsewhere`, which says whether it takes on the records that lack vectors."""

    def __init__(
        self,
        cache: Cache,
        choose_model: Callable[[], ModelChoice],
        *,
        download: bool,
        embed_elsewhere: Callable[[], bool] | None = None,
    ) -> None:
        self._embed_elsewhere, self._model_fault = embed_elsewhere, ""
        self._cache, self._reporter = cache, cache.reporter
        self._choose_model, self._download = choose_model, download
        self._columns: Columns | None = None
        self._keywords: KeywordIndex | None = None
        self.loaded_vectors: VectorIndex | None = None
        self._encoder: Encoder | None = None
        self._model_name = ""
        self._retry_model_at = 0.0
        self._embedded_for_this_answer = False

    def columns(self, catalog: Catalog) -> Columns:
        """Start an answer. The other methods then work on this state of the catalog."""
        if not (self._columns and self._columns.is_current(catalog)):
            self._columns, self._keywords, self.loaded_vectors = Columns(catalog), None, None
        self._embedded_for_this_answer = False
        return self._columns

    def keywords(self) -> KeywordIndex:
        assert self._columns
        self._keywords = self._keywords or KeywordIndex(self._columns, self._reporter)
        return self._keywords

    def vectors(self, priority: Scores) -> VectorIndex | None:
        """Return the vector index, after a few seconds at most of embedding what it lacks, highest priority first.

        None if there is no model. Raises ModelUnavailableError, to be passed to `give_up_model`.
        """
        vectors = self._open_vectors()
        if self._embed_elsewhere and time.monotonic() < self._retry_model_at:
            self._reporter.notice(self._model_fault)  # each answer may go to someone who has not heard it
        if vectors and self._embed_elsewhere and not self._embedded_for_this_answer and len(vectors.missing):
            vectors.reload()
        if vectors and not self._embedded_for_this_answer and len(vectors.missing):
            missing = vectors.missing
            self._embedded_for_this_answer = True
            if len(missing) > _FEW_RECORDS and self._embed_elsewhere and self._embed_elsewhere():
                self._reporter.notice("Searching some records by keywords only, until the server has embedded them.")
                return vectors
            vectors.embed(missing[np.argsort(-priority[missing], kind="stable")].tolist(), _QUERY_EMBEDDING_SECONDS)
            left = len(vectors.missing)
            if left:
                self._reporter.notice(
                    f"Searching {count(left, 'record')} by keywords only, until `orgmem reindex` is run."
                )
        return vectors

    @property
    def loaded_encoder(self) -> Encoder | None:
        return self._encoder

    def load_encoder(self) -> None:
        """Load the model if it needs no download. A fault is left for the search to meet and report."""
        model = self._choose_model()
        if model.enabled and not self._encoder:
            with suppress(ModelUnavailableError):
                self._encoder = model.open(self._cache.root, self._reporter, download=False)
                self._model_name = model.name

    def give_up_model(self, error: ModelUnavailableError) -> None:
        self._encoder = self.loaded_vectors = None
        self._retry_model_at = time.monotonic() + _RETRY_MODEL_SECONDS
        self._model_fault = f"Searching by keywords only. {error}"
        self._reporter.notice(self._model_fault)

    def complete_keywords(self, catalog: Catalog) -> None:
        self.columns(catalog)
        self.keywords()

    def complete(self, catalog: Catalog) -> int:
        """Index and embed everything, however long it takes. Returns how many records have vectors."""
        columns = self.columns(catalog)
        self.keywords()
        self._retry_model_at = 0.0
        try:
            vectors = self._open_vectors() if columns.count else None
            if vectors and len(vectors.missing):
                missing = vectors.missing
                if len(missing) >= _BULK_RECORDS:
                    bulk = self._choose_model().open(self._cache.root, self._reporter, download=False, bulk=True)
                    vectors = VectorIndex(columns, bulk, self._cache.root, self._reporter)
                self.loaded_vectors = None
                vectors.embed(missing.tolist())
        except ModelUnavailableError as error:
            self.give_up_model(error)
            return 0
        return columns.count - len(vectors.missing) if vectors else 0

    def _open_vectors(self) -> VectorIndex | None:
        assert self._columns
        model = self._choose_model()
        if model.name != self._model_name:
            self._model_name, self._retry_model_at = model.name, 0.0
            self._encoder = self.loaded_vectors = None
        if not model.enabled or time.monotonic() < self._retry_model_at:
            return None
        if not self._encoder:
            self._encoder = model.open(self._cache.root, self._reporter, download=self._download)
        self.loaded_vectors = self.loaded_vectors or VectorIndex(
            self._columns, self._encoder, self._cache.root, self._reporter
        )
        return self.loaded_vectors
