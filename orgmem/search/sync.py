"""Keeps the catalog in step with the files, before every answer.

Every file is stat-ed; those whose stamp moved are hashed; those whose hash moved are parsed. No folder's mtime
is trusted, since editing a file in place leaves it alone. All of it is one transaction, so a crash only repeats
work.
"""

from __future__ import annotations

import hashlib
import json
import marshal
import math
import time
from array import array
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.dates import date_of
from orgmem.records.kinds import Flat, subtype_of
from orgmem.records.text import text_fields
from orgmem.records.view import links_of, read_as
from orgmem.reporting import Reporter
from orgmem.search.catalog import Catalog, encode_path
from orgmem.search.database import CacheDamagedError, writing
from orgmem.store.files import OWN_FOLDERS, Store
from orgmem.store.json_indexes import entry_of
from orgmem.store.layout import is_private
from orgmem.store.scanning import Stamp


def synchronise(catalog: Catalog, store: Store, scan: Callable[[], dict[str, Stamp]], reporter: Reporter) -> None:
    seen = catalog.meta("listing")
    started, stamps = time.time_ns(), scan()
    if catalog.last_scan[0] is not stamps:
        catalog.last_scan = stamps, _digest(marshal.dumps(stamps, 2))
    if seen == catalog.last_scan[1]:
        return
    with writing(catalog.db):
        if catalog.meta("listing") != seen or time.time_ns() - started > 1e9:
            # Another process got in first, perhaps with a newer view than ours.
            started, stamps = time.time_ns(), scan()
        _Update(catalog, store, reporter).apply(stamps, started)


def text_key(record: Flat) -> int:
    """The same for records that say the same, whatever their ids."""
    return _number(json.dumps([record["type"], subtype_of(record), text_fields(record)]))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _number(text: str) -> int:
    return int.from_bytes(_digest(text.encode())[:8], signed=True)


def _settled(stamp: Stamp, scanned_at: int) -> bool:
    """Whether a further edit must move the stamp. Within one tick of the file system's clock it might not."""
    tick = 2_000_000_000 if stamp[1] % 1_000_000_000 == 0 else 25_000_000
    return abs(scanned_at - stamp[1]) > tick and abs(scanned_at - stamp[2]) > 25_000_000


