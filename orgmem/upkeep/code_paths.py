"""Which of the records' globs match nothing any more, and where git says their files went."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from orgmem.git.repository import Repository
from orgmem.records.globs import WILDCARD, alternatives, concerns, matches_at_any_depth, pieces_of, pieces_of_glob

_BETWEEN_LITERALS = re.compile(r"[*?/\\]|\[.*\]")
_RECENT_COMMITS = 5_000
_CERTAIN_SIMILARITY = 75
_EMPTY_BLOBS = ("e69de29bb2d1", "473a0f4c3be8")  # SHA-1 and SHA-256; git pairs any two empty files


class Rename(NamedTuple):
    glob: str
    certain: bool


class _Fate(NamedTuple):
    """Where a file that left its path is now; nowhere, if it was deleted."""

    path: str
    certain: bool


class _Listing:
    """Many paths, searched as one string so that a glob is tried on only the few that could match."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self._sorted = sorted(self.paths)
        self._text = "".join(f"{path}\0" for path in self._sorted)
        self._starts = [0, *accumulate(len(path) + 1 for path in self._sorted)]

    @cached_property
    def _names(self) -> set[str]:
        return set(self._text.replace("\0", "/").split("/"))

    def matching(self, glob: str) -> Iterator[str]:
        seen = set()
        for plain in alternatives(glob):
            for path in self._matching(plain):
                if path not in seen:
                    seen.add(path)
                    yield path

    def _matching(self, glob: str) -> Iterator[str]:
        fixed, rest = _split(glob)
        if not fixed and rest and not WILDCARD.search(rest) and rest not in self._names:
            return
        first, last = (bisect_left(self._sorted, bound) for bound in (fixed, fixed + "\U0010ffff"))
        literals = _BETWEEN_LITERALS.split(rest)
        longest = max(literals, key=len)
        while first < last and (index := self._text.find(longest, self._starts[first], self._starts[last])) >= 0:
            first = bisect_left(self._starts, index + 1)
            path = self._sorted[first - 1]
            if all(literal in path for literal in literals) and concerns(glob, path):
                yield path


def lost_globs(project: Path, globs: Iterable[str]) -> dict[str, Rename | None]:
    """Return the globs that match no file, each with what it has become if git knows. Exclusions need match none."""
    unsure = {glob for glob in set(globs) if not glob.startswith("!") and not _is_there(project, glob)}
    if not unsure:
        return {}
    files = _Listing(_project_files(project))
    lost = [glob for glob in sorted(unsure) if not any(files.matching(glob)) and not _in_a_submodule(glob, files)]
    lost = _not_ignored(project, lost)
    fates = _fates(project) if lost else {}
    gone = _Listing(fates)
    return {glob: _rename_of(glob, {old: fates[old] for old in gone.matching(glob)}, files) for glob in lost}


def _split(glob: str) -> tuple[str, str]:
    """Return the folders that a glob names outright, from the project's top, and the rest of it."""
    pieces = pieces_of_glob(glob)
    fixed = [] if matches_at_any_depth(glob) else list(takewhile(lambda piece: not WILDCARD.search(piece), pieces))
    return "/".join(fixed), "/".join(pieces[len(fixed) :])


def _is_there(project: Path, glob: str) -> bool:
    """Tell whether a path still exists.

    Only a file counts: `git mv` can leave a folder behind, with ignored files in it.
    """
    pieces = pieces_of(glob)
    return not pieces or (".." not in pieces and ":" not in glob and os.path.isfile(project.joinpath(*pieces)))


def _in_a_submodule(glob: str, files: _Listing) -> bool:
    """Tell whether a path lies in a submodule. Git lists a submodule as if it were one file."""
    pieces = pieces_of(glob)
    return any("/".join(pieces[:length]) in files.paths for length in range(1, len(pieces)))


def _not_ignored(project: Path, globs: list[str]) -> list[str]:
    """Build output and local settings are missing from a fresh clone, and nothing is wrong with that."""
    inside = [glob for glob in globs if ".." not in pieces_of(glob) and "\0" not in glob]
    names = {glob: "./" + "/".join(pieces_of(glob)) + _final_slash(glob) for glob in inside}
    skipped = Repository(project).ignored(names.values())
    return [glob for glob in globs if names.get(glob) not in skipped]


def _project_files(project: Path) -> Iterable[str]:
    repository = Repository(project)
    listed = repository.files()
    if listed:
        return {name.rstrip("/") for name in listed} - set(repository.missing())
    return _walk(project)


def _walk(project: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(project):
        folders[:] = [name for name in folders if name != ".git"]
        prefix = f"{Path(folder).relative_to(project).as_posix()}/".removeprefix("./")
        yield from (prefix + name for name in names)


def _fates(project: Path) -> dict[str, _Fate]:
    """Return what became of each path that was renamed or deleted, through any later renames."""
    latest: dict[str, _Fate] = {}
    onward: dict[str, _Fate] = {}  # as of the change being read; a name can be used more than once
    for change in Repository(project).departures(_RECENT_COMMITS):
        certain = change.similarity >= _CERTAIN_SIMILARITY and not change.parent_blobs[0].startswith(_EMPTY_BLOBS)
        old, step = change.path, _Fate(change.new_path, certain)
        later = onward.get(step.path, step)
        onward[old] = _Fate(later.path, step.certain and later.certain)
        latest.setdefault(old, onward[old])
    return latest


def _rename_of(glob: str, fates: dict[str, _Fate], files: _Listing) -> Rename | None:
    """Return what a glob was renamed to.

    That is certain if all that moved went one way, and the new glob does not take in much else.
    """
    moved = {old: fate for old, fate in fates.items() if fate.path in files.paths}
    votes = Counter(_following(glob, old, fate.path) for old, fate in moved.items())
    new = next((new for new, _ in votes.most_common() if new and any(files.matching(new))), None)
    if not new:
        return None
    matches = sum(1 for _ in islice(files.matching(new), 2 * len(moved) + 1))
    agreed = len(votes) == 1 and 2 * len(moved) >= max(matches, len(fates))
    return Rename(new, agreed and any(fate.certain for fate in moved.values()))


def _following(glob: str, old: str, new: str) -> str:
    """Return the glob that is to `new` as `glob` was to `old`, if there is one."""
    fixed, rest = _split(glob)
    if not fixed and not WILDCARD.search(rest):
        pieces = old.split("/")
        fixed, rest = "/".join(pieces[: pieces.index(rest) + 1]), ""
    below = old[len(fixed) :]
    if not fixed or not new.endswith(below):
        return ""
    return new.removesuffix(below) + (f"/{rest}" if rest else "") + _final_slash(glob)


def _final_slash(glob: str) -> str:
    return "/" if glob.endswith("/") else ""
