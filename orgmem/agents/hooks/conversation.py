"""What a conversation has been told, and which of its commands are failing.

It is in SQLite because an agent's parallel tool calls run their hooks at the same moment.
"""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.catalog import database

_VERSION = 3
_SCHEMA = """
CREATE TABLE told (session TEXT, agent TEXT, key TEXT, at REAL, PRIMARY KEY (session, agent, key)) WITHOUT ROWID;
CREATE TABLE failing (session TEXT, command TEXT, details TEXT, at REAL, PRIMARY KEY (session, command));
CREATE TABLE held (session TEXT, text TEXT, at REAL);
CREATE TABLE edits (session TEXT, path TEXT, old TEXT, new TEXT, at REAL);
CREATE TABLE mended (session TEXT, fingerprint TEXT, at REAL, PRIMARY KEY (fingerprint, session)) WITHOUT ROWID
"""
_TABLES = ("told", "failing", "held", "edits", "mended")
_KEPT_SECONDS = 30 * 86_400  # as long as Claude Code keeps a session to resume


def digest_of(text: str) -> str:
    """Return a key for text that may hold a secret."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class NotedEdit(NamedTuple):
    """An edit that was made while a command was failing, with a few of the lines that it took out and put in."""

    path: str
    old: str
    new: str
    time: float


class Conversation:
    """A subagent has its own context, so it is told afresh. Failing commands belong to the whole session."""

    def __init__(self, cache: Path, session: str, agent: str) -> None:
        self._file, self._session, self._agent = cache / "hooks.db", session, agent

    @cached_property
    def _db(self) -> sqlite3.Connection:
        if not self._session:  # nothing ties this event to another
            return database.connect(Path(":memory:"), _SCHEMA, _VERSION)
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return database.connect(self._file, _SCHEMA, _VERSION)

    def can_be_kept(self) -> bool:
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._file.parent.is_dir() and os.access(self._file.parent, os.W_OK)

    def close(self) -> None:
        db = self.__dict__.pop("_db", None)
        if db:
            db.close()

    def discard_all(self) -> None:
        self.close()
        database.discard(self._file)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock, so that no other hook comes between asking what was told and adding to it."""
        with database.writing(self._db):
            yield

    def told(self) -> set[str]:
        rows = self._db.execute("SELECT key FROM told WHERE session = ? AND agent = ?", (self._session, self._agent))
        return {key for (key,) in rows}

    def tell(self, keys: Iterable[str]) -> None:
        rows = [(self._session, self._agent, key, time.time()) for key in keys]
        self._db.executemany("INSERT OR REPLACE INTO told VALUES (?, ?, ?, ?)", rows)

    def hold(self, text: str) -> None:
        with self.locked():
            self._db.execute("INSERT INTO held VALUES (?, ?, ?)", (self._session, text, time.time()))

    def take_held(self, room: int) -> list[str]:
        """Return the oldest texts that fit in `room` characters. Only one caller gets each."""
        sql, taken = "SELECT rowid, text FROM held WHERE session = ? ORDER BY rowid", []
        for row, text in self._db.execute(sql, (self._session,)).fetchall():
            if len(text) > room:
                break
            with self.locked():
                if self._db.execute("DELETE FROM held WHERE rowid = ? AND text = ?", (row, text)).rowcount:
                    taken.append(text)
                    room -= len(text) + 1
        return taken

    def forget_told(self) -> None:
        self._db.execute("DELETE FROM told WHERE session = ? AND agent = ?", (self._session, self._agent))

    def forget_session(self) -> None:
        for table in _TABLES:
            self._db.execute(f"DELETE FROM {table} WHERE session = ?", (self._session,))

    def prune(self) -> None:
        """Drop the other sessions that have long been idle."""
        uses = " UNION ALL ".join(f"SELECT session, at FROM {table}" for table in _TABLES)
        sql = f"SELECT session FROM ({uses}) WHERE session != ? GROUP BY session HAVING max(at) < ?"
        idle = self._db.execute(sql, (self._session, time.time() - _KEPT_SECONDS)).fetchall()
        for table in _TABLES:
            self._db.executemany(f"DELETE FROM {table} WHERE session = ?", idle)

    def note_failure(self, command: str, details: dict[str, Any]) -> None:
        """Remember that a command is failing, or that it still fails in the same way on this `state` of the code.

        The first failure is kept: later ones mostly come from attempts to mend it.
        """
        with self.locked():
            key, now = (self._session, command), time.time()
            row = self._db.execute("SELECT details, at FROM failing WHERE session = ? AND command = ?", key).fetchone()
            first, first_time = (json.loads(row[0]), row[1]) if row else (details, now)
            if first["fingerprint"] == details["fingerprint"]:
                first |= {"states": [*first.get("states", ()), details["state"]][-50:], "lastSeen": now}
            self._db.execute("REPLACE INTO failing VALUES (?, ?, ?, ?)", (*key, json.dumps(first), first_time))

    def has_failures(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM failing WHERE session = ?", (self._session,)).fetchall())

    def note_mended(self, fingerprint: str) -> bool:
        """Remember that a failure was mended, and tell whether another session had mended it before."""
        with self.locked():
            self._db.execute("REPLACE INTO mended VALUES (?, ?, ?)", (self._session, fingerprint, time.time()))
            return len(self._db.execute("SELECT 1 FROM mended WHERE fingerprint = ?", (fingerprint,)).fetchall()) > 1

    def note_edit(self, path: str, old: str, new: str) -> None:
        with self.locked():
            self._db.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?)", (self._session, path, old, new, time.time()))

    def take_failure(self, command: str) -> tuple[dict[str, Any], list[NotedEdit]] | None:
        """Return a failing command's details and the edits since. Only one caller gets them."""
        where, key = "FROM failing WHERE session = ? AND command = ?", (self._session, command)
        rows = self._db.execute(f"SELECT details, at {where}", key).fetchall()
        if not rows:
            return None
        with self.locked():
            if not self._db.execute(f"DELETE {where}", key).rowcount:
                return None
        details, first_time = rows[0]
        sql = "SELECT path, old, new, at FROM edits WHERE session = ? AND at >= ? ORDER BY at"
        return json.loads(details), list(map(NotedEdit._make, self._db.execute(sql, (self._session, first_time))))
