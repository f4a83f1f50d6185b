"""Copies of versions that a change is about to destroy and git does not have, in the user's data folder."""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orgmem.errors import StoreError
from orgmem.git.objects import Blob, Head
from orgmem.git.repository import GitError, Repository
from orgmem.records.ids import check_id
from orgmem.store.atomic import drafted, sync_folder
from orgmem.store.files import Store, version_of
from orgmem.store.layout import inner_path, is_private
from orgmem.store.user_folders import data_folder, writing_data

# Private records have a folder of their own, so that a server never comes upon them.
_FOLDERS = {False: "versions", True: "private-versions"}


class Copy(NamedTuple):
    """`written` is when the version was made; `head` and `branch` are where git stood when it was `replaced`."""

    name: str
    path: str
    written: float
    head: str
    branch: str
    data: bytes
    replaced: float


class CopyKeeper:
    """Makes the copies for one locked session. It asks git once for each folder, however many files change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._committed_by_folder: dict[str, dict[str, Blob]] = {}

    def keep(self, id: str, path: str) -> None:
        """Copy the file at `path`, if there is one and git does not hold it. Raises StoreError if that fails."""
        try:
            data = self._store.read(path)
        except FileNotFoundError:
            return
        # After other copies, even a committed version is kept, or the last of those would pass for the latest.
        if self._is_committed(path, data) and not _files(self._store, id, private=False):
            return
        try:
            self._write(id, path, data)
        except StoreError as error:
            raise StoreError(f"{id} was left as it is, because no copy could be kept for undo. {error}") from error

    @cached_property
    def _repository(self) -> Repository:
        return Repository(self._store.folder)

    @cached_property
    def _head(self) -> Head:
        return self._repository.head()

    def _is_committed(self, path: str, data: bytes) -> bool:
        if is_private(path):
            return False
        folder = str(PurePosixPath(path).parent)
        if folder not in self._committed_by_folder:
            try:
                self._committed_by_folder[folder] = self._repository.files_in(self._head.commit, folder)
            except GitError:
                self._committed_by_folder[folder] = {}
        blob = self._committed_by_folder[folder].get(path)
        # Git may convert line ends on checkout.
        return blob is not None and (_holds(blob, data) or _holds(blob, data.replace(b"\r\n", b"\n")))

    def _write(self, id: str, path: str, data: bytes) -> None:
        folder = data_folder(self._store.project, create=True) / _FOLDERS[is_private(path)] / id
        with writing_data(folder):
            written = (self._store.folder / path).stat().st_mtime
            header = {"path": inner_path(path), "written": written, "head": self._head.commit, "branch": self._head.ref}
            folder.mkdir(parents=True, exist_ok=True)
            earlier = [int(file.stem) for file in folder.glob("*.copy") if file.stem.isdecimal()]
            # The clock may be coarse or set back, and the names must still sort.
            number = max(time.time_ns(), max(earlier, default=0) + 1)
            with drafted(folder, json.dumps(header).encode() + b"\n" + data) as draft:
                os.replace(draft, folder / f"{number:020}.copy")
            sync_folder(folder)


def _holds(blob: Blob, data: bytes) -> bool:
    """Tell from a blob's id whether `data` is its content. The id's length shows which hash the repository uses."""
    algorithm = "sha1" if len(blob.id) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() == blob.id


def copies_of(store: Store, id: str, *, private: bool) -> list[Copy]:
    """Return the copies that are kept of a record, oldest first. A damaged one is passed over."""
    copies = []
    for file in _files(store, id, private=private):
        with suppress(OSError, ValueError, TypeError):
            header, _, data = file.read_bytes().partition(b"\n")
            copy = Copy(f"copy-{version_of(data)[:7]}", data=data, replaced=int(file.stem) / 1e9, **json.loads(header))
            if file.parents[1].name == _FOLDERS[True]:
                copy = copy._replace(path=f"{store.private_folder().as_posix()}/{inner_path(copy.path)}")
            copies.append(copy)
    return copies


def file_holding(store: Store, id: str, data: bytes, *, private: bool) -> Path | None:
    """Return the newest file that keeps this version of a record, after one line of its own."""
    for file in reversed(_files(store, id, private=private)):
        with suppress(OSError):
            if file.read_bytes().partition(b"\n")[2] == data:
                return file
    return None


def copied_ids(store: Store, *, private: bool) -> list[str]:
    return [path.name for folder in _folders(store, private=private) for path in folder.glob("*")]


def set_copies_aside(store: Store, id: str) -> None:
    """Take a shared record's copies out of its history, since `restore` would make it private again."""
    for file in _files(store, id, private=True):
        file.replace(file.with_suffix(".before-sharing"))


def _folders(store: Store, *, private: bool) -> list[Path]:
    return [data_folder(store.project) / _FOLDERS[kind] for kind in {False, private}]


def _files(store: Store, id: str, *, private: bool) -> list[Path]:
    with suppress(OSError, ValueError):
        found = (file for folder in _folders(store, private=private) for file in (folder / check_id(id)).glob("*.copy"))
        return sorted(found, key=lambda file: file.name)
    return []
