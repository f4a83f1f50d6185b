"""Access to the catalog: always current, and rebuilt unasked when it is damaged."""

from __future__ import annotations

import json
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from orgmem.catalog import damage, database
from orgmem.catalog.catalog import SCHEMA, Catalog
from orgmem.catalog.json_refresh import refresh_json_indexes
from orgmem.catalog.sync import Listing, pack, synchronise
from orgmem.errors import Problem, StoreError
from orgmem.reporting import Reporter
from orgmem.store import forking, json_indexes
from orgmem.store.files import Store
from orgmem.store.scanning import Stamp
from orgmem.store.user_folders import path_key, user_folder

_T = TypeVar("_T")
_FAULTS = (sqlite3.DatabaseError, database.CacheDamagedError, json.JSONDecodeError, OSError)
_FILES_NAMED = 5
_WORTH_A_FORK = 4_000_000  # bytes of catalog; a smaller store is scanned in the time that forking takes


class Cache:
    """One work tree's folder in the user's cache. It is never inside the checkout: Whoosh unpickles its files."""

    def __init__(self, store: Store, reporter: Reporter, clock: Callable[[], datetime]) -> None:
        self.store, self.reporter, self.clock = store, reporter, clock
        self.root = user_folder("cache")
        self._catalog: Catalog | None = None
        self._inode = 0
        self._ahead: Listing | None = None
        self.lock = threading.RLock()
        self._told: set[Problem] = set()
        self.readings = 0
        """How often the files were read. What else was found out since the last time is as fresh as they are."""

    @property
    def folder(self) -> Path:
        return self.root / "trees" / path_key(self.store.project)

    @property
    def is_cold(self) -> bool:
        """Whether the next answer must first read every file."""
        return not os.path.exists(Catalog.file_in(self.folder))

    def read(self, work: Callable[[Catalog], _T], *, quiet: bool = False, every_index: bool = False) -> _T:
        """Run `work` on a catalog that matches the files. It may run twice, so it must not write to the store.

        Broken files are named through the reporter, unless `quiet`. An SQL error on a sound catalog is a bug, and
        is raised as it is.
        """
        with self.lock:
            self.readings += 1
            for attempt in range(3):
                try:
                    ahead, self._ahead = self._ahead, None
                    catalog = self._open()
                    catalog._tables.hide_values_of({})  # what is derived must not depend on who derived it
                    synchronise(catalog, self.store, self._scan, self.reporter, ahead)
                    catalog._tables.hide_values_of(os.environ)
                    refresh_json_indexes(catalog, self.store, self.reporter, self.clock(), everywhere=every_index)
                    if not quiet:
                        self._name_broken_files(catalog)
                    return work(catalog)
                except _FAULTS as error:
                    damaged = damage.is_damage(error, Catalog.file_in(self.folder), SCHEMA)
                    if not (damaged or damage.is_out_of_reach(error)):
                        raise
                    if attempt == 0 and damaged:
                        self.reset()
                    elif attempt == 0:
                        self.close()  # nothing is damaged, so try once more as it is
                    elif attempt == 2 or not self._move_to_temporary_folder():
                        raise self._unusable(error) from error
        raise AssertionError("unreachable")

    def read_again(self, work: Callable[[Catalog], _T]) -> _T:
        """Run `work` on the catalog as it was last read, with no new scan. That is for the rest of one answer."""
        with self.lock:
            if self._catalog:
                with suppress(*_FAULTS):
                    return work(self._catalog)
            return self.read(work, quiet=True)

    def scan_ahead(self, meanwhile: Callable[[], object]) -> None:
        """Run `meanwhile`. Where it pays, a child scans during that, for the `read` that follows at once."""
        file, started = Catalog.file_in(self.folder), time.time_ns()
        if self._catalog or not os.path.isfile(file) or os.path.getsize(file) < _WORTH_A_FORK:
            meanwhile()
        elif packed := forking.in_child(lambda: pack(self._scan()), meanwhile):
            self._ahead = Listing(started, packed)

    def write_json_indexes(self) -> None:
        """Bring every `index.json` up to date after a person's write, even those that git tracks."""
        with self.lock, self.store.locked():
            json_indexes.keep_out_of_git(self.store)
            self.read(lambda _: None, quiet=True, every_index=True)

    def reset(self) -> None:
        """Forget the catalog, and with it the indexes that follow it, without reading any of them."""
        with self.lock:
            self.close()
            database.discard(Catalog.file_in(self.folder))

    def close(self) -> None:
        with self.lock:
            if self._catalog:
                self._catalog.close()
            self._catalog = None

    def _scan(self) -> dict[str, Stamp]:
        return self.store.scan()

    def _make_folder(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _open(self) -> Catalog:
        file = Catalog.file_in(self.folder)
        if self._catalog and not (file.exists() and file.stat().st_ino == self._inode):
            self.close()  # the cache was cleared under a long-lived process
        if not self._catalog:
            self._make_folder()
            self._catalog = Catalog(self.folder)
            self._inode = file.stat().st_ino
        return self._catalog

    def _move_to_temporary_folder(self) -> bool:
        import shutil
        import tempfile

        self.close()
        self.reporter.notice(f"Cannot write to {self.root}, so nothing is cached. Set ORGMEM_CACHE_DIR.")
        try:
            self.root = Path(tempfile.mkdtemp(prefix="orgmem-"))
        except OSError:
            return False
        weakref.finalize(self, shutil.rmtree, os.fspath(self.root), ignore_errors=True)
        return True

    def _unusable(self, error: Exception) -> StoreError:
        way_out = "Is the disk full? Free some space, or set" if damage.lacks_room(error) else "Set"
        return StoreError(
            f"Cannot use the cache in {self.root}: {error}. {way_out} ORGMEM_CACHE_DIR to another folder."
        )

    def _name_broken_files(self, catalog: Catalog) -> None:
        errors = [problem for problem in catalog.problems() if problem.severity == "error"]
        first_by_file = {problem.path: problem for problem in reversed(errors) if problem not in self._told}
        self._told = set(errors)
        for path in sorted(first_by_file)[:_FILES_NAMED]:
            self.reporter.notice(f"Skipped {first_by_file[path]}")
        if len(first_by_file) > _FILES_NAMED:
            self.reporter.notice(f"Skipped {len(first_by_file) - _FILES_NAMED} more files; `orgmem check` lists them.")
