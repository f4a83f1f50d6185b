"""Passage vectors, remembered by model and text. Every branch, worktree and project shares them."""

from __future__ import annotations

import sqlite3
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orgmem.catalog import damage, database
from orgmem.embedding.encoder import Encoder

_SCHEMA = "CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB)"


class Embeddings:
    def __init__(self, cache: Path, encoder: Encoder, *, queries: bool = False) -> None:
        """Open a model's kept vectors. With `queries`, the texts are embedded as questions, which some models mark."""
        self._encode = encoder.encode_queries if queries else encoder.encode_passages
        name = f"{encoder.key}.queries.db" if queries else f"{encoder.key}.db"
        self._file = cache / "vectors" / name
        self._connect_or_start_over()

    def of(self, passages: Sequence[str]) -> NDArray[np.float32]:
        """Return a row for each passage, embedding only those never seen."""
        try:
            return self._of(passages)
        except (sqlite3.DatabaseError, database.CacheDamagedError) as error:
            self._db.close()
            self._discard_if_damaged(error)
            self._connect_or_start_over()
            return self._of(passages)

    def count_unknown(self, passages: Sequence[str]) -> int:
        try:
            return sum(self._stored(_digest(passage)) is None for passage in passages)
        except sqlite3.DatabaseError:
            return len(passages)

    def _connect_or_start_over(self) -> None:
        try:
            self._db = database.connect(self._file, _SCHEMA, 1)
        except sqlite3.DatabaseError as error:
            self._discard_if_damaged(error)
            self._db = database.connect(self._file, _SCHEMA, 1)
        weakref.finalize(self, self._db.close)

    def _discard_if_damaged(self, error: Exception) -> None:
        """Delete the database only if it is damaged. A full disk or a bug must not cost every project its vectors."""
        if not damage.is_damage(error, self._file, _SCHEMA):
            raise error
        database.discard(self._file)

    def _of(self, passages: Sequence[str]) -> NDArray[np.float32]:
        stored = {passage: self._stored(_digest(passage)) for passage in passages}
        unknown = [passage for passage, vector in stored.items() if vector is None]
        if unknown:
            # Half precision halves the file, and moves a cosine by less than 0.001.
            stored.update(zip(unknown, map(bytes, self._encode(unknown).astype(np.float16)), strict=True))
            with database.writing(self._db):
                rows = [(_digest(passage), stored[passage]) for passage in unknown]
                self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        try:
            vectors = np.stack([np.frombuffer(stored[passage] or b"", np.float16) for passage in passages])
        except ValueError as error:
            raise database.CacheDamagedError(f"passage vectors: {error}") from error
        return vectors.astype(np.float32)

    def _stored(self, digest: bytes) -> bytes | None:
        row = self._db.execute("SELECT vector FROM vectors WHERE digest = ?", (digest,)).fetchone()
        return row[0] if row else None


def _digest(passage: str) -> bytes:
    return database.digest_of(passage.encode())
