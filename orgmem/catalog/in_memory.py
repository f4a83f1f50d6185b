"""A small catalog of records that come from elsewhere, with just the tables that ranking reads."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from datetime import datetime

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat, subtype_of

_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
CREATE TABLE names (id TEXT, reads_as TEXT);
CREATE TABLE records (id TEXT, key INTEGER PRIMARY KEY, type TEXT, subtype TEXT, status TEXT);
CREATE TABLE labels (field TEXT, value TEXT, key INTEGER);
CREATE TABLE openings (key INTEGER PRIMARY KEY, rest TEXT)
"""


class InMemoryCatalog(Catalog):
    """A subclass keeps the records themselves, and gives them through `entry_by_key`."""

    def __init__(self, packed_columns: bytes) -> None:
        self._attach(sqlite3.connect(":memory:"))
        self._tables.db.executescript(_SCHEMA)
        self._tables.set_meta("columns", packed_columns)

    def seen_again(self, since: datetime | None, until: datetime | None) -> Iterator[str]:
        """Yield nothing, because records from elsewhere come without their signals."""
        return iter(())

    def add(self, key: int, record: Flat, opening: str) -> None:
        db, own = self._tables.db, str(key)  # two repositories may each have a record of one id
        names = [(id, own) for id in (record["id"], *record.get("duplicates", ()))]
        labels = [("tags", tag.casefold(), key) for tag in record["tags"]]
        labels += [("paths", glob, key) for glob in record["paths"]]
        facts = (own, key, record["type"], subtype_of(record), record["status"])
        db.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?)", facts)
        db.execute("INSERT INTO openings VALUES (?, ?)", (key, opening))
        db.executemany("INSERT INTO names VALUES (?, ?)", names)
        db.executemany("INSERT INTO labels VALUES (?, ?, ?)", labels)
