"""What the default branch has learned since this branch was cut from it."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from orgmem.catalog.database import digest_of
from orgmem.failures.known import Unmerged
from orgmem.git.repository import GitError, Repository
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.store.atomic import drafted
from orgmem.store.files import OWN_FOLDERS
from orgmem.store.layout import STORE

MAX_FILES = 2_000


class DefaultBranch:
    """As this clone last saw it. Nothing is fetched."""

    def __init__(self, project: Path, cache: Path) -> None:
        self._repository, self._cache = Repository(project), cache

    @property
    def name(self) -> str:
        return self._tips[0]

    @property
    def tips(self) -> list[str]:
        return self._tips[1]

    @cached_property
    def _tips(self) -> tuple[str, list[str]]:
        return self._repository.default_tips()

    def unmerged(self) -> Unmerged:
        return self._unmerged

    @cached_property
    def _unmerged(self) -> Unmerged:
        blobs: dict[str, str] = {}
        with suppress(GitError):
            for tip in self._tips[1]:
                blobs |= self._changed_on(tip)
            files = self._read(dict(sorted(blobs.items(), key=_records_first, reverse=True)[:MAX_FILES]))
            signals = {name: signal for file in files.values() for name, signal in file["signals"].items()}
            folded = signals.keys() - files.keys()
            if folded:
                for name in folded & self._inherited():
                    del signals[name]
            signals |= {path: file["signals"][path] for path, file in files.items() if path in file["signals"]}
            return Unmerged([file["record"] for file in files.values() if file["record"]], list(signals.values()))
        return Unmerged()

    def _inherited(self) -> set[str]:
        """Return the files that this branch began with. That the default branch has folded them is no news."""
        bases = {self._repository.merge_base(tip, "HEAD") or "HEAD" for tip in self._tips[1]}
        return {path.removeprefix(f"{STORE}/") for base in bases for path in self._repository.files_in(base, STORE)}

    def _changed_on(self, tip: str) -> dict[str, str]:
        """Return blobs by their path in the store. What this branch has deleted does not come back."""
        base = self._repository.merge_base(tip, "HEAD")
        if base == tip:
            return {}
        changed = set(self._repository.changed_paths(base or "HEAD", tip, within=STORE, deleted=False))
        files = self._repository.files_in(tip, STORE) if changed else {}
        return {
            path.removeprefix(f"{STORE}/"): blob.id
            for path, blob in files.items()
            if path in changed and blob.mode.startswith("100") and blob.size <= MAX_RECORD_BYTES
            if path.endswith((".yaml", ".yml")) and path.split("/")[2] in OWN_FOLDERS
        }

    def _read(self, blobs: dict[str, str]) -> dict[str, Flat]:
        """Return each file's record and its signals by name. What was read for the last run is kept."""
        if not blobs:
            return {}
        file, known = self._cache / "default-branch-2.json", {}
        keys = {path: digest_of(f"{path} {id}".encode(errors="replace")).hex() for path, id in blobs.items()}
        with suppress(OSError, ValueError):
            known = json.loads(file.read_bytes())
        missing = [path for path, key in keys.items() if key not in known]
        if missing:
            from orgmem.store.loading import load

            data = self._repository.blobs(blobs[path] for path in missing)
            for path in missing:
                loaded = load(path, data.get(blobs[path], b""))
                signals = {path: loaded.signal} if loaded.signal else loaded.folded
                known[keys[path]] = {"record": loaded.record, "signals": signals}
            kept = json.dumps({key: known[key] for key in keys.values()}).encode()
            with suppress(OSError), drafted(self._cache, kept, durable=False) as draft:
                draft.replace(file)
        return {path: known[key] for path, key in keys.items()}


def _records_first(item: tuple[str, str]) -> tuple[bool, str]:
    return not item[0].startswith("signals/"), item[0]
