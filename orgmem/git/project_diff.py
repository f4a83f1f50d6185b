"""The part of a diff that concerns one project, which may be a folder of a larger repository."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from orgmem.git.diffs import FileDiff, from_project, parse_diff
from orgmem.git.file_text import read_text
from orgmem.git.work_tree import work_tree_of


def project_files(diff: str, project: Path) -> dict[str, FileDiff]:
    """Parse a diff into the project's files, by their paths from its folder. Raises InvalidQueryError.

    A diff does not say whether its paths start at the project or at the top of the repository. A file is left out
    only if the work tree shows that it lies elsewhere.
    """
    files = parse_diff(diff)
    top = work_tree_of(project)
    if not top or top == project:
        return files
    inside = {
        from_project(path, project): replace(file, old_path=from_project(file.old_path, project))
        for path, file in files.items()
        if from_project(path, project) != path
    }
    own = {}
    for path, file in files.items():
        if from_project(path, project) != path:
            continue
        may_be_foreign = bool(inside) or _has_change(top, path, file)
        if not may_be_foreign or _has_change(project, path, file):
            own[path] = file
    return own | inside


def _has_change(folder: Path, path: str, file: FileDiff) -> bool:
    """Tell whether the file at this path is as the change leaves it."""
    exists = os.path.lexists(folder / path)
    if file.is_deleted:
        return not exists
    if not exists:
        return False
    text = read_text(folder, path)
    if not text:
        return True
    lines = {line.strip() for line in text.split("\n")}
    return all(line.strip().removeprefix("\ufeff") in lines for _, line in file.added)
