"""JSON values by namespace and key, which every session of this user shares."""

from __future__ import annotations

import builtins
import json
import re
import sqlite3
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from orgmem.errors import InvalidQueryError, NotFoundError, did_you_mean
from orgmem.personal import preferences
from orgmem.personal.arguments import checked_json, name_from, stored_name
from orgmem.records.kinds import MAX_DEPTH
from orgmem.records.plain import plain
from orgmem.services import Services

DEFAULT_NAMESPACE = "default"
MAX_NAME_CHARACTERS = 500
MAX_VALUE_BYTES = 5_000_000

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_LONGEST_TTL = 100 * 365 * _SECONDS["d"]
_COLUMNS = "namespace, key, value, created_at, updated_at, expires_at"
_LIVE = "(expires_at IS NULL OR expires_at > ?)"


class KeyValue(NamedTuple):
    namespace: str
    key: str
    value: Any
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class KeyValues:
    """An entry whose time has run out is gone, for every method."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def set(
        self, key: str, value: Any, *, namespace: str = DEFAULT_NAMESPACE, ttl: float | timedelta | str | None = None
    ) -> KeyValue:
        """Store anything that JSON can hold, replacing the key's value and its expiry.

        `ttl` is seconds, a timedelta, or text such as `30m`, `12h` or `7d`; without one the entry stays. In the
        namespace `preferences`, the keys `limit`, `sort` and `type` are checked, and apply to later queries.
        """
        names, text, now = _names(namespace, key), _as_json(value), self._now()
        if namespace == preferences.NAMESPACE:
            text = _as_json(preferences.checked(key, value))
            if key not in preferences.FIELDS and (hint := did_you_mean(key, preferences.FIELDS)):
                self._services.reporter.notice(f"Queries do not read the preference {key!r}{hint}.")
        expiry = None if ttl is None else now + _seconds(ttl)
        with self._services.state.writing() as db:
            _drop_expired(db, now)
            db.execute(
                f"INSERT INTO key_values ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (namespace, key) DO UPDATE "
                "SET value = excluded.value, updated_at = excluded.updated_at, expires_at = excluded.expires_at",
                (*names, text, now, now, expiry),
            )
            return _select(db, "namespace = ? AND key = ?", *names)[0]

    def get(self, key: str, *, namespace: str = DEFAULT_NAMESPACE) -> KeyValue:
        """Return an entry. Raises NotFoundError."""
        found = self._read("namespace = ? AND key = ?", *_names(namespace, key))
        if found:
            return found[0]
        raise self._missing(namespace, key)

    def list(self, *, namespace: str | None = None, prefix: str = "") -> builtins.list[KeyValue]:
        """Return the entries of one namespace or of all whose keys start with `prefix`, by namespace and key."""
        start = _name("prefix", prefix) if prefix else b""
        bounds = (start, start + b"\xff")  # no UTF-8 holds that byte
        if namespace is None:
            return self._read("key >= ? AND key < ?", *bounds)
        return self._read("namespace = ? AND key >= ? AND key < ?", _name("namespace", namespace), *bounds)

    def delete(self, key: str, *, namespace: str = DEFAULT_NAMESPACE) -> None:
        """Delete an entry. Raises NotFoundError."""
        if not self._remove("namespace = ? AND key = ?", *_names(namespace, key)):
            raise self._missing(namespace, key)

    def clear(self, *, namespace: str = DEFAULT_NAMESPACE) -> int:
        """Empty one namespace. Returns how many entries it had."""
        return self._remove("namespace = ?", _name("namespace", namespace))

    def _missing(self, namespace: str, key: str) -> NotFoundError:
        names = []
        if self._services.state.exists:
            with self._services.state.reading() as db:
                rows = db.execute(f"SELECT namespace, key FROM key_values WHERE {_LIVE}", (self._now(),))
                names = [(name_from(space), name_from(name)) for space, name in rows]
        hint = did_you_mean(key, (name for space, name in names if space == namespace))
        if not hint and (others := [space for space, name in names if name == key]):
            hint = f", but {others[0]!r} has"
        return NotFoundError(f"The namespace {namespace!r} has no key {key!r}{hint}. `orgmem kv list` shows the keys.")

    def _now(self) -> float:
        return self._services.clock().timestamp()

    def _read(self, where: str, *arguments: object) -> builtins.list[KeyValue]:
        if not self._services.state.exists:
            return []
        with self._services.state.reading() as db:
            return _select(db, f"{where} AND {_LIVE}", *arguments, self._now())

    def _remove(self, where: str, *arguments: object) -> int:
        if not self._services.state.exists:
            return 0
        with self._services.state.writing() as db:
            _drop_expired(db, self._now())
            return db.execute(f"DELETE FROM key_values WHERE {where}", arguments).rowcount


def query_preferences(db: sqlite3.Connection, now: datetime) -> dict[str, Any]:
    """Return the values of the preferences that queries read."""
    keys = [key.encode() for key in preferences.FIELDS]
    where = f"namespace = ? AND key IN ({', '.join('?' * len(keys))}) AND {_LIVE}"
    return {item.key: item.value for item in _select(db, where, preferences.NAMESPACE.encode(), *keys, now.timestamp())}


def _select(db: sqlite3.Connection, where: str, *arguments: object) -> list[KeyValue]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM key_values WHERE {where} ORDER BY namespace, key", arguments)
    return [_entry(*row) for row in rows]


def _entry(namespace: bytes, key: bytes, value: str, created: float, updated: float, expiry: float | None) -> KeyValue:
    try:
        parsed = json.loads(value)
    except ValueError as error:
        raise sqlite3.DatabaseError(f"the value of {key!r} is damaged") from error
    return KeyValue(
        name_from(namespace),
        name_from(key),
        parsed,
        datetime.fromtimestamp(created, UTC),
        datetime.fromtimestamp(updated, UTC),
        None if expiry is None else datetime.fromtimestamp(expiry, UTC),
    )


def _drop_expired(db: sqlite3.Connection, now: float) -> None:
    db.execute("DELETE FROM key_values WHERE expires_at <= ?", (now,))


def _names(namespace: str, key: str) -> tuple[bytes, bytes]:
    return _name("namespace", namespace), _name("key", key)


def _name(what: str, name: str) -> bytes:
    return stored_name(what, name, MAX_NAME_CHARACTERS)


def _as_json(value: Any) -> str:
    return checked_json("value", value, MAX_VALUE_BYTES, MAX_DEPTH)


def _seconds(ttl: float | timedelta | str) -> float:
    text = str(ttl.total_seconds() if isinstance(ttl, timedelta) else ttl).strip().lower()
    span = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(min|[smhdw])?", text)
    seconds = float(span[1]) * _SECONDS[span[2] or "s"] if span else 0.0
    if not 1 <= seconds <= _LONGEST_TTL:
        raise InvalidQueryError(
            f"ttl: must be 1 second to 100 years, written like 90s, 30m, 12h, 7d or 2w, not {text[:40]!r}."
        )
    return seconds
