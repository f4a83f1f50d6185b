"""The user's cache, data and config folders, which lie outside every checkout."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from orgmem.errors import StoreError
from orgmem.git.work_tree import work_tree_of
from orgmem.store.clone_id import clone_id, name_clone


def user_folder(purpose: str) -> Path:
    """Return the user's `cache`, `data` or `config` folder for orgmem."""
    given = os.environ.get(f"ORGMEM_{purpose.upper()}_DIR")
    if given:
        return Path(given).expanduser().absolute()
    import platformdirs

    return Path(getattr(platformdirs, f"user_{purpose}_dir")("orgmem", appauthor=False))


def path_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def is_writable(path: Path) -> bool:
    # The mode counts too: root could write to what its owner made read-only.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def make_own_folder(folder: Path) -> None:
    """Make a folder that is closed to other users, and to git: a home folder may itself be a repository."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    with suppress(OSError):
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n", encoding="ascii")


def data_folder(project: Path, *, create: bool = False) -> Path:
    """Return this store's folder of the user's own data.

    It is keyed by the clone's id. Without git it is keyed by the path, and renamed once git is there.
    """
    folder = by_path = user_folder("data") / "stores" / path_key(project)
    top = work_tree_of(project)
    if top:
        clone = clone_id(top)
        if not clone and (create or os.path.isdir(by_path)) and is_writable(top / ".git"):
            name_clone(top)
            clone = clone_id(top)
        if clone.isascii() and clone.isalnum():
            name = clone if project == top else f"{clone}-{path_key(project.relative_to(top))}"
            folder = _renamed(by_path, by_path.with_name(name))
    if create:
        with writing_data(folder):
            make_own_folder(folder)
    return folder


@contextmanager
def writing_data(path: Path) -> Iterator[None]:
    """Explain a failure to write `path`, which is in the data folder."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}. Set ORGMEM_DATA_DIR.") from error


def _renamed(old: Path, new: Path) -> Path:
    """Return the folder to use: `new`, unless the data is in `old` and cannot be moved."""
    if os.path.isdir(new) or not os.path.isdir(old):
        return new
    with suppress(OSError):
        os.rename(old, new)
    return new if os.path.isdir(new) else old
