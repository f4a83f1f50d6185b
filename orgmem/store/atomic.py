"""A file is written under another name first, so that nobody ever sees half of it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from orgmem.records.ids import random_suffix


@contextmanager
def drafted(folder: Path, data: bytes, *, durable: bool = True) -> Iterator[Path]:
    """Return a finished file in `folder`, to be linked or renamed into place on the same disk."""
    draft = folder / f"{random_suffix(12)}.draft"
    try:
        with open(draft, "xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def sync_all(files: Iterable[Path] = (), folders: Iterable[Path] = ()) -> None:
    """Sync files and folders, side by side, since a file system commits all that wait for it in one go."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(16) as pool:
        list(chain(pool.map(_sync_file, files), pool.map(sync_folder, folders)))


def _sync_file(path: Path) -> None:
    with open(path, "r+b", buffering=0) as file:  # Windows syncs only what is open for writing
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make a new name survive a power cut. Windows cannot open a folder, and needs no such step."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def sweep_drafts(folder: Path) -> None:
    """Remove the drafts of writers that were killed."""
    with suppress(OSError):
        for draft in folder.glob("*.draft"):
            if draft.lstat().st_mtime < time.time() - 3600:
                draft.unlink()
