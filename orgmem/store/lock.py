"""A lock that works between processes and threads, on every system, and dies with its holder.

It is an exclusive SQLite transaction: SQLite is loaded anyway, while importing `filelock` takes 50 ms.
"""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from orgmem.errors import StoreError


class LockBusyError(StoreError):
    """The lock works, but its holder did not let go in time."""


@contextmanager
def exclusive(path: Path, timeout: float) -> Iterator[None]:
    """Hold the lock at `path`, waiting up to `timeout` seconds for it."""
    with ExitStack() as stack:
        try:
            if path.is_symlink() or (path.exists() and path.stat().st_size):
                path.unlink(missing_ok=True)  # ours is always empty, so this one came with the checkout
            connection = stack.enter_context(closing(sqlite3.connect(path, timeout=0, isolation_level=None)))
            held = wait_for(connection, "PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE", timeout)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"Cannot lock {path}: {error}. Is the folder read-only?") from error
        if not held:
            raise LockBusyError(f"Another orgmem process has held {path} for {timeout:g} s. Try again later.")
        yield


def wait_for(connection: sqlite3.Connection, statements: str, timeout: float) -> bool:
    """Run statements that need a lock, until they get it. Unlike SQLite's own wait, Ctrl-C ends this one."""
    deadline, pause = time.monotonic() + timeout, 0.002
    while True:
        try:
            for statement in statements.split(";"):
                connection.execute(statement)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise
            if time.monotonic() > deadline:
                return False
            time.sleep(pause)
            pause = min(pause * 1.5, 0.05)
        else:
            return True
