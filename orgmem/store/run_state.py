"""How far the run of a procedure has got. Kept in the user's data folder, so it outlives the process."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from orgmem.errors import StoreError
from orgmem.store.atomic import drafted
from orgmem.store.lock import LockBusyError, exclusive
from orgmem.store.user_folders import data_folder, path_key, writing_data

# Long enough that of two runs started at the same instant, one gets the lock.
_LOCK_SECONDS = 0.2


@dataclass
class Progress:
    run: str
    started: str
    content: str
    """The version of the plan that this is progress through."""
    results: list[str] = field(default_factory=list)
    ran: bool = False
    """The present task's `run` has succeeded, so only its `check` is left."""
    failure: str = ""


class RunState:
    """One procedure's unfinished run in one work tree. Only with `create` is anything written."""

    def __init__(self, project: Path, id: str, *, create: bool) -> None:
        folder = data_folder(project, create=create) / "runs"
        self._file = folder / f"{id}.{path_key(project)}.json"
        # Worktrees share the lock: what a procedure acts on is usually outside all of them.
        self._lock = folder / f"{id}.lock"

    @contextmanager
    def claimed(self) -> Iterator[bool]:
        """Keep other runs of the procedure out. Gives False if one is under way."""
        with writing_data(self._file):
            self._lock.parent.mkdir(exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(exclusive(self._lock, _LOCK_SECONDS))
                held = True
            except LockBusyError:
                held = False
            yield held

    def load(self) -> Progress | None:
        """Return the saved progress.

        Raises StoreError if it is damaged, since starting over would repeat steps unasked.
        """
        try:
            progress = Progress(**json.loads(self._file.read_bytes()))
            if not isinstance(progress.results, list):
                raise TypeError("results")
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError) as error:
            raise StoreError(f"Cannot read the interrupted run in {self._file}. Start over with --restart.") from error
        return progress

    def save(self, progress: Progress) -> None:
        with writing_data(self._file), drafted(self._file.parent, json.dumps(asdict(progress)).encode()) as draft:
            os.replace(draft, self._file)

    def clear(self) -> None:
        with writing_data(self._file):
            self._file.unlink(missing_ok=True)
