"""What git can tell of files that share an id: which came first, and which one a link or a signal meant."""

from __future__ import annotations

import math
import os
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from orgmem.git.objects import Commit
from orgmem.git.repository import GitError, Repository
from orgmem.store.files import Store
from orgmem.upkeep.record_files import StoredRecord


class Lineage:
    def __init__(self, store: Store, twins: list[StoredRecord]) -> None:
        self._store, self._twins, self._repository = store, twins, Repository(store.folder)
        self._tips = [tip for tip in map(self._repository.resolve, ("HEAD", "MERGE_HEAD")) if tip]
        self._committed = {twin.path for twin in twins if self._repository.file_at("HEAD", twin.path) is not None}
        self._origins = {twin.path: self._origin(twin.path) for twin in twins}

    def oldest_first(self) -> list[StoredRecord]:
        return sorted(self._twins, key=self._seniority)

    def meant_by(self, path: str) -> str | None:
        """Return the twin that a file meant: the only one its author could see, or the one committed
        with the mention.
        """
        mentions = self._log(*self._tips, paths=[path], mentioning=self._twins[0].id)
        if not mentions:
            return None
        commit = mentions[-1].id
        origins = {twin: origin.id for twin, origin in self._origins.items() if origin}
        if self._committed - origins.keys():
            return None
        together = [twin for twin, origin in origins.items() if origin == commit]
        visible = together or [twin for twin, origin in origins.items() if self._repository.is_ancestor(origin, commit)]
        return visible[0] if len(visible) == 1 else None

    def _seniority(self, twin: StoredRecord) -> tuple[bool, float, int, bool, int]:
        origin = self._origins[twin.path]
        # Commits of one second are told apart by ancestry.
        earlier = sum(
            self._repository.is_ancestor(item.id, origin.id) for item in self._origins.values() if item and origin
        )
        misnamed = PurePosixPath(twin.path).stem != twin.id
        modified = os.lstat(self._store.folder / twin.path).st_mtime_ns
        return twin.path not in self._committed, origin.time if origin else math.inf, earlier, misnamed, modified

    def _origin(self, path: str) -> Commit | None:
        for tip in self._tips:
            added = self._log(tip, paths=[path], statuses="A", limit=1)
            if added:
                return added[0]
        # Both branches added one path, and whoever merged them saved one side under another name.
        blob = self._repository.blob_id(path)
        found = self._log(*self._tips, paths=["."], blob=blob, full_history=True) if blob else []
        return found[-1] if found else None

    def _log(self, *tips: str, **filters: Any) -> list[Commit]:
        with suppress(GitError):
            return self._repository.log(*tips, **filters)
        return []
