"""What the next commit would hold."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from orgmem.git.repository import Repository
from orgmem.git.work_tree import work_tree_of


class Staging(Repository):
    def hook_index(self) -> Path | None:
        """Return the index that git handed to a commit hook of this work tree.

        With `-a` or a path it is a temporary one.
        """
        name, top = os.environ.get("GIT_INDEX_FILE"), work_tree_of(self.folder)
        own = self.git_folder() if name else None
        if not (name and top and own):
            return None
        return top / name if (top / name).parent.resolve() == own.resolve() else None

    def copy(self, paths: Sequence[str], target: Path) -> Path:
        """Write the staged files at or under `paths`, and return this folder's place in `target`. Raises GitError."""
        index = self.hook_index()
        env = {"GIT_INDEX_FILE": str(index)} if index else {}
        wanted = [f":(literal){path}" for path in paths]
        rows = self._checked(self._git("ls-files", "-z", "-t", paths=wanted, env=env), "ls-files").names
        # `git add --intent-to-add` makes an entry that no commit takes.
        intended = self._git("diff-files", "-z", "--name-only", "--relative", "--diff-filter=A", paths=wanted, env=env)
        names = b"\0".join(map(os.fsencode, {row[2:] for row in rows} - set(intended.names)))
        sparse = ["--ignore-skip-worktree-bits"] if any(row.startswith("S") for row in rows) else []
        options = (f"--prefix={target.as_posix()}/", *sparse, "-z", "--stdin")
        self._checked(self._git("checkout-index", *options, input=names, env=env), "checkout-index")
        return target / self.folder.relative_to(work_tree_of(self.folder) or self.folder)
