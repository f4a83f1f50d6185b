"""SQLite files in the cache. They hold nothing that cannot be made again."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from orgmem.errors import StoreError
from orgmem.store.lock import wait_for

_WAIT_SECONDS = 900


class CacheDamagedError(Exception):
    """Something in the cache cannot be what orgmem wrote. It is rebuilt, and users never see this."""


def connect(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Open the database, emptying it first if another version of orgmem laid it out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    try:
        wait_for(connection, "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL", _WAIT_SECONDS)
        if _version(connection) != version:
            with writing(connection):
                if _version(connection) != version:
                    _lay_out(connection, schema, version)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def writing(connection: sqlite3.Connection) -> Iterator[None]:
    """Hold one transaction, begun once no other process is writing."""
    if not wait_for(connection, "BEGIN IMMEDIATE", _WAIT_SECONDS):
        raise StoreError("Another orgmem process is still updating the cache. Try again later.")
    try:
        yield
    except BaseException:
        connection.rollback()
        raise
    connection.commit()


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def discard(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{path}{suffix}").unlink()


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _lay_out(connection: sqlite3.Connection, schema: str, version: int) -> None:
    # By name, so that a virtual table goes before the tables that it keeps its data in.
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY name"
    for (table,) in connection.execute(tables).fetchall():
        connection.execute(f'DROP TABLE IF EXISTS "{table}"')
    for statement in schema.split(";"):
        connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {version}")