class _Update:
    def __init__(self, catalog: Catalog, store: Store, reporter: Reporter) -> None:
        self._catalog, self._db, self._store, self._reporter = catalog, catalog.db, store, reporter
        self._ids: set[str] = set()  # of the records whose reading may have changed
        self._fingerprints: set[str] = set()
        self._changed = False

    def apply(self, stamps: dict[str, Stamp], scanned_at: int) -> None:
        known = self._known_stamps()
        moved = sorted(path for path, _ in stamps.items() - known.items())
        for path in known.keys() - stamps.keys():
            self._forget(path)
        for done, path in enumerate(moved, 1):
            self._read(path)
            self._reporter.progress("Reading records", done, len(moved))
        if self._changed or self._catalog.meta("columns") is None:
            self._derive()
            self._summarise()
        unsettled = [path for path in moved if not _settled(stamps[path], scanned_at)]
        packed = marshal.dumps(stamps | dict.fromkeys(unsettled, ()), 2)
        self._catalog.set_meta("stamps", packed)
        self._catalog.set_meta("listing", _digest(packed))

    def _known_stamps(self) -> dict[str, Stamp]:
        """One value and not a column, since comparing whole dictionaries is ten times quicker than reading rows."""
        packed = self._catalog.meta("stamps")
        if packed and _digest(packed) != self._catalog.meta("listing"):
            raise CacheDamagedError
        return marshal.loads(packed) if packed else {}

    def _forget(self, path: str) -> None:
        key = (encode_path(path),)
        for id, signal_for, fingerprint in self._catalog.rows(
            "SELECT id, signal_for, fingerprint FROM files WHERE path = ?", *key
        ):
            self._touch(id or signal_for, fingerprint)
        self._db.execute("DELETE FROM files WHERE path = ?", key)
        self._db.execute("DELETE FROM contents WHERE path = ?", key)

    def _touch(self, id: str | None, fingerprint: str | None) -> None:
        self._changed = True
        self._ids.update([id] if id else [])
        self._fingerprints.update([fingerprint] if fingerprint else [])

    def _read(self, path: str) -> None:
        key = encode_path(path)
        try:
            data = self._store.read(path)
        except FileNotFoundError:
            self._forget(path)
            return
        except InvalidRecordError as error:
            ours = path.partition("/")[0] in OWN_FOLDERS
            self._keep(path, b"", None, None, error.problems if ours else ())
            return
        digest = _digest(data)
        if not self._catalog.rows("SELECT 1 FROM files WHERE path = ? AND digest = ?", key, digest):
            from orgmem.store.loading import load  # pydantic and YAML: only when a file really changed

            self._keep(path, digest, *load(path, data))

    def _keep(
        self,
        path: str,
        digest: bytes,
        record: Flat | None,
        signal: Flat | None,
        problems: Sequence[Problem],
    ) -> None:
        self._forget(path)
        id, signal_for = record["id"] if record else None, signal["record"] if signal else None
        fingerprint = record.get("fingerprint") if record and record["type"] == "episode" else None
        if is_private(path):
            fingerprint = None  # or a team episode could read as a private one
        row = (
            encode_path(path),
            digest,
            id,
            signal_for,
            fingerprint,
            json.dumps(problems) if problems else None,
        )
        self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", row)
        self._db.execute(
            "INSERT INTO contents VALUES (?, ?)", (row[0], json.dumps(record or signal, ensure_ascii=False))
        )
        self._touch(id or signal_for, fingerprint)

    def _derive(self) -> None:
        """Read again each touched record, along with every episode that shares a fingerprint with one."""
        column, count = self._catalog.column, -1
        while count != len(self._ids):
            count = len(self._ids)
            for id in self._ids:
                self._fingerprints.update(
                    column("SELECT fingerprint FROM files WHERE id = ? AND fingerprint NOT NULL", id)
                )
            for fingerprint in self._fingerprints:
                self._ids.update(column("SELECT id FROM files WHERE fingerprint = ?", fingerprint))
        self._db.executemany(
            "DELETE FROM openings WHERE rowid = (SELECT key FROM records WHERE id = ?)", zip(self._ids)
        )
        for table in ("names", "records", "views", "labels"):
            self._db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(self._ids))
        groups: dict[tuple[str, str], dict[str, str]] = {}
        for id in sorted(self._ids):
            if path := self._file_of(id):
                fingerprint = column("SELECT fingerprint FROM files WHERE path = ?", encode_path(path))[0]
                groups.setdefault((fingerprint, "" if fingerprint else id), {})[id] = path
        for done, paths in enumerate(groups.values(), 1):
            view = read_as([self._catalog.stored(path) for path in paths.values()], self._catalog.signals(paths))
            self._db.executemany("INSERT INTO names VALUES (?, ?)", [(id, view["id"]) for id in paths])
            self._insert(view, paths[view["id"]])
            self._reporter.progress("Cataloguing", done, len(groups))

    def _file_of(self, id: str) -> str | None:
        """Of several files with one id, the one named after it is read."""
        return min(self._catalog.paths_of(id), key=lambda path: PurePosixPath(path).stem != id, default=None)

    def _insert(self, view: Flat, path: str) -> None:
        from orgmem.search.openings import opening_of

        id, date, text = view["id"], date_of(view), text_key(view)
        key = _number(f"{id} {text}")
        facts = (view["type"], subtype_of(view), view["status"], view["confidence"], date and date.timestamp())
        self._db.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (id, key, text, *facts, entry_of(view))
        )
        content = json.dumps(view, ensure_ascii=False)
        self._db.execute("INSERT INTO views VALUES (?, ?, ?, ?)", (key, id, encode_path(path), content))
        self._db.execute("INSERT INTO openings (rowid, title, rest) VALUES (?, ?, ?)", (key, *opening_of(view)))
        labels = [("tags", tag.casefold()) for tag in view["tags"]] + [("paths", glob) for glob in view["paths"]]
        labels += [("flag", flag) for flag in ("pinned", "guard", "private") if view.get(flag)]
        labels += [("fingerprint", view["fingerprint"])] if view.get("fingerprint") else []
        labels += [(field, target) for target, field in links_of(view)]
        self._db.executemany(
            "INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)", [(*label, id, key) for label in labels]
        )

    def _summarise(self) -> None:
        """What every query needs about every record, packed so that it loads in one read."""
        rows = self._catalog.rows("SELECT key, confidence, date, status = 'active' FROM records ORDER BY id")
        keys, confidences, dates, active = zip(*rows, strict=True) if rows else ((), (), (), ())
        dates = tuple(-math.inf if date is None else date for date in dates)
        packed = b"".join(map(bytes, (array("q", keys), array("d", confidences), array("d", dates), bytes(active))))
        self._catalog.set_meta("columns", packed)
        self._catalog.set_meta("count", len(rows))
        self._catalog.set_meta("generation", time.time_ns())
        problems = [
            Problem(*fields)
            for listed in self._catalog.column("SELECT problems FROM files WHERE problems NOT NULL")
            for fields in json.loads(listed)
        ]
        self._catalog.set_meta("problems", json.dumps(problems + self._duplicate_ids()))

    def _duplicate_ids(self) -> list[Problem]:
        problems = []
        for id in self._catalog.column("SELECT id FROM files WHERE id NOT NULL GROUP BY id HAVING count(*) > 1"):
            from orgmem.store.loading import locate

            first = self._file_of(id)
            message = f"duplicate id: {id} is also in {Store.shown(first or '')}; give one of them a new id"
            problems += [
                locate(self._store, path).problem(message, ("id",))
                for path in self._catalog.paths_of(id)
                if path != first
            ]
        return problems
