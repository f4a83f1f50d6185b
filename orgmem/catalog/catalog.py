"""The catalog: every record as it reads now, in SQLite, so that answering needs no YAML.

What it gives out has passed the door in `redacting.py`, and holds no secret.

`sync.py` keeps it in step with the files. The keyword and vector indexes follow the catalog, by each record's
`key`: a number that changes whenever its id or its text does.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from orgmem.catalog import database
from orgmem.catalog.files import Files
from orgmem.catalog.labels import LINK_FIELDS, Labels
from orgmem.catalog.records import Records
from orgmem.catalog.segments import SegmentList
from orgmem.catalog.tables import Tables, decode_path, encode_path
from orgmem.errors import (
    AmbiguousIdError,
    InvalidRecordError,
    Problem,
    RecordNotFoundError,
    require_text,
)
from orgmem.records.ids import random_part
from orgmem.records.kinds import Flat
from orgmem.records.view import episode_ids, sightings_of
from orgmem.text.lines import storable

# Raise this with any change to the schema, or to how records are read, analysed or cut into passages.
# For the last two, raise the version in org/schema.py as well.
_VERSION = 14
SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
CREATE TABLE files (path BLOB PRIMARY KEY, digest BLOB, id TEXT, signal_for TEXT, fingerprint TEXT, merged_into TEXT, problems TEXT) WITHOUT ROWID;
CREATE INDEX files_by_successor ON files (merged_into) WHERE merged_into NOT NULL;
CREATE INDEX files_by_id ON files (id) WHERE id NOT NULL;
CREATE INDEX files_by_fingerprint ON files (fingerprint) WHERE fingerprint NOT NULL;
CREATE TABLE signals (record TEXT, name BLOB, folded_in BLOB, data TEXT);
CREATE INDEX signals_by_record ON signals (record, name);
CREATE TABLE contents (path BLOB PRIMARY KEY, data TEXT);
CREATE TABLE guards (path BLOB PRIMARY KEY, data TEXT);
CREATE TABLE names (id TEXT PRIMARY KEY, reads_as TEXT) WITHOUT ROWID;
CREATE TABLE records (id TEXT PRIMARY KEY, key INTEGER UNIQUE, text_key INTEGER, type TEXT, subtype TEXT, status TEXT, confidence REAL, date REAL, entry TEXT) WITHOUT ROWID;
CREATE INDEX records_by_text ON records (text_key);
CREATE TABLE views (key INTEGER PRIMARY KEY, id TEXT UNIQUE, path BLOB, view TEXT);
CREATE TABLE labels (field TEXT, value TEXT, id TEXT, key INTEGER, PRIMARY KEY (field, value, id)) WITHOUT ROWID;
CREATE INDEX labels_by_id ON labels (id);
CREATE VIRTUAL TABLE openings USING fts5 (title, rest, detail = column, tokenize = "ascii tokenchars '-./@$:+#_'");
CREATE TABLE open_tests (id TEXT, branch TEXT, job TEXT, command TEXT, test TEXT, PRIMARY KEY (id, branch, job, command, test)) WITHOUT ROWID;
CREATE TABLE segments (name TEXT PRIMARY KEY, family TEXT, keys BLOB, sizes BLOB)
"""  # noqa: E501


class Entry(NamedTuple):
    """A record as it reads, and its file's path inside the store."""

    record: Flat
    path: str


def _similar(name: str, ids: list[str]) -> list[str]:
    """Return the ids that hold `name`, else those that start most like it."""
    from difflib import get_close_matches

    if len(name) > 2 and (holding := [id for id in ids if name.casefold() in id.casefold()]):
        return holding[:2]
    # People type the start of an id, so its random end must not count.
    starts = {id[: len(name) + 1]: id for id in reversed(ids)}
    return [starts[start] for start in get_close_matches(name, starts, n=2, cutoff=0.8)]


