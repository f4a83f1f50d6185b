"""The vectors of recent questions, so that one can be made before its search locks the catalog."""

from __future__ import annotations

import threading

import numpy as np

from orgmem.embedding.encoder import Encoder
from orgmem.search.vectors import Matrix

_KEPT = 64  # more than a server has threads


class QueryVectors:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[tuple[Encoder, str], Matrix] = {}

    def of(self, encoder: Encoder, text: str) -> Matrix:
        """Return a question's vector, embedding it unless it was asked lately."""
        vector = self._kept.get((encoder, text))
        if vector is None:
            vector = encoder.encode_query(text)
            self.keep(encoder, text, vector.tobytes())
        return vector

    def keep(self, encoder: Encoder, text: str, vector: bytes) -> None:
        """Remember a vector, which another process may have made."""
        with self._lock:
            self._kept[encoder, text] = np.frombuffer(vector, np.float32)
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
