"""What the embedding model adds to consolidation: which records are close, and which words are synonyms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.catalog.catalog import Catalog
from orgmem.errors import ModelUnavailableError

if TYPE_CHECKING:
    from orgmem.search.vectors import Matrix, VectorIndex
    from orgmem.services import Services

_SYNONYMS = 0.65
_NEAREST = 3


class Meaning:
    """Without a model, nothing is close. The model is loaded only once there is a pair to judge."""

    def __init__(self, services: Services, catalog: Catalog) -> None:
        self._services, self._catalog = services, catalog
        self._centres: dict[str, Matrix | None] = {}

    def cosine(self, first: str, second: str) -> float:
        """Return the cosine between two records, by id."""
        one, other = self._centre(first), self._centre(second)
        if one is None or other is None or not self._vectors:
            return 0.0
        return self._vectors.calibration.scaled(float(one @ other))

    def close_pairs(self, ids: Sequence[str], least: float) -> Iterator[tuple[str, str, float]]:
        """Yield the pairs of these records whose cosine is at least this, each with its cosine."""
        centres = {id: centre for id in ids if (centre := self._centre(id)) is not None}
        if len(centres) < 2 or not self._vectors:
            return
        import numpy as np

        embedded, matrix = list(centres), np.stack(list(centres.values()))
        for row, id in enumerate(embedded[:-1]):
            cosines = matrix[row + 1 :] @ matrix[row]
            for offset in np.argsort(-cosines)[:_NEAREST]:
                cosine = self._vectors.calibration.scaled(float(cosines[offset]))
                if cosine >= least:
                    yield id, embedded[row + 1 + offset], cosine

    def synonyms(self, first: str, second: str) -> bool:
        """Tell whether two wordings mean the same.

        Two long texts are close whatever one word says, so the words that differ are compared alone.
        """
        if not self._vectors:
            return False
        encode = self._vectors.encoder.encode_query
        return self._vectors.calibration.scaled(float(encode(first) @ encode(second))) >= _SYNONYMS

    @cached_property
    def _vectors(self) -> VectorIndex | None:
        if not self._services.model().enabled:
            return None
        indexes = self._services.indexes
        try:
            # Every record is embedded first, or the next run would find what this one did not reach.
            return (
                indexes.vectors(indexes.columns(self._catalog).confidence) if indexes.complete(self._catalog) else None
            )
        except ModelUnavailableError as error:
            indexes.give_up_model(error)
            return None

    def _centre(self, id: str) -> Matrix | None:
        if id not in self._centres and self._vectors:
            columns = self._services.indexes.columns(self._catalog)
            position = int(columns.positions([self._catalog.key_of(id) or 0])[0])
            if position >= 0 and (rows := self._vectors.vectors_of(position)) is not None:
                total = rows.sum(axis=0)
                self._centres[id] = total / (total @ total) ** 0.5
        return self._centres.get(id)
