"""The store that one client works with, opened when it is first needed and kept open, model and all."""

import os
import threading
from pathlib import Path

from orgmem import Memory, Reporter, StoreNotFoundError
from orgmem.records.ids import random_suffix
from orgmem.store.layout import STORE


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
        self._memory: Memory | None = None
        self._opening = threading.Lock()

    @property
    def memory(self) -> Memory:
        """Raises StoreNotFoundError for as long as there is no store."""
        with self._opening:
            if self._memory and not (self._memory.root / STORE).is_dir():
                self._memory.close()
                self._memory = None
            self._memory = self._memory or self._open()
            return self._memory

    def project_paths(self, paths: list[str]) -> list[str]:
        """Agents mostly hold absolute paths, and records relative ones."""
        root = self.memory.root

        def relative(path: str) -> str:
            real = Path(os.path.realpath(path)) if os.path.isabs(path) and "\0" not in path else None
            return real.relative_to(root).as_posix() if real and real.is_relative_to(root) else path

        return [relative(path) for path in paths]

    def _open(self) -> Memory:
        start = self._root or os.environ.get("CLAUDE_PROJECT_DIR") or None
        try:
            return Memory.open(start, search_parents=not self._root, private=self._private, reporter=self.notices)
        except StoreNotFoundError as error:
            raise StoreNotFoundError(
                f"{error} This server need not be restarted for that. If the folder is wrong, the user can add "
                "`--root DIR` to the server's arguments."
            ) from None
