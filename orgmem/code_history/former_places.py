"""Where the code of a file was before.

A hook asks this whenever an agent reads a file, so it imports little, and can answer from the index as it stands.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from orgmem.code_history.index import HistoryIndex, index_file
from orgmem.git.work_tree import plain_head, work_tree_of
from orgmem.store.user_folders import path_key


class FormerPlace(NamedTuple):
    """The code at `path` was once in the file `old`: the things with these `names` or, without any, all of it."""

    old: str
    path: str
    names: list[str]


def former_places(index: HistoryIndex, top: Path, project: Path, paths: Sequence[str]) -> list[FormerPlace]:
    """Return the former names of these files, and the files that code came from. Paths are from the project."""
    prefix = f"{project.relative_to(top).as_posix()}/".removeprefix("./")
    places = []
    for path in paths:
        names = index.names_of(prefix + path)
        places += [FormerPlace(old, path, []) for old in names[1:]]
        for move in index.moves_into(names):
            # The lessons of a file that was split up and is gone follow every part of it.
            is_gone = not (top / index.names_of(move.old, later=True)[-1]).exists()
            places += [FormerPlace(old, path, [] if is_gone else move.names) for old in index.names_of(move.old)]
    return [place._replace(old=place.old.removeprefix(prefix)) for place in places if place.old.startswith(prefix)]


def known_former_places(cache: Path, project: Path, path: str) -> list[FormerPlace] | None:
    """Return a file's former places without starting git, or None if there are commits to read first."""
    top = work_tree_of(project)
    if not top:
        return []
    with (
        suppress(sqlite3.DatabaseError, OSError),
        closing(HistoryIndex(index_file(cache, top), path_key(top))) as index,
    ):
        head = index.position().head
        if head and head == plain_head(top):
            return former_places(index, top, project, [path])
    return None
