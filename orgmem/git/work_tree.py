"""Finding a repository without starting git. Every command imports this."""

from __future__ import annotations

import os
from pathlib import Path


def work_tree_of(folder: Path) -> Path | None:
    """Return the top of the work tree that holds `folder`. In a linked worktree `.git` is a file."""
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def clone_of(top: Path) -> Path:
    """Return the git folder that all of a clone's worktrees share."""
    own = _git_folder(top)
    try:
        return (own / (own / "commondir").read_text(encoding="utf-8").strip()).resolve()
    except (OSError, ValueError):
        return own


def _git_folder(top: Path) -> Path:
    """Return a work tree's own git folder. In a linked worktree or a submodule, `.git` is a file that names it."""
    try:
        return (top / (top / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()).resolve()
    except (OSError, ValueError):
        return top / ".git"


def plain_head(top: Path) -> str:
    """Return HEAD's commit if git keeps it in plain files, as it mostly does. Otherwise only git can tell."""
    try:
        head = (_git_folder(top) / "HEAD").read_text(encoding="utf-8").strip()
        if head.startswith("ref: refs/heads/"):
            head = _branch_tip(clone_of(top), head.removeprefix("ref: "))
    except (OSError, ValueError):
        return ""
    return head if len(head) in (40, 64) and head.isalnum() else ""


def _branch_tip(clone: Path, ref: str) -> str:
    if (clone / ref).is_file():
        return (clone / ref).read_text(encoding="ascii").strip()
    before, found, _ = (clone / "packed-refs").read_text(encoding="utf-8").partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""
