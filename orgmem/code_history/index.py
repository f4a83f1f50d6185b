"""The cache's table of commits. A clone's worktrees share it, and each has its own list of those in its history."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.catalog import database
from orgmem.git.work_tree import clone_of
from orgmem.store.user_folders import path_key
from orgmem.text.lines import storable

_VERSION = 4  # raise it with any change to the schema, or to how commits are read or analysed
SCHEMA = """
CREATE TABLE heads (tree TEXT PRIMARY KEY, head TEXT, stamp TEXT, is_read INTEGER, is_limited INTEGER, columns BLOB);
CREATE TABLE history (tree TEXT, id TEXT, place INTEGER, merged_by TEXT, PRIMARY KEY (tree, id)) WITHOUT ROWID;
CREATE TABLE seen (id TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE INDEX seen_in_part ON seen (state) WHERE state = 'lacking';
CREATE TABLE commits (number INTEGER PRIMARY KEY, id TEXT UNIQUE, time INTEGER, is_merge INTEGER, is_revert INTEGER,
    is_fix INTEGER, message TEXT, paths TEXT, tests TEXT, sizes BLOB);
CREATE TABLE touches (path TEXT, number INTEGER, PRIMARY KEY (path, number)) WITHOUT ROWID;
CREATE TABLE edit_sizes (number INTEGER PRIMARY KEY, size INTEGER);
CREATE TABLE edits (path TEXT, number INTEGER, edits TEXT, PRIMARY KEY (path, number)) WITHOUT ROWID;
CREATE TABLE tests (name TEXT, number INTEGER, path TEXT, PRIMARY KEY (name, number, path)) WITHOUT ROWID;
CREATE TABLE renames (new TEXT, old TEXT, id TEXT, PRIMARY KEY (new, old, id)) WITHOUT ROWID;
CREATE INDEX renames_by_old ON renames (old);
CREATE TABLE moves (new TEXT, old TEXT, id TEXT, names TEXT, PRIMARY KEY (new, old, id)) WITHOUT ROWID;
CREATE TABLE departures (name TEXT, id TEXT, path TEXT, successor TEXT, is_certain INTEGER, PRIMARY KEY (name, id, path)) WITHOUT ROWID;
CREATE TABLE presence (head TEXT, name TEXT, is_present INTEGER, PRIMARY KEY (head, name)) WITHOUT ROWID;
CREATE TABLE reverts (target TEXT, number INTEGER, PRIMARY KEY (target, number)) WITHOUT ROWID;
CREATE TABLE postings (field INTEGER, term TEXT, first INTEGER, data BLOB, PRIMARY KEY (field, term, first)) WITHOUT ROWID;
CREATE TABLE vectors (model TEXT, numbers BLOB, data BLOB)
"""  # noqa: E501

MESSAGE, CODE = range(2)
"""The two fields of a commit that are searched."""

_LATEST = 2**35  # a commit may claim any time
_OURS = "commits CROSS JOIN history ON history.id = commits.id AND tree = :tree"
_FIELDS = "commits.id, time, is_merge, is_revert, is_fix, message, paths, commits.tests, commits.number"


class Commit(NamedTuple):
    """A commit that changes source or tests. Paths are from the top of the work tree."""

    id: str
    time: int
    is_merge: bool
    is_revert: bool
    is_fix: bool
    message: str
    paths: list[str]
    tests: dict[str, list[str]]  # that it adds, by path
    number: int = 0  # in the index

    @property
    def date(self) -> datetime:
        return datetime.fromtimestamp(min(max(0, self.time), _LATEST), UTC)


class Position(NamedTuple):
    """How far a work tree's history is read. `stamp` changes when a fetch deepens or completes the clone."""

    head: str = ""
    stamp: str = ""
    is_read: bool = False
    is_limited: bool = False


class Move(NamedTuple):
    """Code that a commit moved from one file to another, and the `names` that it defines."""

    new: str
    old: str
    commit: str
    names: list[str]


class Departure(NamedTuple):
    """A name that a commit took out of a file, or the path of a file that it took away, and what took its place."""

    name: str
    commit: str
    path: str
    successor: str = ""
    is_certain: bool = False


class HistoryIndex:
    """A commit's `state` is `read`, `lacking` an object, or at the `edge` of a shallow clone."""

    def __init__(self, file: Path, tree: str) -> None:
        self._db = database.connect(file, SCHEMA, _VERSION)
        self._tree = tree

    def close(self) -> None:
        self._db.close()

    def writing(self) -> AbstractContextManager[None]:
        return database.writing(self._db)

    # The work tree's history

    def position(self) -> Position:
        rows = self._rows("SELECT head, stamp, is_read, is_limited FROM heads WHERE tree = :tree")
        return Position(*rows[0]) if rows else Position()

    def set_position(self, position: Position) -> None:
        self._db.execute("REPLACE INTO heads VALUES (?, ?, ?, ?, ?, NULL)", (self._tree, *position))

    def change_history(self, gone: Iterable[str] | None, come: Mapping[str, str | None]) -> None:
        """Change the listed history or, with `gone` None, start it afresh.

        `come` gives the merge that brought each new commit, if one did, newest first.
        """
        if gone is None:
            self._rows("DELETE FROM history WHERE tree = :tree")
        self._db.executemany("DELETE FROM history WHERE tree = ? AND id = ?", ((self._tree, id) for id in gone or ()))
        last = self._value("SELECT ifnull(max(place), 0) FROM history WHERE tree = :tree")
        rows = ((self._tree, id, place, come[id]) for place, id in enumerate(reversed(list(come)), last + 1))
        self._db.executemany("REPLACE INTO history VALUES (?, ?, ?, ?)", rows)

    def unread(self, *, try_again: bool) -> list[str]:
        """Return the commits to read, newest first. With `try_again`, also those that could not be read whole."""
        condition = "ifnull(state, '') != 'read'" if try_again else "state IS NULL"
        sql = f"SELECT id FROM history LEFT JOIN seen USING (id) WHERE tree = :tree AND {condition} ORDER BY place DESC"
        return self._column(sql)

    def is_empty(self) -> bool:
        return not self._rows("SELECT 1 FROM seen LIMIT 1")

    def lacking(self) -> int:
        """Count the commits whose files this clone lacks."""
        sql = "SELECT count(*) FROM seen CROSS JOIN history USING (id) WHERE tree = :tree AND state = 'lacking'"
        return int(self._value(sql))

    def has(self, start: str) -> bool:
        """Tell whether the history has a commit whose id starts so."""
        sql = "SELECT 1 FROM history WHERE tree = :tree AND id >= :start AND id < :start || 'g' LIMIT 1"
        return bool(self._rows(sql, start=start))

    def mark(self, ids: Iterable[str], state: str) -> None:
        self._db.executemany("REPLACE INTO seen VALUES (?, ?)", ((id, state) for id in ids))

    # Commits

    def add(self, commit: Commit, sizes: Sequence[int], sources: Iterable[str], reverted: Iterable[str]) -> int | None:
        """Add a commit, with the source files whose edits may be asked for and the names of what it reverts.

        Return its number, or None if another process has just added it.
        """
        if self._rows("SELECT 1 FROM seen WHERE id = :id AND state = 'read'", id=commit.id):
            return None
        flags = (commit.is_merge, commit.is_revert, commit.is_fix)
        texts = (storable(commit.message), json.dumps(commit.paths), json.dumps(commit.tests))
        row = (commit.id, commit.time, *flags, *texts, array("i", sizes).tobytes())
        # A commit that is read again gets a new number, so that its old postings count no more.
        sql = (
            "REPLACE INTO commits VALUES ((SELECT ifnull(max(number), 0) + 1 FROM commits), ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        )
        number = self._db.execute(sql, row).lastrowid
        tests = [(storable(name), number, storable(path)) for path, names in commit.tests.items() for name in names]
        self._db.executemany("REPLACE INTO tests VALUES (?, ?, ?)", tests)
        self._db.executemany("REPLACE INTO touches VALUES (?, ?)", ((storable(path), number) for path in sources))
        self._db.executemany("REPLACE INTO reverts VALUES (?, ?)", ((storable(name), number) for name in reverted))
        return number

    def counts(self) -> tuple[int, int, int]:
        """Count the commits, the fixes and the reverts, leaving merges out."""
        sql = f"SELECT count(*), total(is_fix AND NOT is_revert), total(is_revert) FROM {_OURS} WHERE NOT is_merge"
        commits, fixes, reverts = self._rows(sql)[0]
        return commits, int(fixes), int(reverts)

    def commit(self, id: str) -> Commit | None:
        return next(self._commits("commits.id = :id", id=id), None)

    def numbered(self, number: int) -> Commit | None:
        return next(self._commits("number = :number", number=number), None)

    def merge_of(self, id: str) -> Commit | None:
        """Return the merge that brought a commit in, if that is of one piece of work."""
        merge = self._column("SELECT merged_by FROM history WHERE tree = :tree AND id = :id", id=id)
        return self.commit(merge[0]) if merge and merge[0] else None

    def newest(self, *, only_fixes: bool = False, since: int = 0) -> Iterator[Commit]:
        condition = "is_fix AND time >= :since" if only_fixes else "time >= :since"
        return self._commits(f"{condition} ORDER BY time DESC, place DESC", since=since)

    def reverts(self) -> Iterator[Commit]:
        return self._commits("number IN (SELECT number FROM reverts) AND is_revert ORDER BY time DESC")

    def mentioning(self, text: str, since: int) -> Iterator[Commit]:
        return self._commits("time >= :since AND instr(message, :text)", text=storable(text), since=since)

    def reverts_of(self, names: Iterable[str]) -> list[Commit]:
        """Return the commits that say they revert any of these, newest first."""
        named = "SELECT number FROM reverts WHERE target IN (SELECT value FROM json_each(:names))"
        listed = json.dumps([storable(name) for name in names])
        return list(self._commits(f"number IN ({named}) ORDER BY time DESC, place DESC", names=listed))

    def adding_tests(self, names: Iterable[str]) -> list[tuple[str, str, str]]:
        """Return the name, path and commit of each test that was added under one of these names, newest first."""
        found = f"SELECT name, path, commits.id FROM tests CROSS JOIN {_OURS} WHERE commits.number = tests.number"
        sql = f"{found} AND name IN (SELECT value FROM json_each(:names)) ORDER BY length(name) DESC, time DESC"
        return self._rows(sql, names=json.dumps([storable(name) for name in names]))

    # Files

    def add_renames(self, renames: Iterable[tuple[str, str, str]]) -> None:
        """Add renames, each a new path, an old path and a commit."""
        self._db.executemany("REPLACE INTO renames VALUES (?, ?, ?)", (tuple(map(storable, row)) for row in renames))

    def add_moves(self, moves: Iterable[Move]) -> None:
        rows = ((storable(move.new), storable(move.old), move.commit, " ".join(move.names)) for move in moves)
        self._db.executemany("REPLACE INTO moves VALUES (?, ?, ?, ?)", rows)

    def add_departures(self, departures: Iterable[Departure]) -> None:
        """Add departures. That of a file goes by the last part of its path."""
        rows = (
            (storable(name.rpartition("/")[2]), commit, storable(path), storable(successor), is_certain)
            for name, commit, path, successor, is_certain in departures
        )
        self._db.executemany("REPLACE INTO departures VALUES (?, ?, ?, ?, ?)", rows)

    def departures_of(self, names: Iterable[str]) -> list[Departure]:
        """Return the departures of these names, newest first."""
        sql = "SELECT name, id, path, successor, is_certain FROM departures CROSS JOIN history USING (id)"
        sql += " WHERE tree = :tree AND name IN (SELECT value FROM json_each(:names)) ORDER BY place DESC"
        return [Departure(*row) for row in self._rows(sql, names=json.dumps([storable(name) for name in names]))]

    def presence(self, head: str) -> dict[str, bool]:
        """Return the names that were looked for in a commit, and whether its code has them."""
        return dict(self._rows("SELECT name, is_present FROM presence WHERE head = :head", head=head))

    def add_presence(self, head: str, found: Mapping[str, bool]) -> None:
        with self.writing():
            self._rows("DELETE FROM presence WHERE head NOT IN (SELECT head FROM heads)")
            self._db.executemany("REPLACE INTO presence VALUES (?, ?, ?)", ((head, *pair) for pair in found.items()))

    def names_of(self, path: str, *, later: bool = False) -> list[str]:
        """Return the path and what the file was called before, or with `later` afterwards, the nearest first."""
        here, there = ("old", "new") if later else ("new", "old")
        step = f"SELECT {there} FROM names JOIN renames ON {here} = name JOIN history USING (id) WHERE tree = :tree"
        sql = f"WITH RECURSIVE names (name) AS (VALUES (:path) UNION {step}) SELECT name FROM names"
        return self._column(sql, path=storable(path))

    def moves_into(self, paths: Iterable[str]) -> list[Move]:
        """Return the moves of code into these files, newest first."""
        sql = "SELECT new, old, id, names FROM moves CROSS JOIN history USING (id) WHERE tree = :tree"
        sql += " AND new IN (SELECT value FROM json_each(:paths)) ORDER BY place DESC"
        rows = self._rows(sql, paths=json.dumps(list(paths)))
        return [Move(new, old, id, names.split()) for new, old, id, names in rows]

    def touching(self, paths: Iterable[str]) -> list[Commit]:
        """Return the commits that changed any of these source files, newest first."""
        numbers = "SELECT number FROM touches WHERE path IN (SELECT value FROM json_each(:paths))"
        return list(
            self._commits(f"number IN ({numbers}) ORDER BY time DESC, place DESC", paths=json.dumps(list(paths)))
        )

    # What commits did to the lines of source files. It is worked out when it is first asked for.

    def edit_sizes(self, numbers: Iterable[int]) -> dict[int, int]:
        """Return how many characters of source each of these commits changed, where that is known."""
        sql = "SELECT number, size FROM edit_sizes WHERE number IN (SELECT value FROM json_each(:numbers))"
        return dict(self._rows(sql, numbers=json.dumps(list(numbers))))

    def add_edits(self, number: int, size: int, by_path: Mapping[str, object]) -> None:
        rows = [(storable(path), number, json.dumps(edits)) for path, edits in by_path.items() if edits]
        self._db.executemany("REPLACE INTO edits VALUES (?, ?, ?)", rows)
        self._db.execute("REPLACE INTO edit_sizes VALUES (?, ?)", (number, size))

    def edits_in(self, path: str) -> dict[int, str]:
        """Return the edits of a file as JSON, by commit number."""
        return dict(self._rows("SELECT number, edits FROM edits WHERE path = :path", path=path))

    def edits_of(self, commit: Commit) -> dict[str, str]:
        """Return a commit's edits as JSON, by path."""
        sql = "SELECT path, edits FROM edits WHERE path IN (SELECT value FROM json_each(:paths)) AND number = :number"
        return dict(self._rows(sql, paths=json.dumps(commit.paths), number=commit.number))

    # Searching

    def add_postings(self, field: int, first: int, postings: Mapping[str, list[int]]) -> None:
        """Add, for each term, the blocks that hold it and how often, in turn. `first` is the lowest commit number."""
        rows = ((field, term, first, array("i", postings[term]).tobytes()) for term in sorted(postings))
        self._db.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", rows)

    def postings(self, field: int, term: str) -> bytes:
        sql = "SELECT data FROM postings WHERE field = :field AND term = :term ORDER BY first"
        return b"".join(self._column(sql, field=field, term=term))

    def known(self, field: int, terms: Sequence[str]) -> list[str]:
        sql = (
            "SELECT DISTINCT term FROM postings WHERE field = :field AND term IN (SELECT value FROM json_each(:terms))"
        )
        return self._column(sql, field=field, terms=json.dumps(terms))

    def last_number(self) -> int:
        return int(self._value("SELECT ifnull(max(number), 0) FROM commits"))

    def columns(self) -> bytes:
        """Return a row of 32-bit numbers for each commit in the history, packed so that a search loads them at once.

        A row has the commit's number, that of the merge which brought it or else its own, 1 for a fix and 2 for a
        revert, and its sizes.
        """
        kept = self._column("SELECT columns FROM heads WHERE tree = :tree")
        if kept and kept[0] is not None:
            return bytes(kept[0])
        merge = "SELECT merges.number FROM commits AS merges WHERE merges.id = merged_by"
        with self.writing():
            rows = self._rows(f"SELECT number, ifnull(({merge}), number), is_fix + is_revert, sizes FROM {_OURS}")
            packed = b"".join(array("i", facts).tobytes() + sizes for *facts, sizes in rows)
            self._rows("UPDATE heads SET columns = :packed WHERE tree = :tree AND is_read", packed=packed)
        return packed

    def add_vectors(self, model: str, numbers: Sequence[int], data: bytes) -> None:
        self._db.execute("INSERT INTO vectors VALUES (?, ?, ?)", (model, array("i", numbers).tobytes(), data))

    def vectors(self, model: str) -> Iterator[tuple[bytes, bytes]]:
        """Yield the vectors of messages in batches, each with its commits' numbers."""
        return self._db.execute("SELECT numbers, data FROM vectors WHERE model = ?", (model,))

    def has_vectors(self) -> bool:
        return bool(self._rows("SELECT 1 FROM vectors LIMIT 1"))

    def embedded(self, model: str) -> set[int]:
        batches = self._column("SELECT numbers FROM vectors WHERE model = :model", model=model)
        return set(array("i", b"".join(batches)))

    def _commits(self, condition: str, **values: object) -> Iterator[Commit]:
        rows = self._db.execute(f"SELECT {_FIELDS} FROM {_OURS} WHERE {condition}", {"tree": self._tree, **values})
        for id, time, is_merge, is_revert, is_fix, message, paths, tests, number in rows:
            flags = bool(is_merge), bool(is_revert), bool(is_fix)
            yield Commit(id, time, *flags, message, json.loads(paths), json.loads(tests), number)

    def _rows(self, sql: str, **values: object) -> list[Any]:
        return self._db.execute(sql, {"tree": self._tree, **values}).fetchall()

    def _column(self, sql: str, **values: object) -> list[Any]:
        return [value for (value,) in self._rows(sql, **values)]

    def _value(self, sql: str) -> Any:
        return self._column(sql)[0]


def index_file(cache: Path, top: Path) -> Path:
    return cache / "fixes" / f"{path_key(clone_of(top))}.db"
