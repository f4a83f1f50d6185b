"""What the inbox and working memory share: text that waits in a row, under an id, to be promoted."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from orgmem.errors import AmbiguousIdError, NotFoundError, did_you_mean
from orgmem.parts import Parts
from orgmem.records.ids import random_suffix
from orgmem.store.lock import exclusive
from orgmem.store.state import WAIT_SECONDS
from orgmem.text.lines import storable
from orgmem.text.secrets.redaction import Redactor

_SHORTEST_HINT = 6


class Table(NamedTuple):
    name: str
    columns: str
    prefix: str
    missing: str  # the message for an unknown {id}, with a {hint}

    def new_id(self, db: sqlite3.Connection) -> str:
        while True:
            id = self.prefix + random_suffix(8)
            if not db.execute(f"SELECT 1 FROM {self.name} WHERE id = ?", (id,)).fetchone():
                return id

    def select(self, parts: Parts, clause: str, *arguments: object) -> list[Any]:
        if not parts.state.exists:
            return []
        with parts.state.reading() as db:
            return db.execute(f"SELECT {self.columns} FROM {self.name} {clause}", arguments).fetchall()

    def named(self, parts: Parts, name: str, condition: str = "1", *arguments: object) -> Any:
        """The one row whose id starts with `name`. Its first column is the id."""
        start = self.prefix + storable(name[:100], escape=True).removeprefix(self.prefix)
        rows = self.select(parts, f"WHERE id >= ? AND id < ? AND {condition}", start, start + "~", *arguments)
        if not rows or start == self.prefix:
            # People type only the start of an id, so starts are compared.
            starts = {
                row[0][: max(len(start), _SHORTEST_HINT)]
                for row in self.select(parts, f"WHERE {condition}", *arguments)
            }
            raise NotFoundError(self.missing.format(id=repr(name[:100]), hint=did_you_mean(start, starts)))
        if len(rows) > 1:
            raise AmbiguousIdError(name, [row[0] for row in rows])
        return rows[0]

    def delete(self, parts: Parts, id: str) -> None:
        with parts.state.writing() as db:
            db.execute(f"DELETE FROM {self.name} WHERE id = ?", (id,))


@contextmanager
def redacting(parts: Parts) -> Iterator[Redactor]:
    """Give a redactor for what is about to be stored, and afterwards say what it took out."""
    redactor = Redactor()
    yield redactor
    if redactor.kinds:
        parts.reporter.notice(f"Redacted: {', '.join(redactor.kinds)}.")


@contextmanager
def promoting(parts: Parts) -> Iterator[None]:
    """One promotion at a time. Worktrees share the database but not the store's lock, hence a second one."""
    file = parts.state.path()
    with parts.cache.turn, parts.store.locked(), exclusive(file.with_name(f"{file.name}-promoting"), WAIT_SECONDS):
        yield
