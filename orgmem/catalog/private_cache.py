"""A second cache, of the team's records and the user's private ones.

It is separate so that whatever reads the first, such as an export or a push, cannot come upon a private record.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog
from orgmem.records.ids import random_suffix
from orgmem.store.scanning import Stamp
from orgmem.store.user_folders import make_own_folder


class PrivateCache(Cache):
    def __init__(self, team: Cache) -> None:
        super().__init__(team.store, team.reporter, team.clock)
        self.lock, self.root = team.lock, team.root
        self._last: tuple[object, object, dict[str, Stamp]] = (None, None, {})
        with suppress(OSError, sqlite3.Error):
            if not self.folder.exists() and Catalog.file_in(team.folder).exists():
                _copy(team.folder, self.folder)

    @property
    def folder(self) -> Path:
        return Path(f"{super().folder}-private")

    def _make_folder(self) -> None:
        super()._make_folder()
        make_own_folder(self.folder)

    def _scan(self) -> dict[str, Stamp]:
        team, private = self.store.scan(), self.store.scan_private()
        if team is not self._last[0] or private != self._last[1]:
            self._last = team, private, team | private
        return self._last[2]


def _copy(source: Path, target: Path) -> None:
    """Copy a cache's folder. Starting from the team's cache spares reading and indexing every record again."""
    draft = Path(f"{target}-{random_suffix()}")
    try:
        draft.mkdir(mode=0o700)
        with (
            closing(sqlite3.connect(Catalog.file_in(source))) as old,
            closing(sqlite3.connect(Catalog.file_in(draft))) as new,
        ):
            old.backup(new)
        if (source / "segments").exists():
            shutil.copytree(source / "segments", draft / "segments")
        os.rename(draft, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
