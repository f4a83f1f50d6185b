"""The fixes that a change undoes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from orgmem.code_history.index import FixIndex, Stored
from orgmem.code_history.lines import net_edits
from orgmem.code_history.recognition import is_generated, kind_of, says_fix
from orgmem.code_history.undoing import Change, Reversal, is_enough, size_of
from orgmem.git.diffs import FileDiff, hunks_between

_CHECK = re.compile(r"(?:\}?else)?(?:el)?(?:if|unless|guard|assert|try|except|catch|raise|throw)")
_MAX_PAIRED = 50


class Undone(NamedTuple):
    fix: Stored
    path: str
    reversal: Reversal

    @property
    def action(self) -> str:
        commit = self.fix.id[:7]
        if self.fix.kind == "revert":
            return f"does again what {commit} reverted"
        if self.reversal.restores:
            return f"puts back what {commit} fixed"
        is_check = any(map(_CHECK.match, self.reversal.lines))
        return f"removes {'the check that' if is_check else 'what'} {commit} added"


def undone_by(index: FixIndex, top: Path, files: Mapping[str, FileDiff]) -> list[Undone]:
    """Return each once, in the order of the change. Paths are from the top of the work tree."""
    files = _with_renames({path: file for path, file in files.items() if kind_of(path) == "source"})
    edits = dict(zip(files, net_edits([file.hunks for file in files.values()]), strict=True))
    added = [line for own in edits.values() for edit in own for line in edit.added]
    reversals: dict[str, dict[str, Reversal]] = {}
    for path, file in files.items():
        if edits[path] and not file.is_deleted and not _is_generated(top / path):
            change = Change(edits[path], added)
            for id, own in index.edits_of(index.names_of(file.old_path or path)):
                reversal = change.reversal_of(own)
                if reversal:
                    reversals.setdefault(id, {})[path] = reversal
    found, whole = {}, sum(map(size_of, edits.values()))
    for id, by_path in reversals.items():
        fix, path = index.fix(id), max(by_path, key=lambda path: by_path[path].size)
        stated = fix.kind == "revert" or says_fix(fix.message)
        if is_enough(sum(one.size for one in by_path.values()), fix.size, whole, says_fix=stated):
            found[id] = Undone(fix, path, by_path[path])
    return sorted(_without_repeats(found), key=lambda one: (list(files).index(one.path), one.reversal.line))


def _without_repeats(found: Mapping[str, Undone]) -> Iterator[Undone]:
    """Yield each undoing once. A merge, a cherry-pick or a backport does again what one commit did."""
    told: set[str] = set()
    for one in sorted(
        found.values(), key=lambda one: (one.fix.kind == "merge", -len(one.reversal.lines), -one.fix.time)
    ):
        if not one.reversal.lines <= told:
            told |= one.reversal.lines
            yield one


def _with_renames(files: dict[str, FileDiff]) -> dict[str, FileDiff]:
    """Pair deleted files with the new ones that hold their lines.

    Git shows a file that was moved but not yet added as one deleted and one new.
    """
    deleted = {path: file.hunks[0].removed for path, file in files.items() if file.is_deleted and file.hunks}
    for path in [path for path, file in files.items() if file.is_new and file.hunks][: _MAX_PAIRED * bool(deleted)]:
        lines = files[path].hunks[0].added
        shared = {old: len({*lines} & {*had}) / len({*lines, *had}) for old, had in list(deleted.items())[:_MAX_PAIRED]}
        if shared and shared[old := max(shared, key=shared.__getitem__)] >= 0.5:
            files[path] = replace(
                files.pop(old), hunks=hunks_between(deleted.pop(old), lines), old_path=old, is_deleted=False
            )
    return files


def _is_generated(file: Path) -> bool:
    if file.is_symlink() or not file.is_file() or ".." in file.parts:  # a diff may name any path
        return False
    try:
        with file.open("rb") as stream:
            return is_generated(stream.read(400).decode(errors="replace"))
    except OSError:
        return False
