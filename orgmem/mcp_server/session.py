"""The store that one client works with, opened when it is first needed and kept open, model and all."""

import os
import threading
from pathlib import Path

from orgmem import InvalidQueryError, Memory, Reporter, StoreNotFoundError
from orgmem.git.work_tree import clone_of, work_tree_of
from orgmem.records.ids import random_suffix
from orgmem.store.layout import STORE, find_project


class Notices(Reporter):
    """Kept by thread, so that each of several parallel calls gets its own."""

    def __init__(self) -> None:
        self._local = threading.local()

    def notice(self, message: str) -> None:
        vars(self._local).setdefault("messages", []).append(message)

    def take(self) -> list[str]:
        return list(dict.fromkeys(vars(self._local).pop("messages", ())))


class Session:
    def __init__(self, root: str | None, *, private: bool = False) -> None:
        self._private = private
        self.id = f"agent-{random_suffix(10)}"
        self.notices = Notices()
        self._root = root or os.environ.get("ORGMEM_ROOT")
        self._memories: dict[Path | None, Memory] = {}  # by worktree; None is where the server started
        self._opening = threading.Lock()
        self._call = threading.local()

    @property
    def memory(self) -> Memory:
        """The memory of the worktree that this call is about. In a repository without a store, it has the history."""
        project = getattr(self._call, "project", None)
        with self._opening:
            for gone in [key for key, memory in self._memories.items() if not (memory.root / STORE).is_dir()]:
                self._memories.pop(gone).close()
            if project not in self._memories:
                self._memories[project] = self._open(project)
            return self._memories[project]

    def follow(self, cwd: str | None, paths: list[str]) -> None:
        """Make this call use the store of the worktree that holds `cwd` or, without a `cwd`, one of the paths.

        Only other worktrees of the server's own clone count, and a server that was given a root stays there.
        The choice lasts for one call, because subagents in different worktrees share a server.
        """
        self._call.project = None
        if cwd and not (os.path.isabs(cwd) and os.path.isdir(cwd)):
            raise InvalidQueryError("cwd: must be the absolute path of a folder that exists.")
        start = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".").resolve()
        if self._root:
            return
        own_worktree = work_tree_of(start)
        if not own_worktree:
            return
        places = [cwd] if cwd else [path for path in paths if os.path.isabs(path) and "\0" not in path]
        for place in places:
            worktree = work_tree_of(Path(os.path.realpath(place)))
            if not worktree or worktree == own_worktree:
                continue
            if clone_of(worktree).resolve() == clone_of(own_worktree).resolve():
                self._call.project = find_project(worktree / start.relative_to(own_worktree))
                if not self._call.project:
                    self.notices.notice(f"The worktree {worktree} has no {STORE}, so this call uses {own_worktree}.")
                return

    def require_store(self) -> None:
        """Raise StoreNotFoundError unless there is a store to write to. Starting one is the team's decision."""
        root = self.memory.root
        if not (root / STORE).is_dir():
            raise StoreNotFoundError(f"There is no {STORE} in {root}. The user can run `orgmem init` to start one.")

    def project_paths(self, paths: list[str]) -> list[str]:
        """Return paths relative to the project. Agents mostly hold absolute paths, and records relative ones."""
        root = self.memory.root

        def relative(path: str) -> str:
            real = Path(os.path.realpath(path)) if os.path.isabs(path) and "\0" not in path else None
            return real.relative_to(root).as_posix() if real and real.is_relative_to(root) else path

        return [relative(path) for path in paths]

    def _open(self, project: Path | None) -> Memory:
        start = project or self._root or os.environ.get("CLAUDE_PROJECT_DIR") or None
        try:
            return Memory.open(
                start, search_parents=not self._root, optional=True, private=self._private, reporter=self.notices
            )
        except StoreNotFoundError as error:
            raise StoreNotFoundError(
                f"{error} This server need not be restarted for that. If the folder is wrong, the user can add "
                "`--root DIR` to the server's arguments."
            ) from None
