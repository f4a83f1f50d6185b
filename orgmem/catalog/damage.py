"""Telling why a database in the cache failed: damage, its folder or disk, or else a bug of ours."""

from __future__ import annotations

import errno
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from orgmem.catalog.database import CacheDamagedError

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_OUT_OF_REACH = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_PROTOCOL,
)
# SQLite reports a quota or a limit on file size, and any failure to grow its shared memory, as an I/O error.
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_SHMOPEN)
_NO_ROOM_ERRNO = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LAYOUT = "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'"


def is_out_of_reach(error: Exception) -> bool:
    """Tell whether an error is a full, read-only or busy disk, and no damage: discarding the file would not help."""
    return isinstance(error, OSError) or _code(error) & 0xFF in _OUT_OF_REACH


def lacks_room(error: Exception) -> bool:
    return error.errno in _NO_ROOM_ERRNO if isinstance(error, OSError) else _code(error) in _NO_ROOM


def is_damage(error: Exception, file: Path, schema: str) -> bool:
    """Tell whether the error came from a database that is no longer what orgmem wrote."""
    if isinstance(error, CacheDamagedError | json.JSONDecodeError) or _code(error) & 0xFF in _DAMAGED:
        return True
    if not isinstance(error, sqlite3.DatabaseError) or is_out_of_reach(error):
        return False
    # Garbled text is noticed by Python and not by SQLite, so that error has no code.
    return str(error).startswith("Could not decode to UTF-8") or not _is_sound(file, schema)


def _is_sound(file: Path, schema: str) -> bool:
    """Tell whether a database is intact and has its tables.

    A dropped table gives the same code as a mistake in a statement. Only the file can tell which it was.
    """
    with closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(schema)
        expected = set(fresh.execute(_LAYOUT))
    try:
        with closing(sqlite3.connect(file)) as db:
            return expected <= set(db.execute(_LAYOUT)) and db.execute("PRAGMA integrity_check(1)").fetchone() == (
                "ok",
            )
    except sqlite3.DatabaseError as error:
        return is_out_of_reach(error)


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0))
