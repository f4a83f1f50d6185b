"""Noticing that a folder's files have changed, once they have come to rest."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path, PurePath

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from orgmem.reporting import Reporter

_QUIET_SECONDS = 0.3
_LONGEST_WAIT_SECONDS = 5.0
_POLL_SECONDS = 2.0
# Linux also reports opening and closing, which every refresh does.
_WRITES = ("created", "modified", "moved", "deleted")


class FolderChanges(FileSystemEventHandler):
    """`matters` is asked about each changed path, relative to the folder, and whether it is a folder itself."""

    def __init__(
        self, folder: Path, matters: Callable[[PurePath, bool], bool], reporter: Reporter, *, recursive: bool
    ) -> None:
        self._folder, self._matters, self._reporter, self._recursive = folder, matters, reporter, recursive
        self._observer: BaseObserver | None = None
        self._inode: int | None = None
        self._polled_at: float | None = None
        self._turn = threading.Lock()
        self._burst: tuple[float, float] | None = None  # the times of its first and latest change

    def on_any_event(self, event: FileSystemEvent) -> None:
        if event.event_type not in _WRITES or (event.is_directory and event.event_type == "modified"):
            return
        for path in (PurePath(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path):
            if path.is_relative_to(self._folder) and self._matters(path.relative_to(self._folder), event.is_directory):
                self._note_change()

    def take(self) -> bool:
        """Tell whether a burst of changes has ended, or gone on for long, since this last said so."""
        self.follow()
        now = time.monotonic()
        with self._turn:
            if self._polled_at is not None and now - self._polled_at > _POLL_SECONDS:
                self._polled_at = now
                return True
            if self._burst and (now - self._burst[1] > _QUIET_SECONDS or now - self._burst[0] > _LONGEST_WAIT_SECONDS):
                self._burst = None
                return True
        return False

    def follow(self) -> None:
        """Start watching, or start again: a branch switch can remove the folder and bring back another."""
        try:
            inode = self._folder.stat().st_ino
        except OSError:
            inode = None
        alive = not self._observer or all(emitter.is_alive() for emitter in self._observer.emitters)
        if self._polled_at is not None or (inode == self._inode and alive):
            return
        self.close()
        self._inode = inode
        if inode is not None:
            self._start()
        self._note_change()

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
        self._observer = None

    def _start(self) -> None:
        observer = Observer()
        try:
            observer.schedule(self, str(self._folder), recursive=self._recursive)
            observer.start()
        except FileNotFoundError:
            self._inode = None
        except OSError as error:
            self._reporter.notice(f"Cannot watch {self._folder} ({error}); looking every {_POLL_SECONDS:g} s instead.")
            self._polled_at = time.monotonic()
        else:
            self._observer = observer

    def _note_change(self) -> None:
        now = time.monotonic()
        with self._turn:
            self._burst = (self._burst[0] if self._burst else now, now)
