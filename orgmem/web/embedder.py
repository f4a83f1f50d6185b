"""Embedding records on a thread of its own, so that no search waits for it."""

import threading

from orgmem import Memory, OrgmemError, Reporter

# The team's records and the private ones have an index each. The second reuses the vectors that the first made.
_ONE_AT_A_TIME = threading.Lock()


class Embedder(Reporter):
    """Takes over from the searches of `memory` whenever many records lack vectors."""

    def __init__(self, memory: Memory) -> None:
        self._services, self._has_failed = memory._team, False
        self._busy = threading.Lock()
        self._progress = (0, 0)
        self._services.searcher.embed_elsewhere = self.start

    def start(self) -> bool:
        """Start embedding in the background.

        Return false after a failure. Searches then embed for themselves, and so tell their callers what is wrong.
        """
        if not self._has_failed and self._busy.acquire(blocking=False):
            self._progress = (0, 0)
            threading.Thread(target=self._embed, daemon=True).start()
        return not self._has_failed

    def state(self) -> dict[str, int]:
        done, total = self._progress
        return {"running": self._busy.locked(), "done": done, "total": total}

    def notice(self, message: str) -> None:
        self._services.reporter.notice(message)

    def progress(self, task: str, done: int, total: int) -> None:
        self._services.reporter.progress(task, done, total)
        if task == "Embedding":
            self._progress = (done, total)

    def _embed(self) -> None:
        root, private, embedded = self._services.store.project, self._services.allows_private, 0
        try:
            with _ONE_AT_A_TIME, Memory.open(root, search_parents=False, private=private, reporter=self) as twin:
                embedded = twin._cache.read(twin._services.indexes.complete, quiet=True)
        except (OrgmemError, OSError) as error:
            self.notice(f"Embedding has stopped. {error}")
        finally:
            self._has_failed = not embedded
            self._busy.release()
