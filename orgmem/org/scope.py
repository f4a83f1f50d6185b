"""The published records that a search's filters let through, as a condition in SQL."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from psycopg import ServerCursor

from orgmem.org.database import Connection, column, label, one
from orgmem.org.postings import Numbers, Postings
from orgmem.records.globs import label_covers_any
from orgmem.search.keywords import Census
from orgmem.search.query import Search
from orgmem.text.terms import query_terms

# Up to this many records are listed and compared exactly. An approximate index would wade through too many others.
MAX_LISTED = 5_000

_LABELLED = "number IN (SELECT number FROM labels WHERE field = '{}' AND {})"
_LIST = """
SELECT coalesce(string_agg(int8send(number), ''), ''), coalesce(sum(length), 0), count(*) FILTER (WHERE chinese)
FROM (SELECT number, length, chinese FROM records WHERE {} LIMIT {}) AS listed
"""
_PUBLISHED = "SELECT id, name, records, length, chinese FROM repositories JOIN publications ON repository = id"


class Scope:
    """`listed` holds every record's number, in order, unless there are too many.

    `census` counts those records, else all that the role may see. It never counts one that is hidden from it.
    """

    def __init__(self, db: Connection, search: Search, *, without: str = "", also: str = "") -> None:
        """Make the conditions of a search.

        `without` names a repository to leave out. `also` is a further condition on the `records` table.
        """
        self.db = db
        published = [row for row in db.execute(_PUBLISHED, binary=True) if row[1] != without]
        self.names: dict[int, str] = {id: name for id, name, *_ in published}
        self.postings = Postings(db, list(self.names))
        self._values: dict[str, Any] = {}
        conditions = [f"repository = ANY({self._value(list(self.names))}::integer[])", *self._conditions(search), also]
        self.where = " AND ".join(f"({condition})" for condition in conditions if condition)
        packed, length, chinese = one(db, _LIST.format(self.where, MAX_LISTED + 1), self._values)
        numbers = np.sort(np.frombuffer(packed, ">i8").astype(np.int64))
        self.listed: Numbers | None = numbers if len(numbers) <= MAX_LISTED else None
        self.census = Census(len(numbers), length, chinese)
        if self.listed is None:
            self.census = Census(*map(sum, zip(*(row[2:] for row in published), strict=True)))

    def select(self, sql: str, **values: Any) -> list[Any]:
        """Return the first column of a statement, in which `{where}` stands for the filters."""
        return column(self.db, sql.replace("{where}", self.where), self._values | values)

    @contextmanager
    def cursor(self, sql: str, **values: Any) -> Iterator[ServerCursor[tuple[Any, ...]]]:
        """Select rows that the server should find only as they are fetched."""
        with self.db.cursor("scope") as cursor:
            cursor.execute(sql.replace("{where}", self.where), self._values | values)
            yield cursor

    def count(self) -> int:
        if self.listed is not None:
            return len(self.listed)
        return int(self.select("SELECT count(*) FROM records WHERE {where}")[0])

    def _conditions(self, search: Search) -> list[str]:
        """Return the same filters as in search/filters.py, which has the last word on each candidate."""
        value, found = self._value, []
        if search.min_confidence:
            found.append(f"confidence >= {value(search.min_confidence)}")
        if search.status != "all":
            found.append(f"status = {value(search.status)}")
        if search.type:
            found.append(f"type = {value(search.type)}")
        subtypes = [subtype for subtype in (search.category, search.episode_type) if subtype]
        if subtypes:
            found.append(f"subtype = ANY({value(subtypes)})")
        if search.since:
            found.append(f"date >= {value(search.since.timestamp())}")
        if search.until:
            found.append(f"date > '-Infinity' AND date <= {value(search.until.timestamp())}")
        if search.tags:
            groups = [[tag] for tag in search.tags] if search.all_tags else [search.tags]
            found += [self._labelled("tags", tags) for tags in groups]
        if search.paths:
            globs = column(self.db, "SELECT DISTINCT value FROM labels WHERE field = 'paths'")
            fitting = [glob for glob in globs if label_covers_any(glob, search.paths)]
            found.append(self._labelled("paths", fitting))
        if search.keywords:
            found.append(self._holding_a_keyword(search.keywords))
        return found

    def _holding_a_keyword(self, keywords: Sequence[str]) -> str:
        holders = np.unique(np.concatenate([self.postings.holding_all(query_terms(word)) for word in keywords]))
        words = self._value([label(word.casefold()) for word in keywords])
        inside_tag = _LABELLED.format(
            "tags", f"EXISTS (SELECT FROM unnest({words}) word WHERE strpos(value, word) > 0)"
        )
        return f"number = ANY({self._value(holders.tolist())}::bigint[]) OR subtype = ANY({words}) OR {inside_tag}"

    def _labelled(self, field: str, values: Sequence[str]) -> str:
        return _LABELLED.format(field, f"value = ANY({self._value(list(map(label, values)))}::text[])")

    def _value(self, value: object) -> str:
        """Return the placeholder for a value. Users' text reaches SQL only as a parameter."""
        name = f"v{len(self._values)}"
        self._values[name] = value
        return f"%({name})b"
