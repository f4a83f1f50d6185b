"""Imported records whose file is no longer where it was."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from orgmem.git.repository import Repository
from orgmem.records.kinds import Flat
from orgmem.text.lines import storable

OUTSIDE = "(external)"
TABLE_SUFFIXES = (".csv", ".tsv")

_RECENT_COMMITS = 5_000


def imported_from(record: Flat) -> str:
    """Return the path of the page or spreadsheet that a record came from, if it did."""
    source = record.get("source")
    return str(source.get("path") or "") if isinstance(source, dict) and source.get("digest") else ""


def missing_files(project: Path, paths: Iterable[str]) -> set[str]:
    """Return which of these source paths the project has lost. What only this checkout lacks is not lost."""

    @cache
    def entries(folder: str) -> dict[str, str]:
        # By the listing, since a file system may overlook a change of case.
        try:
            return {unicodedata.normalize("NFC", storable(name)): name for name in os.listdir(folder)}
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def is_missing(path: str) -> bool:
        at = str(project)
        for part in PurePosixPath(path).parts:
            try:
                at = os.path.join(at, entries(at)[unicodedata.normalize("NFC", part)])
            except KeyError:
                return True
            except OSError:
                break
        return False

    inside = (path for path in set(paths) if path and "\0" not in path and not path.startswith((OUTSIDE, "/")))
    missing = {path for path in inside if ".." not in path.split("/") and is_missing(path)}
    if not missing:
        return missing
    repository = Repository(project)
    # Left out of a sparse checkout, or in a submodule that was not fetched.
    elsewhere = set(repository.tracked()) - set(repository.missing())
    missing = {
        path
        for path in missing - elsewhere
        if not any(str(up) in elsewhere and not entries(str(project / up)) for up in PurePosixPath(path).parents)
    }
    missing -= {name[2:] for name in repository.ignored(f"./{path}" for path in missing)}
    return missing


def lost_files(project: Path, paths: Iterable[str]) -> set[str]:
    """Return the missing files to report.

    A spreadsheet from outside goes by its bare name, so git must have known it.
    """
    missing = missing_files(project, paths)
    bare = {path for path in missing if "/" not in path and path.lower().endswith(TABLE_SUFFIXES)}
    if bare:
        repository = Repository(project)
        missing -= bare - {
            *repository.missing(),
            *(departure.path for departure in repository.departures(_RECENT_COMMITS)),
        }
    return missing


def renames(project: Path) -> dict[str, str]:
    """Return the last name that git knows for each file that it saw renamed."""
    latest: dict[str, str] = {}
    for change in Repository(project).departures(_RECENT_COMMITS):
        latest.setdefault(change.path, latest.get(change.new_path, change.new_path))
    return {old: new for old, new in latest.items() if new}