class Catalog:
    """Single records are asked for here, and sets of them through `records`, `labels` and `files`.

    `_tables` is for this package alone, so that all SQL on them stays in it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._attach(database.connect(self.file_in(folder), SCHEMA, _VERSION))

    def _attach(self, db: sqlite3.Connection) -> None:
        self._tables = tables = Tables(db)
        self.records, self.labels, self.files = Records(tables), Labels(tables), Files(tables)
        self.segments = SegmentList(tables)

    @staticmethod
    def file_in(folder: Path) -> Path:
        return folder / "catalog.db"

    def close(self) -> None:
        self._tables.db.close()

    def probe(self) -> None:
        """Read from each table that a write uses, so that damage shows before the first file changes."""
        for table in ("files", "names", "views", "labels", "contents", "signals"):
            self._tables.rows(f"SELECT * FROM {table} LIMIT 1")

    @property
    def generation(self) -> object:
        """Changes whenever a record does."""
        return self._tables.meta("generation")

    @property
    def count(self) -> int:
        return int(self._tables.meta("count"))

    def resolve(self, name: str) -> str:
        """Return the full id for an id, or for a unique prefix or random part of one. An exact id wins.

        If only a broken file goes by that name, its problems are raised.
        """
        require_text("id", name)
        name = storable(name.strip())
        if self.has(name):
            return name
        if not name:
            raise RecordNotFoundError(name)
        matches = self.ids_starting(name)
        if not matches:
            broken = [problem for problem in self.problems() if f"/{name}" in problem.path]
            if broken:
                raise InvalidRecordError(broken)
            ids = self._tables.column("SELECT id FROM names")
            same = [id for id in ids if id.casefold() == name.casefold()]
            matches = same or [id for id in ids if id.casefold().startswith(name.casefold())]
            matches = matches or [id for id in ids if random_part(id) == name.casefold()]
            if not matches:
                raise RecordNotFoundError(name, _similar(name[:200], ids[-20_000:]))
        if len(matches) > 1:
            raise AmbiguousIdError(name, matches)
        return matches[0]

    def has(self, id: str) -> bool:
        return bool(self._tables.rows("SELECT 1 FROM names WHERE id = ?", id))

    def ids_starting(self, prefix: str) -> list[str]:
        return self._tables.column(
            "SELECT id FROM names WHERE id >= ? AND id < ? ORDER BY id", prefix, prefix + "\U0010ffff"
        )

    def entry(self, id: str) -> Entry | None:
        """Return the record with this full id; for a repeat of an earlier episode, that episode."""
        sql = "SELECT view, path FROM views JOIN names ON views.id = reads_as WHERE names.id = ?"
        return self._first_entry(sql, id)

    def entry_by_key(self, key: int) -> Entry | None:
        return self._first_entry("SELECT view, path FROM views WHERE key = ?", key)

    def _first_entry(self, sql: str, argument: object) -> Entry | None:
        for view, path in self._tables.rows(sql, argument):
            return Entry(self._tables.fields(view), decode_path(path))
        return None

    def key_of(self, id: str) -> int | None:
        return next(iter(self.keys_of(id)), None)

    def keys_of(self, id: str) -> list[int]:
        """Return one at most, unless the records come from several repositories."""
        return self._tables.column("SELECT key FROM records JOIN names ON records.id = reads_as WHERE names.id = ?", id)

    def repository_of(self, key: int) -> str:
        """Empty for the work tree's own records."""
        return ""

    def entries(self) -> Iterator[Entry]:
        """Yield every record, by id."""
        for key in self._tables.column("SELECT key FROM records ORDER BY id"):
            entry = self.entry_by_key(key)
            if entry:
                yield entry

    def paths_of(self, id: str) -> list[str]:
        """Return the files that claim this id: one, unless it is a duplicate."""
        return [
            decode_path(path) for path in self._tables.column("SELECT path FROM files WHERE id = ? ORDER BY path", id)
        ]

    def stored(self, path: str) -> Flat:
        """Return what a file says, less its secrets, with no signals applied."""
        contents = self._tables.column("SELECT data FROM contents WHERE path = ?", encode_path(path))
        return self._tables.fields(contents[0])

    def signals(self, ids: Iterable[str]) -> list[Flat]:
        return [file.content for id in ids for file in self.files.signals_for(id)]

    def sightings(self, record: Flat) -> list[datetime]:
        """Return the times at which an episode was seen, oldest first. Other records have none."""
        if record["type"] != "episode":
            return []
        ids = episode_ids(record)
        episodes = [episode for id in ids for episode in self.files.with_id(id)[:1]]
        return sorted(filter(None, sightings_of(episodes, self.signals(ids))))

    def seen_again(self, since: datetime | None, until: datetime | None) -> Iterator[str]:
        """Yield the ids of the episodes that returned in this period, both ends included."""
        for record in self.records.repeated_episodes():
            if "lastSeen" not in record:
                continue
            if since and datetime.fromisoformat(record["lastSeen"]) < since:
                continue
            returns = self.sightings(record)[1:]
            if any((since or time) <= time <= (until or time) for time in returns):
                yield record["id"]

    def backlinks(self, ids: Sequence[str]) -> list[tuple[str, str]]:
        """Return the records that name any of these ids, each with the field that does."""
        return [(source, field) for field in LINK_FIELDS for id in ids for source in self.labels.ids_with(field, id)]

    def problems(self) -> list[Problem]:
        """Return what is wrong with single files, and duplicate ids."""
        return [Problem(*fields) for fields in json.loads(self._tables.meta("problems") or "[]")]
