"""The cache's table of fixes. A clone's worktrees share it, and each has its own list of those in its history."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.catalog import database
from orgmem.code_history.lines import Edit
from orgmem.text.lines import storable

_VERSION = 2  # raise it with any change to the schema, or to what counts as a fix or a line
SCHEMA = """
CREATE TABLE heads (tree TEXT PRIMARY KEY, head TEXT, stamp TEXT, limited INTEGER);
CREATE TABLE history (tree TEXT, id TEXT, place INTEGER, PRIMARY KEY (tree, id)) WITHOUT ROWID;
CREATE TABLE seen (id TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE TABLE fixes (number INTEGER PRIMARY KEY, id TEXT UNIQUE, time INTEGER, kind TEXT, message TEXT, paths TEXT, tests TEXT, size INTEGER);
CREATE TABLE edits (path TEXT, fix INTEGER, edits TEXT, PRIMARY KEY (path, fix)) WITHOUT ROWID;
CREATE TABLE tests (name TEXT, fix INTEGER, path TEXT, PRIMARY KEY (name, fix, path)) WITHOUT ROWID;
CREATE TABLE renames (new TEXT, old TEXT, id TEXT, PRIMARY KEY (new, old, id)) WITHOUT ROWID;
CREATE INDEX renames_by_old ON renames (old);
CREATE VIRTUAL TABLE words USING fts5 (subject, rest, tokenize = "ascii tokenchars '-./@$:+#_'")
"""  # noqa: E501
_LATEST = 2**35  # a commit may claim any time
_OURS = "fixes JOIN history ON history.id = fixes.id AND tree = :tree"
_FIELDS = "fixes.id, time, kind, message, paths, fixes.tests, size"


class Stored(NamedTuple):
    """`kind` is `fix`, `revert` or `merge`. Paths are from the top of the work tree."""

    id: str
    time: int
    kind: str
    message: str
    paths: list[str]
    tests: dict[str, list[str]]  # that it adds, by path
    size: int = 0  # of the lines of source that it changes, in characters

    @property
    def date(self) -> datetime:
        return datetime.fromtimestamp(min(max(0, self.time), _LATEST), UTC)

    @classmethod
    def of(cls, row: Sequence[Any]) -> Stored:
        return cls(row[0], row[1], row[2], row[3], json.loads(row[4]), json.loads(row[5]), row[6])


class FixIndex:
    """A commit's `state` is `read`, `named` once it was read as a failure's fix, `root`, or `lacking` an object."""

    def __init__(self, file: Path, tree: str) -> None:
        self._db, self._tree = database.connect(file, SCHEMA, _VERSION), tree

    def close(self) -> None:
        self._db.close()

    def writing(self) -> AbstractContextManager[None]:
        return database.writing(self._db)

    def position(self) -> tuple[str, str, bool]:
        """Return the HEAD whose history is listed, the stamp of its last complete reading, and whether it hit the
        limit.
        """
        rows = self._rows("SELECT head, stamp, limited FROM heads WHERE tree = :tree")
        return (rows[0][0], rows[0][1], bool(rows[0][2])) if rows else ("", "", False)

    def set_position(self, head: str, stamp: str, limited: bool) -> None:
        self._db.execute("REPLACE INTO heads VALUES (?, ?, ?, ?)", (self._tree, head, stamp, limited))

    def move(self, gone: Iterable[str] | None, come: Sequence[str]) -> None:
        """Change the listed history; with `gone` None, start it afresh. `come` is newest first."""
        if gone is None:
            self._rows("DELETE FROM history WHERE tree = :tree")
        self._db.executemany("DELETE FROM history WHERE tree = ? AND id = ?", ((self._tree, id) for id in gone or ()))
        last = self._rows("SELECT ifnull(max(place), 0) FROM history WHERE tree = :tree")[0][0]
        rows = ((self._tree, id, place) for place, id in enumerate(reversed(come), last + 1))
        self._db.executemany("REPLACE INTO history VALUES (?, ?, ?)", rows)

    def unread(self, *, lacking: bool) -> list[str]:
        """Newest first."""
        sql = "SELECT id FROM history LEFT JOIN seen USING (id) WHERE tree = :tree AND "
        sql += "ifnull(state, '') NOT IN ('read', 'named')" if lacking else "state IS NULL"
        return [id for (id,) in self._rows(f"{sql} ORDER BY place DESC")]

    def is_empty(self) -> bool:
        return not self._rows("SELECT 1 FROM seen LIMIT 1")

    def lacking(self) -> int:
        return int(
            self._rows("SELECT count(*) FROM seen JOIN history USING (id) WHERE tree = :tree AND state = 'lacking'")[0][
                0
            ]
        )

    def passed_over(self, prefixes: Iterable[str]) -> list[str]:
        """Return the commits with these starts that were read, and not taken for fixes."""
        sql = (
            "SELECT seen.id FROM json_each(:prefixes) JOIN seen ON seen.id >= value AND seen.id < value || 'g' "
            "WHERE state = 'read' AND seen.id NOT IN (SELECT id FROM fixes)"
        )
        return [id for (id,) in self._rows(sql, prefixes=json.dumps(list(prefixes)))]

    def mark(self, ids: Iterable[str], state: str) -> None:
        self._db.executemany("REPLACE INTO seen VALUES (?, ?)", ((id, state) for id in ids))

    def add_renames(self, renames: Iterable[tuple[str, str, str]]) -> None:
        """Each is a new path, an old path and a commit."""
        self._db.executemany("REPLACE INTO renames VALUES (?, ?, ?)", (tuple(map(storable, row)) for row in renames))

    def add(self, fix: Stored, edits: dict[str, list[Edit]]) -> None:
        row = (*fix[:3], storable(fix.message), json.dumps(fix.paths), json.dumps(fix.tests), fix.size)
        cursor = self._db.execute("INSERT OR IGNORE INTO fixes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
        if cursor.rowcount:
            number = cursor.lastrowid
            changes = [(storable(path), number, json.dumps(own)) for path, own in edits.items() if own]
            tests = [(name, number, storable(path)) for path, names in fix.tests.items() for name in names]
            self._db.executemany("REPLACE INTO edits VALUES (?, ?, ?)", changes)
            self._db.executemany("REPLACE INTO tests VALUES (?, ?, ?)", tests)

    def counts(self) -> dict[str, int]:
        return dict(self._rows(f"SELECT kind, count(*) FROM {_OURS} GROUP BY kind"))

    def fix(self, id: str) -> Stored:
        return Stored.of(self._rows(f"SELECT {_FIELDS} FROM fixes WHERE id = :id", id=id)[0])

    def names_of(self, path: str, *, later: bool = False) -> list[str]:
        """Return the path and what the file was called before, or with `later` afterwards, the nearest first."""
        here, there = ("old", "new") if later else ("new", "old")
        step = f"SELECT {there} FROM names JOIN renames ON {here} = name JOIN history USING (id) WHERE tree = :tree"
        sql = f"WITH RECURSIVE names (name) AS (VALUES (:path) UNION {step}) SELECT name FROM names"
        return [name for (name,) in self._rows(sql, path=storable(path))]

    def edits_of(self, paths: Iterable[str]) -> Iterator[tuple[str, list[Edit]]]:
        """Yield what each fix did to the files of these names, by commit."""
        sql = "SELECT fixes.id, edits FROM edits CROSS JOIN fixes ON number = fix CROSS JOIN history ON history.id = fixes.id AND tree = :tree WHERE path = :path"  # noqa: E501
        for path in paths:
            for id, edits in self._rows(sql, path=path):
                yield id, [Edit(*edit) for edit in json.loads(edits)]

    def adding_tests(self, names: Iterable[str]) -> list[tuple[str, str, str]]:
        """Name, path and commit; a branch's own commit before the merge that brought it in, then the newest."""
        found = f"SELECT name, path, fixes.id FROM tests CROSS JOIN {_OURS} WHERE number = fix AND name IN (SELECT value FROM json_each(:names))"  # noqa: E501
        return self._rows(
            f"{found} ORDER BY length(name) DESC, kind = 'merge', time DESC", names=json.dumps(list(names))
        )

    def newest(self) -> Iterator[Stored]:
        return map(
            Stored.of, self._db.execute(f"SELECT {_FIELDS} FROM {_OURS} ORDER BY time DESC", {"tree": self._tree})
        )

    def without_words(self) -> list[tuple[int, Stored]]:
        """Words are indexed at the first search, which many never make."""
        sql = f"SELECT number, {_FIELDS} FROM fixes WHERE number > (SELECT ifnull(max(rowid), 0) FROM words)"
        return [(row[0], Stored.of(row[1:])) for row in self._rows(sql)]

    def add_words(self, rows: Iterable[tuple[int, str, str]]) -> None:
        self._db.executemany("REPLACE INTO words (rowid, subject, rest) VALUES (?, ?, ?)", rows)

    def holders(self, term: str) -> int:
        return int(self._rows("SELECT count(*) FROM words(:term)", term=f'"{term}"')[0][0])

    def matching(self, terms: Iterable[str]) -> Iterator[tuple[Stored, set[str]]]:
        """Yield the best first, each with its words."""
        sql = (
            f"SELECT {_FIELDS}, subject || ' ' || rest FROM words(:terms) CROSS JOIN {_OURS} WHERE number = words.rowid"
        )
        values = {"tree": self._tree, "terms": " OR ".join(f'"{term}"' for term in terms)}
        for row in self._db.execute(f"{sql} ORDER BY bm25(words, 3.0), time DESC", values):
            yield Stored.of(row), set(row[-1].split())

    def _rows(self, sql: str, **values: object) -> list[Any]:
        return self._db.execute(sql, {"tree": self._tree, **values}).fetchall()
