"""The client's embedding model, and how it is told from the database's."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orgmem.embedding.calibration import calibrate
from orgmem.embedding.encoder import Encoder
from orgmem.embedding.passage_cache import Embeddings
from orgmem.records.kinds import Flat
from orgmem.search.passages import passages_of
from orgmem.search.vectors import Matrix

_PROBE = "The deploy failed because the signing key had expired. 签名密钥过期，部署失败。"
_SAME = 0.998  # half precision and another processor move a cosine by less


class Model(NamedTuple):
    """A model is known by its vector for one sentence, since copies differ in name and revisions share one.

    Both fields are empty for no model.
    """

    name: str = ""
    probe: bytes = b""

    @property
    def width(self) -> int:
        return max(1, len(self.probe) // 4)

    def agrees_with(self, other: Model) -> bool:
        own, theirs = (np.frombuffer(model.probe, "<f4") for model in (self, other))
        return len(own) == len(theirs) and float(own @ theirs) >= _SAME


class Embedder:
    def __init__(self, name: str, encoder: Encoder, cache: Path) -> None:
        self.encoder, self._cache = encoder, cache
        self.model = Model(name, Embeddings(cache, encoder).of([_PROBE])[0].astype("<f4").tobytes())
        self.calibration = calibrate(encoder, cache)

    def passages(self, records: Sequence[Flat]) -> list[Matrix]:
        """Return the vectors of a record's passages, from the same cache as the local index, so nothing is embedded
        twice.
        """
        texts = [passages_of(record, self.encoder.max_tokens) for record in records]
        rows = Embeddings(self._cache, self.encoder).of([text for own in texts for text in own])
        return np.split(rows, np.cumsum([len(own) for own in texts])[:-1])
