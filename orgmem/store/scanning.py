"""Listing the files that may be records or signals, as cheaply as is safe."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orgmem.store.layout import CONFIG

if TYPE_CHECKING:
    from orgmem.store.inotify import Inotify

Stamp = tuple[int, int, int, int]
"""Size, mtime, ctime and inode: if none moved, the file is as it was."""

# A command scans a few times at most; only a process that keeps asking is worth watching for.
_SCANS_BEFORE_WATCHING = 4
_BY_DESCRIPTOR = os.scandir in os.supports_fd
_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SMALL, _LARGE = 4096, 1 << 20


class Scanner:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scans = 0
        self._found: dict[str, Stamp] = {}
        self._folders: list[str] = []
        self._watch: Inotify | None = None

    def scan(self) -> dict[str, Stamp]:
        """Return the same object as last time if nothing can have changed. Links are listed but never followed."""
        if self._watch and self._watch.is_quiet():
            return self._found
        self._scans += 1
        # Watching starts first, so that no change falls between the two.
        self._watch = self._start_watching() if self._scans > _SCANS_BEFORE_WATCHING else None
        self._found, self._folders = self._walk()
        if self._watch and self._watch.folders != set(self._folders):
            self._watch = None
        return self._found

    def amended(self, found: dict[str, Stamp], paths: Iterable[str]) -> dict[str, Stamp]:
        """Return an earlier scan, with only these paths looked at again."""
        found = dict(found)
        for path in set(paths) - {CONFIG}:
            found.pop(path, None)
            with suppress(FileNotFoundError):
                status = os.lstat(self._folder / path)
                found[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        return found

    def _start_watching(self) -> Inotify | None:
        from orgmem.store.inotify import Inotify

        try:
            return Inotify(self._folder, self._folders)
        except OSError:
            return None

    def _walk(self) -> tuple[dict[str, Stamp], list[str]]:
        found: dict[str, Stamp] = {}
        folders = [""]
        for prefix in folders:
            try:
                self._scan_folder(prefix, found, folders)
            except FileNotFoundError:
                continue
            except OSError:
                found[prefix.rstrip("/")] = (0, 0, 0, 0)  # reading it will say what is wrong
        found.pop(CONFIG, None)
        return found, folders

    def _scan_folder(self, prefix: str, found: dict[str, Stamp], folders: list[str]) -> None:
        path = f"{self._folder}/{prefix}"
        # Through a descriptor, the system does not walk the whole path again for every file.
        handle: str | int = os.open(path, os.O_RDONLY) if _BY_DESCRIPTOR else path
        try:
            with os.scandir(handle) as entries:
                for entry in entries:
                    name = entry.name
                    if name[0] == ".":
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{prefix}{name}/")
                    elif name.endswith(".yaml") or _may_matter(entry):
                        try:
                            status = entry.stat(follow_symlinks=False)
                        except FileNotFoundError:
                            continue
                        found[prefix + name] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        finally:
            if isinstance(handle, int):
                os.close(handle)


def file_paths(folder: Path) -> Iterator[str]:
    """Yield the regular files that a scan lists, in no order, and without the cost of a stamp for each."""
    folders = [""]
    for prefix in folders:
        with suppress(OSError), os.scandir(f"{folder}/{prefix}") as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." or prefix + name == CONFIG:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{prefix}{name}/")
                elif entry.is_file(follow_symlinks=False) and (name.endswith(".yaml") or _may_matter(entry)):
                    yield prefix + name


def read_file(file: str | Path, limit: int) -> bytes:
    """Read a file, in three system calls for a small file, where `open` makes twice as many.

    It stops once past `limit`.
    """
    handle = os.open(file, _FOR_READING)
    try:
        data = os.read(handle, _SMALL)
        while _SMALL <= len(data) <= limit and (more := os.read(handle, _LARGE)):
            data += more
        return data
    finally:
        os.close(handle)


def _may_matter(entry: os.DirEntry[str]) -> bool:
    """Tell whether an entry may matter although it is no `.yaml`: another spelling of the ending, or a link in a
    folder's place.
    """
    return entry.name.lower().endswith((".yaml", ".yml")) or (entry.is_symlink() and "." not in entry.name)
