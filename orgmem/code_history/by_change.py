"""What the history says of a change: the fixes that it undoes, and the earlier fixes of the lines that it touches."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from orgmem.code_history.file_fixes import FileFix, FileFixes
from orgmem.code_history.index import Commit
from orgmem.code_history.lines import net_edits, size_of
from orgmem.code_history.nearby import Nearby, Surroundings, best_nearby
from orgmem.code_history.recognition import is_generated, kind_of, says_fix
from orgmem.code_history.renamed_names import Respeller
from orgmem.code_history.undoing import Change, Reversal, is_enough
from orgmem.git.diffs import FileDiff, hunks_between
from orgmem.git.file_text import read_text

_CHECK = re.compile(r"(?:\}?else ?)?(?:el)?(?:if|unless|guard|assert|try|except|catch|raise|throw)")
_MAX_PAIRED = 50


class Undone(NamedTuple):
    fix: Commit
    path: str
    reversal: Reversal

    @property
    def action(self) -> str:
        commit = self.fix.id[:7]
        if self.fix.is_revert and not self.fix.is_merge:
            return f"does again what {commit} reverted"
        if self.reversal.restores:
            return f"puts back what {commit} fixed"
        if any(map(_CHECK.match, self.reversal.lines)):
            return f"removes the check that {commit} added"
        return f"removes what {commit} added"


class Findings(NamedTuple):
    """`undone` is in the order of the change, and `earlier` is best first."""

    undone: list[Undone]
    earlier: list[Nearby]


def examine(history: FileFixes, top: Path, files: Mapping[str, FileDiff]) -> Findings:
    """Compare a change with the fixes of its source files. Paths are from the top of the work tree."""
    files = _with_renames({path: file for path, file in files.items() if kind_of(path) == "source"})
    edits = dict(zip(files, net_edits([file.hunks for file in files.values()]), strict=True))
    texts = {path: read_text(top, path) or "" for path, file in files.items() if edits[path] and not file.is_deleted}
    paths = [path for path, text in texts.items() if not is_generated(text[:400])]
    fixes = history.of(files[path].old_path or path for path in paths)
    added_anywhere = [line for own in edits.values() for edit in own for line in edit.added]

    # By commit and size, since the fix inside a squash merge counts apart from the whole of it.
    reversals: dict[tuple[str, int], list[tuple[FileFix, str, Reversal]]] = {}
    nearby: list[Nearby] = []
    for path in paths:
        change = Change(edits[path], added_anywhere)
        surroundings = Surroundings(path, edits[path], files[path].hunks, texts[path])
        respeller = Respeller(surroundings.lines, surroundings.former_text)
        for fix in fixes[files[path].old_path or path]:
            fix = fix._replace(edits=respeller.respelt(fix.edits))
            reversal = change.reversal_of(fix.edits)
            if reversal:
                reversals.setdefault((fix.commit.id, fix.size), []).append((fix, path, reversal))
            nearby += surroundings.fixed_by(fix)

    change_size = sum(map(size_of, edits.values()))
    undone = list(_without_repeats(list(filter(None, (_undone(found, change_size) for found in reversals.values())))))
    order = list(files)
    undone.sort(key=lambda found: (order.index(found.path), found.reversal.line))
    return Findings(undone, best_nearby(nearby, {line for found in undone for line in found.reversal.lines}))


def _undone(reversals: list[tuple[FileFix, str, Reversal]], change_size: int) -> Undone | None:
    """Return the undoing of one fix, at the file where most of it is reversed, if enough of it is."""
    fix, path, largest = max(reversals, key=lambda found: found[2].size)
    size = sum(reversal.size for _, _, reversal in reversals)
    is_stated = fix.commit.is_revert or says_fix(fix.commit.message)
    return Undone(fix.commit, path, largest) if is_enough(size, fix.size, change_size, says_fix=is_stated) else None


def _without_repeats(found: list[Undone]) -> Iterator[Undone]:
    """Yield each undoing once. A merge, a cherry-pick or a backport does again what one commit did."""
    told: set[str] = set()
    for undone in sorted(
        found, key=lambda undone: (undone.fix.is_merge, -len(undone.reversal.lines), -undone.fix.time)
    ):
        if not undone.reversal.lines <= told:
            told |= undone.reversal.lines
            yield undone


def _with_renames(files: dict[str, FileDiff]) -> dict[str, FileDiff]:
    """Pair deleted files with the new ones that hold their lines, as git does only once both are added."""
    deleted = {path: file.hunks[0].removed for path, file in files.items() if file.is_deleted and file.hunks}
    new_paths = [path for path, file in files.items() if file.is_new and file.hunks]
    for path in new_paths[:_MAX_PAIRED]:
        lines = files[path].hunks[0].added
        shares = {old: _share_in_common(lines, deleted[old]) for old in list(deleted)[:_MAX_PAIRED]}
        old_path = max(shares, key=shares.__getitem__, default="")
        if old_path and shares[old_path] >= 0.5:
            hunks = hunks_between(deleted.pop(old_path), lines)
            files[path] = replace(files.pop(old_path), hunks=hunks, old_path=old_path, is_deleted=False)
    return files


def _share_in_common(first: list[str], second: list[str]) -> float:
    return len(set(first) & set(second)) / len({*first, *second})
