"""Finding a repository without starting git. Every command imports this."""

from __future__ import annotations

import os
from pathlib import Path


def work_tree_of(folder: Path) -> Path | None:
    """Return the top of the work tree that holds `folder`. In a linked worktree `.git` is a file."""
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def clone_of(top: Path) -> Path:
    """Return the git folder that all of a clone's worktrees share."""
    try:
        own = top / (top / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        return (own / (own / "commondir").read_text(encoding="utf-8").strip()).resolve()
    except (OSError, ValueError):
        return top / ".git"
