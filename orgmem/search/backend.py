"""What ranking needs from wherever the records are indexed: the user's cache, or PostgreSQL."""

from __future__ import annotations

from typing import Protocol

from orgmem.catalog.catalog import Catalog
from orgmem.embedding.encoder import Encoder
from orgmem.errors import ModelUnavailableError
from orgmem.search.columns import Columns, Scores
from orgmem.search.keywords import KeywordScorer
from orgmem.search.vectors import Closeness, Matrix


class VectorScorer(Protocol):
    encoder: Encoder

    def score(self, query: Matrix) -> Closeness: ...

    def vectors_of(self, position: int) -> Matrix | None:
        """Return a record's passages, in order."""


class Backend(Protocol):
    def columns(self, catalog: Catalog) -> Columns:
        """Start an answer. The other methods then work on these records."""

    def keywords(self) -> KeywordScorer: ...

    def vectors(self, priority: Scores) -> VectorScorer | None:
        """Return the vector index, or none if there is no model.

        Records that lack vectors may get them now, highest priority first.
        """

    @property
    def loaded_vectors(self) -> VectorScorer | None:
        """What `vectors` last gave."""

    def give_up_model(self, error: ModelUnavailableError) -> None: ...
