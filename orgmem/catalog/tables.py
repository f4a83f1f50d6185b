"""Raw access to the catalog's tables. Only this package may use it; the others ask by name."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from orgmem.records.kinds import Flat
from orgmem.text.secrets.variables import secret_variables

Rows = dict[str, list[tuple[object, ...]]]
"""New rows, by table."""


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.last_scan: tuple[object, bytes] = (None, b"")  # and its digest, which takes milliseconds to make
        self._secret_values: list[str] = []  # as they are spelt in JSON

    def hide_values_of(self, environment: Mapping[str, str]) -> None:
        """Have `fields` redact what holds the value of one of these secret variables."""
        self._secret_values = [json.dumps(value, ensure_ascii=False)[1:-1] for value in secret_variables(environment)]

    def fields(self, stored: str) -> Flat:
        """Return the record or signal in a row's JSON, without the environment's secrets."""
        fields: Flat = json.loads(stored)
        if not any(value in stored for value in self._secret_values):
            return fields
        from orgmem.catalog.redacting import Door

        return Door().fields(fields)

    def rows(self, sql: str, *arguments: object) -> list[Any]:
        return self.db.execute(sql, arguments).fetchall()

    def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, arguments)]

    def insert(self, rows_by_table: Rows) -> None:
        for table, rows in rows_by_table.items():
            if rows:
                self.db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' for _ in rows[0])})", rows)

    def meta(self, name: str) -> Any:
        return next(iter(self.column("SELECT value FROM meta WHERE name = ?", name)), None)

    def set_meta(self, name: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


def encode_path(path: str) -> bytes:
    """Return a path as bytes. A file name may not be valid Unicode, which SQLite's text must be."""
    return path.encode("utf-8", "surrogatepass")


def decode_path(path: bytes) -> str:
    return path.decode("utf-8", "surrogatepass")
