"""The tracked files that a sparse checkout leaves out of the work tree."""

from __future__ import annotations

import os
from pathlib import Path

from orgmem.errors import StoreError
from orgmem.git.run import git
from orgmem.git.work_tree import work_tree_of


def left_out_files(path: Path) -> set[Path]:
    """Return the files at or under `path` that git tracks and a sparse checkout leaves out."""
    top = work_tree_of(path)
    if not top or not _may_be_sparse(top):
        return set()
    listing = git(top, "ls-files", "-z", "-t", "--", f":(literal){path.relative_to(top).as_posix()}")
    if not listing.ok:
        raise StoreError(f"Cannot tell which files this sparse checkout leaves out: {listing.error}")
    skipped = (top / row.removeprefix("S ") for row in listing.names if row.startswith("S "))
    return {file for file in skipped if not os.path.lexists(file)}


def explain_left_out(path: Path, folder: Path) -> str:
    """Say that `path` is left out, and how to check out the `folder` that holds it."""
    top = work_tree_of(folder) or folder
    wanted = path if folder == top else folder
    return (
        f"Git has {path.relative_to(top).as_posix()}, but this sparse checkout leaves it out. "
        f"Run `git sparse-checkout add {wanted.relative_to(top).as_posix()}` in {top}."
    )


def _may_be_sparse(top: Path) -> bool:
    """Look for the work tree's list of patterns, so that an ordinary checkout starts no git process."""
    git_folder = top / ".git"
    if git_folder.is_file():  # a linked worktree or a submodule
        git_folder = top / os.fsdecode(git_folder.read_bytes()).removeprefix("gitdir:").strip()
    return os.path.exists(git_folder / "info" / "sparse-checkout")
