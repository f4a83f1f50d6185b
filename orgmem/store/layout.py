"""Where things live in a project: its store, and each record's and signal's file."""

from __future__ import annotations

import os
import re
from pathlib import Path

from orgmem.errors import StoreNotFoundError
from orgmem.git.left_out import explain_left_out, left_out_files
from orgmem.git.work_tree import work_tree_of
from orgmem.records.dates import date_of
from orgmem.records.ids import check_id, random_suffix
from orgmem.records.kinds import EPISODE, KNOWLEDGE, Flat, kind_of

STORE = ".claude/memory"
SIGNALS = "signals"
CONFIG = "config.yaml"
PRIVATE = "private"

_IN_PRIVATE_FOLDER = re.compile(rf".*/stores/[\w-]+/{PRIVATE}/(.*)", re.DOTALL)


def find_project(start: Path) -> Path | None:
    """Return the nearest folder at or above `start` that has a store, without leaving the work tree."""
    top = work_tree_of(start)
    for folder in (start, *start.parents):
        if (folder / STORE).is_dir():
            return folder
        if folder == top:
            break
    return None


def locate_project(path: str | os.PathLike[str] | None, *, create: bool, search: bool, optional: bool = False) -> Path:
    """Return the project folder to open. Without a `path`, `ORGMEM_ROOT` names it, else the search starts here.

    With `search`, the folders above count too. Where there is no store, it returns the folder that would get one
    if `create` is set, or if `optional` is set and this is a git work tree. Otherwise it raises StoreNotFoundError.
    """
    if path is None and os.environ.get("ORGMEM_ROOT"):
        path, search = os.environ["ORGMEM_ROOT"], False
    start = Path(path or ".").expanduser().resolve()
    if start.parts[-2:] == (".claude", "memory"):
        start = start.parent.parent
    if not start.is_dir():
        raise StoreNotFoundError(f"{start} is not a folder.")
    if search:
        project = find_project(start)
    elif (start / STORE).is_dir():
        project = start
    else:
        project = None
    if create or not optional:
        if not project:
            _refuse_left_out(STORE, [start, *start.parents] if search else [start])
        elif not os.path.lexists(project / STORE / CONFIG):  # the defaults must not stand in for the team's settings
            _refuse_left_out(f"{STORE}/{CONFIG}", [project])
    if project:
        return project
    if create or (optional and work_tree_of(start)):
        return (work_tree_of(start) if search else None) or start
    where = f"{start} or above it" if search else start
    raise StoreNotFoundError(f"No {STORE} in {where}. Run `orgmem init` to start one.")


def _refuse_left_out(path: str, projects: list[Path]) -> None:
    """Raise StoreNotFoundError if a sparse checkout leaves out `path` in one of these folders."""
    top = work_tree_of(projects[0])
    for project in projects:
        if top and project.is_relative_to(top) and left_out_files(project / path):
            raise StoreNotFoundError(explain_left_out(project / path, project / STORE))


def is_private(path: str) -> bool:
    """Tell whether a path is a private file's.

    The team's files go by their path inside the store, and a user's private ones by their absolute path.
    """
    return path.startswith("/") or path[1:3] == ":/"


def inner_path(path: str) -> str:
    """Return a private file's path as it would be in the team's store."""
    found = _IN_PRIVATE_FOLDER.fullmatch(path) if is_private(path) else None
    return found[1] if found else path


def home_of(record: Flat, area: str | None = None) -> str:
    """Return the path of a new record's file, relative to the store."""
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
