"""`catalog.segments`: the list of the files that make up the keyword and vector indexes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from orgmem.catalog.database import writing
from orgmem.catalog.tables import Tables


class SegmentList:
    """A family is one index: `keywords`, or `vectors/` and a model's key."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def names(self) -> list[str]:
        return self._tables.column("SELECT name FROM segments ORDER BY name")

    def of(self, family: str) -> list[tuple[str, bytes, bytes]]:
        """Return each one's name, keys and sizes, the largest first."""
        sql = "SELECT name, keys, sizes FROM segments WHERE family = ? ORDER BY length(keys) DESC, name"
        return self._tables.rows(sql, family)

    def has_vectors(self) -> bool:
        return bool(self._tables.rows("SELECT 1 FROM segments WHERE family LIKE 'vectors/%' LIMIT 1"))

    @contextmanager
    def adding(self, name: str, family: str, keys: bytes, sizes: bytes, replacing: Iterable[str]) -> Iterator[None]:
        """List a new segment in place of others. Other processes see the change once the block has ended."""
        db = self._tables.db
        with writing(db):
            db.execute("INSERT INTO segments VALUES (?, ?, ?, ?)", (name, family, keys, sizes))
            db.executemany("DELETE FROM segments WHERE name = ?", zip(replacing))
            yield
