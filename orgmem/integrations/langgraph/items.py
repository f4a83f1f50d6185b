"""The table of stored items.

LangGraph's SqliteStore does not serve here: it joins labels with dots, needs a thread to expire items, and has no
search by words.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from langgraph.store.base import PutOp, SearchItem
from pydantic_core import to_jsonable_python

from orgmem.errors import InvalidQueryError
from orgmem.store.state import StateDatabase
from orgmem.text.lines import storable

MAX_VALUE_BYTES = 4_000_000
_MAX_TTL_MINUTES = 100 * 365 * 24 * 60

_ALIVE = "(expires_at IS NULL OR expires_at > ?)"


class Row(NamedTuple):
    """An item as it is stored: the texts are JSON."""

    namespace: str
    key: str
    value: str
    searched: str
    created_at: float
    updated_at: float
    ttl_seconds: float | None

    def item(self, score: float | None = None) -> SearchItem:
        return SearchItem(
            tuple(json.loads(self.namespace)),
            json.loads(self.key),
            json.loads(self.value),
            datetime.fromtimestamp(self.created_at, UTC),
            datetime.fromtimestamp(self.updated_at, UTC),
            score,
        )


class Items:
    """An expired item is never read, and the next write removes it."""

    def __init__(self, state: StateDatabase, clock: Callable[[], datetime]) -> None:
        self._state, self._clock = state, clock

    def get(self, namespace: Sequence[str], key: str) -> Row | None:
        return next(iter(self._rows("namespace = ? AND key = ?", _json(namespace), _json(key))), None)

    def under(self, prefix: Sequence[str], limit: int = -1) -> list[Row]:
        """Return those in the namespace and below it, last written first."""
        start = _json(prefix).removesuffix("]")
        return self._rows("namespace > ? AND namespace < ?", start, start + "~", limit=limit)

    def namespaces(self) -> list[tuple[str, ...]]:
        found = self._select(f"SELECT DISTINCT namespace FROM langgraph_items WHERE {_ALIVE}", self._now())
        return [tuple(json.loads(namespace)) for (namespace,) in found]

    def write(self, puts: Sequence[PutOp]) -> None:
        """Write the changes, all or nothing."""
        now = self._now()
        rows = [_row(put, now) for put in puts]
        with self._state.writing() as db:
            db.execute("DELETE FROM langgraph_items WHERE expires_at <= ?", (now,))
            for put, row in zip(puts, rows, strict=True):
                old = db.execute(
                    "DELETE FROM langgraph_items WHERE namespace = ? AND key = ? RETURNING created_at", row[:2]
                ).fetchall()
                if put.value is not None:
                    kept = row._replace(created_at=old[0][0]) if old else row
                    expiry = now + row.ttl_seconds if row.ttl_seconds else None
                    db.execute("INSERT INTO langgraph_items VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*kept, expiry))

    def refresh(self, rows: Sequence[Row]) -> None:
        """Start their time to live again."""
        mortal = [(self._now(), row.namespace, row.key) for row in rows if row.ttl_seconds]
        if mortal:
            with self._state.writing() as db:
                db.executemany(
                    "UPDATE langgraph_items SET expires_at = ? + ttl_seconds WHERE namespace = ? AND key = ?", mortal
                )

    def _rows(self, condition: str, *values: str, limit: int = -1) -> list[Row]:
        # Each write makes a new row, so row ids give the order of writing even within one tick of the clock.
        query = (
            f"SELECT {', '.join(Row._fields)} FROM langgraph_items WHERE {condition} AND {_ALIVE} ORDER BY rowid DESC"
        )
        return [Row(*row) for row in self._select(f"{query} LIMIT ?", *values, self._now(), limit)]

    def _select(self, query: str, *values: object) -> list[Any]:
        if not self._state.exists:
            return []
        with self._state.reading() as db:
            return db.execute(query, values).fetchall()

    def _now(self) -> float:
        return self._clock().timestamp()


def _row(put: PutOp, now: float) -> Row:
    if put.ttl is not None and not (isinstance(put.ttl, int | float) and 0 < put.ttl <= _MAX_TTL_MINUTES):
        raise InvalidQueryError(f"ttl: must be a positive number of minutes, up to 100 years, not {put.ttl!r}.")
    paths = [] if put.index is False else put.index
    if paths is not None and not (isinstance(paths, list | tuple) and all(isinstance(path, str) for path in paths)):
        raise InvalidQueryError(f"index: must be None, False or a list of fields, not {put.index!r}.")
    value = "" if put.value is None else _value(put.key, put.value)
    return Row(_json(put.namespace), _json(put.key), value, _json(paths), now, now, put.ttl and put.ttl * 60)


def _value(key: str, value: Mapping[str, Any]) -> str:
    if not isinstance(value, Mapping):
        raise InvalidQueryError(f"The value of {key!r} must be a mapping, not {type(value).__name__}.")
    try:
        text = json.dumps(dict(value), ensure_ascii=False, allow_nan=False, default=to_jsonable_python)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidQueryError(f"The value of {key!r} cannot be written as JSON: {error}.") from error
    text = storable(text, escape=True)
    size = len(text.encode())
    if size > MAX_VALUE_BYTES:
        raise InvalidQueryError(f"The value of {key!r} has {size:,} bytes; the limit is {MAX_VALUE_BYTES:,}.")
    return text


def _json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))
