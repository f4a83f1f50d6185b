"""Where things live: the store inside the project, and the user's cache and data folders."""

from __future__ import annotations

import hashlib
import os
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from orgmem.errors import StoreError, StoreNotFoundError
from orgmem.records.dates import date_of
from orgmem.records.ids import check_id, random_suffix
from orgmem.records.kinds import EPISODE, KNOWLEDGE, Flat, kind_of
from orgmem.store.git import git, work_tree_of

STORE = ".claude/memory"
SIGNALS = "signals"
CONFIG = "config.yaml"
PRIVATE = "private"

_IN_PRIVATE_FOLDER = re.compile(rf".*/stores/[\w-]+/{PRIVATE}/(.*)", re.DOTALL)
_NAMING_SECONDS, _CONFIG_IS_LOCKED = 2, 255
_CLONE_ID = re.compile(rb"^\[orgmem\]\r?\n\tid = (\w+)\r?$", re.MULTILINE)


def find_project(start: Path) -> Path | None:
    """The nearest folder at or above `start` that has a store, without leaving the work tree."""
    top = work_tree_of(start)
    for folder in (start, *start.parents):
        if (folder / STORE).is_dir():
            return folder
        if folder == top:
            break
    return None


def locate_project(path: str | os.PathLike[str] | None, *, create: bool, search: bool) -> Path:
    """The project folder to open. Without a `path`, `ORGMEM_ROOT` names it, else the search starts here."""
    if path is None and os.environ.get("ORGMEM_ROOT"):
        path, search = os.environ["ORGMEM_ROOT"], False
    start = Path(path or ".").expanduser().resolve()
    if start.parts[-2:] == (".claude", "memory"):
        start = start.parent.parent
    if not start.is_dir():
        raise StoreNotFoundError(f"{start} is not a folder.")
    project = find_project(start) if search else start if (start / STORE).is_dir() else None
    if project:
        return project
    if create:
        return (work_tree_of(start) if search else None) or start
    where = f"{start} or above it" if search else start
    raise StoreNotFoundError(f"No {STORE} in {where}. Run `orgmem init` to start one.")


def is_private(path: str) -> bool:
    """The team's files go by their path inside the store, and a user's private ones by their absolute path."""
    return path.startswith("/") or path[1:3] == ":/"


def inner_path(path: str) -> str:
    """A private file's path as it would be in the team's store."""
    found = _IN_PRIVATE_FOLDER.fullmatch(path) if is_private(path) else None
    return found[1] if found else path


def home_of(record: Flat, area: str | None = None) -> str:
    """The path of a new record's file, relative to the store."""
    kind = kind_of(record)
    if kind is EPISODE:
        date = date_of(record)
        folder = f"{date:%Y/%m}" if date else "undated"
    elif kind is KNOWLEDGE:
        folder = record["category"] + "s"
    else:
        folder = _folder_name(area or next(iter(record["tags"]), ""))
    return f"{kind.folder}/{folder}/{record['id']}.yaml"


def signal_path(signal: Flat) -> str:
    stamp = re.sub(r"\D", "", signal["timestamp"])[:14]
    name = f"{signal['record']}.{signal['kind']}.{stamp}-{random_suffix(8)}.yaml"
    return f"{SIGNALS}/{stamp[:4]}/{stamp[4:6]}/{name}"


def _folder_name(area: str) -> str:
    try:
        return check_id(re.sub(r"\W+", "-", area.casefold())[:40].strip("-"))
    except ValueError:
        return "general"


def user_folder(purpose: str) -> Path:
    """The user's `cache`, `data` or `config` folder for orgmem."""
    if given := os.environ.get(f"ORGMEM_{purpose.upper()}_DIR"):
        return Path(given).expanduser().absolute()
    import platformdirs

    return Path(getattr(platformdirs, f"user_{purpose}_dir")("orgmem", appauthor=False))


def path_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def is_writable(path: Path) -> bool:
    # The mode counts too: root could write to what its owner made read-only.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def make_own_folder(folder: Path) -> None:
    """Closed to other users, and to git: a home folder may itself be a repository."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    with suppress(OSError):
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n", encoding="ascii")


def data_folder(project: Path, *, create: bool = False) -> Path:
    """This store's folder of the user's own data.

    It is keyed by an id in git's local config, so worktrees share it and it survives moving the clone. Without git
    it is keyed by the path, and renamed once git is there.
    """
    folder = by_path = user_folder("data") / "stores" / path_key(project)
    if top := work_tree_of(project):
        clone = _clone_id(top)
        if not clone and (create or os.path.isdir(by_path)) and is_writable(top / ".git"):
            _name_clone(top)
            clone = _clone_id(top)
        if clone.isascii() and clone.isalnum():
            name = clone if project == top else f"{clone}-{path_key(project.relative_to(top))}"
            folder = _renamed(by_path, by_path.with_name(name))
    if create:
        try:
            make_own_folder(folder)
        except OSError as error:
            raise StoreError(f"Cannot create {folder}: {error.strerror}. Set ORGMEM_DATA_DIR.") from error
    return folder


def _renamed(old: Path, new: Path) -> Path:
    """The folder to use: `new`, unless the data is in `old` and cannot be moved."""
    if os.path.isdir(new) or not os.path.isdir(old):
        return new
    with suppress(OSError):
        os.rename(old, new)
    return new if os.path.isdir(new) else old


@cache  # where it fails, one try in a process is enough
def _name_clone(top: Path) -> None:
    """Several processes may get here at once, and all must leave with whichever id was added first.

    Git does not wait for its config's lock. One that went on without an id would keep its data in another folder.
    """
    deadline = time.monotonic() + _NAMING_SECONDS
    while git(top, "config", "--local", "--add", "orgmem.id", random_suffix(16)).code == _CONFIG_IS_LOCKED:
        time.sleep(0.02)
        if _clone_id(top) or time.monotonic() > deadline:
            return


def _clone_id(top: Path) -> str:
    """Every query needs this, so git is started only if its file is not in the form that git writes."""
    with suppress(OSError):
        common = top / ".git"
        if common.is_file():  # a linked worktree or a submodule
            common = top / os.fsdecode(common.read_bytes().strip()).removeprefix("gitdir: ")
            if (common / "commondir").exists():
                common /= os.fsdecode((common / "commondir").read_bytes().strip())
        config = (common / "config").read_bytes()
        if found := _CLONE_ID.search(config):
            return found[1].decode()
        if b"[orgmem" not in config.lower():
            return ""
    return git(top, "config", "--local", "--get-all", "orgmem.id").text.partition("\n")[0]
