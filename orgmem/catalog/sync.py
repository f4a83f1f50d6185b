"""Keeps the catalog in step with the files, before every answer.

Every file is stat-ed; those whose stamp moved are hashed; those whose hash moved are parsed. No folder's mtime
is trusted, since editing a file in place leaves it alone. All of it is one transaction, so a crash only repeats
work.
"""

from __future__ import annotations

import json
import marshal
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.database import CacheDamagedError, digest_of, writing
from orgmem.catalog.tables import Rows, encode_path
from orgmem.errors import InvalidRecordError
from orgmem.reporting import Reporter
from orgmem.store.files import OWN_FOLDERS, Store
from orgmem.store.forking import mapped_in_batches
from orgmem.store.layout import is_private
from orgmem.store.scanning import Stamp

if TYPE_CHECKING:
    from orgmem.store.loading import Loaded

_AT_ONCE = 200
_SEVERAL = "*"  # what a folded file is a signal for; no id is spelt so
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Listing(NamedTuple):
    """A scan made ahead of time. It is unpacked only if something has moved."""

    started: int
    packed: bytes


class _Reading(NamedTuple):
    """A file's rows, and the records whose reading it affects."""

    rows: Rows
    ids: list[str | None]
    fingerprint: str | None


def pack(stamps: dict[str, Stamp]) -> bytes:
    return marshal.dumps(stamps, 2)  # later versions give other bytes for equal values


def synchronise(
    catalog: Catalog, store: Store, scan: Callable[[], dict[str, Stamp]], reporter: Reporter, ahead: Listing | None
) -> None:
    tables = catalog._tables
    seen = tables.meta("listing")
    if ahead:
        if seen == digest_of(ahead.packed):
            return
        started, stamps = ahead.started, marshal.loads(ahead.packed)
    else:
        started, stamps = time.time_ns(), scan()
        if tables.last_scan[0] is not stamps:
            tables.last_scan = stamps, digest_of(pack(stamps))
        if seen == tables.last_scan[1]:
            return
    with writing(tables.db):
        if tables.meta("listing") != seen or time.time_ns() - started > 1e9:
            # Another process got in first, perhaps with a newer view than ours.
            started, stamps = time.time_ns(), scan()
        _Update(catalog, store, reporter).apply(stamps, started)


def _settled(stamp: Stamp, scanned_at: int) -> bool:
    """Tell whether a further edit must move the stamp. Within one tick of the file system's clock it might not."""
    tick = 2_000_000_000 if stamp[1] % 1_000_000_000 == 0 else 25_000_000
    return abs(scanned_at - stamp[1]) > tick and abs(scanned_at - stamp[2]) > 25_000_000


