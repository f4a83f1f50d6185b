"""What the inbox and working memory share: text that waits in a row, under an id, to be promoted."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from orgmem.errors import AmbiguousIdError, NotFoundError, did_you_mean
from orgmem.records.ids import random_suffix
from orgmem.services import Services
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

    def select(self, services: Services, clause: str, *arguments: object) -> list[Any]:
        if not services.state.exists:
            return []
        with services.state.reading() as db:
            return db.execute(f"SELECT {self.columns} FROM {self.name} {clause}", arguments).fetchall()

    def named(self, services: Services, name: str, condition: str = "1", *arguments: object) -> Any:
        """Return the one row whose id starts with `name`. Its first column is the id."""
        start = self.prefix + storable(name[:100], escape=True).removeprefix(self.prefix)
        rows = self.select(services, f"WHERE id >= ? AND id < ? AND {condition}", start, start + "~", *arguments)
        if not rows or start == self.prefix:
            # People type only the start of an id, so starts are compared.
            starts = {
                row[0][: max(len(start), _SHORTEST_HINT)]
                for row in self.select(services, f"WHERE {condition}", *arguments)
            }
            raise NotFoundError(self.missing.format(id=repr(name[:100]), hint=did_you_mean(start, starts)))
        if len(rows) > 1:
            raise AmbiguousIdError(name, [row[0] for row in rows])
        return rows[0]

    def delete(self, services: Services, id: str) -> None:
        with services.state.writing() as db:
            db.execute(f"DELETE FROM {self.name} WHERE id = ?", (id,))


@contextmanager
def redacting(services: Services) -> Iterator[Redactor]:
    """Give a redactor for what is about to be stored, and afterwards say what it took out."""
    redactor = Redactor()
    yield redactor
    if redactor.kinds:
        services.reporter.notice(f"Redacted: {', '.join(redactor.kinds)}.")


@contextmanager
def promoting(services: Services) -> Iterator[None]:
    """Allow one promotion at a time. Worktrees share the database but not the store's lock, hence a second one."""
    file = services.state.path()
    with (
        services.cache.lock,
        services.store.locked(),
        exclusive(file.with_name(f"{file.name}-promoting"), WAIT_SECONDS),
    ):
        yield
