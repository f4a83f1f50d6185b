"""`orgmem watch`: keeps the indexes current, names broken files, and raises events for commits and merges."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING

from orgmem.code_history.patience import Patience
from orgmem.errors import OrgmemError, Problem, StoreError
from orgmem.events.handling import handle_event
from orgmem.events.watch.file_changes import FolderChanges
from orgmem.events.watch.new_commits import NewCommits
from orgmem.git.repository import Repository
from orgmem.services import Services
from orgmem.store.lock import LockBusyError, exclusive
from orgmem.text.secrets.redaction import redact

if TYPE_CHECKING:
    from orgmem.events.types import EventReport

_TICK_SECONDS = 0.1
_HISTORY_SECONDS = 3.0


def watch(
    services: Services, on_event: Callable[[EventReport], object] | None = None, *, stop: threading.Event | None = None
) -> None:
    """Work in this thread until `stop` is set. Raises StoreError if this work tree is watched already."""
    stop = stop or threading.Event()
    files = FolderChanges(services.store.folder, _may_hold_records, services.reporter, recursive=True)
    with _only_watcher(services), closing(files), _head_changes(services) as head:
        commits, refresher = NewCommits(services.store.project), _Refresher(services)
        services.reporter.notice(f"Watching {services.store.folder}" + (" and new commits." if head else "."))
        is_history_behind = bool(head)
        while not stop.wait(_TICK_SECONDS):
            if files.take():
                with _carrying_on(services):
                    refresher.refresh()
            has_head_moved = bool(head and head.take())
            for event in commits.take() if has_head_moved else ():
                with _carrying_on(services):
                    report = handle_event(services, event)
                    if on_event:
                        on_event(report)
            if has_head_moved or is_history_behind:
                is_history_behind = False
                with _carrying_on(services):
                    is_history_behind = not _read_some_history(services)


def _read_some_history(services: Services) -> bool:
    """Read and embed commits for a few seconds, so that files and events need not wait. Tell whether that was all."""
    started = time.monotonic()
    services.history(Patience(seconds=_HISTORY_SECONDS)).embed()
    return time.monotonic() - started < _HISTORY_SECONDS


class _Refresher:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._broken: dict[str, Problem] = {}

    def refresh(self) -> None:
        """Bring the indexes up to date. Broken files are named first, since embedding may take a while."""
        services = self._services
        if not services.store.folder.is_dir():
            return
        problems = services.cache.read(lambda catalog: catalog.problems(), quiet=True)
        self._report([*problems, *services.config.read(quiet=True).problems])
        services.cache.read(services.indexes.complete, quiet=True)

    def _report(self, problems: list[Problem]) -> None:
        broken = {problem.path: problem for problem in reversed(problems) if problem.severity == "error"}
        for path in sorted(broken.keys() | self._broken.keys()):
            if path not in broken:
                exists = (self._services.store.project / path).exists()
                self._services.reporter.notice(f"{'Mended' if exists else 'Removed'}: {path}")
            elif broken[path] != self._broken.get(path):
                self._services.reporter.notice(f"Broken: {redact(str(broken[path]))}")
        self._broken = broken


@contextmanager
def _only_watcher(services: Services) -> Iterator[None]:
    """Hold the lock that lets one watcher run.

    The lock is in the cache, where `git clean` cannot take it from under its holder.
    """
    folder = services.cache.read(lambda catalog: catalog.folder, quiet=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive(folder / "watch.lock", 0))
        except LockBusyError:
            raise StoreError(
                f"`orgmem watch` is already running for {services.store.project}. One is enough."
            ) from None
        yield


@contextmanager
def _head_changes(services: Services) -> Iterator[FolderChanges | None]:
    """Watch for HEAD to move.

    Git locks HEAD, in this work tree's own git folder, to move its branch; a reftable rewrites its list.
    """
    folder = Repository(services.store.project).git_folder()
    if not folder:
        yield None
        return
    watched = folder / "reftable" if (folder / "reftable").is_dir() else folder
    with closing(FolderChanges(watched, _moves_head, services.reporter, recursive=False)) as changes:
        changes.follow()
        yield changes


@contextmanager
def _carrying_on(services: Services) -> Iterator[None]:
    """Tell of a fault and go on. A bad setting or a full disk may be mended while the watcher runs."""
    try:
        yield
    except OrgmemError as error:
        services.reporter.notice(str(error))


def _may_hold_records(path: PurePath, is_folder: bool) -> bool:
    """Tell whether a change matters.

    What a refresh writes (`index.json`, drafts in `.tmp`) does not, and nor do editors' swap files.
    """
    hidden = any(part.startswith(".") for part in path.parts)
    return not hidden and (is_folder or path.suffix.lower() in (".yaml", ".yml"))


def _moves_head(path: PurePath, is_folder: bool) -> bool:
    return path.name in ("HEAD", "HEAD.lock", "tables.list")