class _Update:
    def __init__(self, catalog: Catalog, store: Store, reporter: Reporter) -> None:
        from orgmem.catalog.redacting import Door

        self._redactor = Door(environment={})
        self._catalog, self._db, self._store, self._reporter = catalog, catalog._tables.db, store, reporter
        self._tables = catalog._tables
        self._ids: set[str] = set()  # of the records whose reading may have changed
        self._fingerprints: set[str] = set()
        self._changed = False
        self._rows: Rows = {}

    def apply(self, stamps: dict[str, Stamp], scanned_at: int) -> None:
        known = self._known_stamps()
        moved = sorted(path for path, _ in stamps.items() - known.items())
        for path in known.keys() - stamps.keys():
            self._forget(path)
        digests = {path: self._known_digest(path) for path in moved if path in known}
        readings = mapped_in_batches(lambda path: self._read(path, digests.get(path)), moved)
        for done, (path, reading) in enumerate(zip(moved, readings, strict=True), 1):
            if reading and path in known:
                self._forget(path)
            if reading:
                self._keep(reading)
            if done % _AT_ONCE == 0 or done == len(moved):
                self._insert_rows()
                self._reporter.progress("Reading records", done, len(moved))
        if self._changed or self._tables.meta("columns") is None:
            from orgmem.catalog.derivation import derive_records, summarise

            derive_records(self._catalog, self._ids, self._fingerprints, self._reporter)
            summarise(self._catalog, self._store)
        unsettled = [path for path in moved if not _settled(stamps[path], scanned_at)]
        packed = marshal.dumps(stamps | dict.fromkeys(unsettled, ()), 2)
        self._tables.set_meta("stamps", packed)
        self._tables.set_meta("listing", digest_of(packed))

    def _known_stamps(self) -> dict[str, Stamp]:
        """Return the stamps of the last scan.

        They are one value and not a column, since comparing whole dictionaries is ten times quicker than reading rows.
        """
        packed = self._tables.meta("stamps")
        if packed and digest_of(packed) != self._tables.meta("listing"):
            raise CacheDamagedError
        return marshal.loads(packed) if packed else {}

    def _forget(self, path: str) -> None:
        key = encode_path(path)
        sql = "SELECT id, signal_for, fingerprint, merged_into FROM files WHERE path = ?"
        for id, signal_for, fingerprint, successor in self._tables.rows(sql, key):
            self._touch(id or signal_for, fingerprint)
            self._touch(successor, None)
            if signal_for == _SEVERAL:
                self._ids.update(self._tables.column("SELECT record FROM signals WHERE folded_in = ?", key))
                self._db.execute("DELETE FROM signals WHERE folded_in = ?", (key,))
            elif signal_for is not None:
                own = "record = ? AND name = ? AND folded_in = x''"
                self._db.execute(f"DELETE FROM signals WHERE {own}", (signal_for, key))
        self._db.execute("DELETE FROM files WHERE path = ?", (key,))
        self._db.execute("DELETE FROM contents WHERE path = ?", (key,))
        self._db.execute("DELETE FROM guards WHERE path = ?", (key,))

    def _touch(self, id: str | None, fingerprint: str | None) -> None:
        self._changed = True
        if id:
            self._ids.add(id)
        if fingerprint:
            self._fingerprints.add(fingerprint)

    def _known_digest(self, path: str) -> bytes | None:
        return next(iter(self._tables.column("SELECT digest FROM files WHERE path = ?", encode_path(path))), None)

    def _read(self, path: str, known_digest: bytes | None) -> _Reading | None:
        """Return what a file holds, or None if it is as it was. It does not use the database."""
        from orgmem.store.loading import Loaded, load

        try:
            data = self._store.read(path)
        except FileNotFoundError:
            return _Reading({}, [], None)
        except InvalidRecordError as error:
            is_ours = path.partition("/")[0] in OWN_FOLDERS
            return self._reading(path, b"", Loaded(problems=tuple(error.problems) if is_ours else ()))
        digest = digest_of(data)
        return None if digest == known_digest else self._reading(path, digest, load(path, data))

    def _reading(self, path: str, digest: bytes, loaded: Loaded) -> _Reading:
        """Return the rows for one file, which holds a record, a signal, several folded signals or only problems."""
        encoded_path = encode_path(path)
        rows: Rows = {"signals": []}
        if loaded.record and loaded.record.get("guard"):
            # Not redacted, since a guard's pattern must match as it was written.
            as_written = {"guard": loaded.record["guard"], "paths": loaded.record["paths"]}
            rows["guards"] = [(encoded_path, _as_json(as_written))]

        redacted = self._redactor.file(loaded)
        record, signal = redacted.record, redacted.signal
        id = fingerprint = successor = None
        signal_for = _SEVERAL if redacted.folded else None
        if record:
            from orgmem.records.symptoms import identity_of
            from orgmem.records.view import merged_into

            id = record["id"]
            successor = merged_into(record)
            # A private episode has no fingerprint, or a team episode could read as a private one.
            if record["type"] == "episode" and not is_private(path):
                fingerprint = identity_of(record)
            rows["contents"] = [(encoded_path, _as_json(record))]
        elif signal:
            signal_for = signal["record"]
            not_folded = b""
            rows["signals"].append((signal_for, encoded_path, not_folded, _as_json(signal)))

        affected_ids = [id or signal_for]
        for name, folded_signal in redacted.folded.items():
            rows["signals"].append((folded_signal["record"], encode_path(name), encoded_path, _as_json(folded_signal)))
            affected_ids.append(folded_signal["record"])
        problems = _as_json(redacted.problems) if redacted.problems else None
        rows["files"] = [(encoded_path, digest, id, signal_for, fingerprint, successor, problems)]
        return _Reading(rows, affected_ids, fingerprint)

    def _keep(self, reading: _Reading) -> None:
        for table, rows in reading.rows.items():
            self._rows.setdefault(table, []).extend(rows)
        for id in reading.ids:
            self._touch(id, reading.fingerprint)

    def _insert_rows(self) -> None:
        self._tables.insert(self._rows)
        self._rows = {}
