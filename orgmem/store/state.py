"""The user's own SQLite database for one store. Unlike the cache, nothing can rebuild it, so it is never replaced."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from orgmem.errors import StateError
from orgmem.store.lock import wait_for
from orgmem.store.user_folders import data_folder, is_writable

# `migrations/N/*.sql` lead from version N - 1 to N. Released ones never change: add a folder and raise this.
VERSION = 2
WAIT_SECONDS = 20.0
# For work that can be left out. It must outlast another command, which locks out even readers as it opens or closes.
BRIEF_WAIT_SECONDS = 1.0
_MIGRATIONS = Path(__file__).with_name("migrations")
_APPLICATION_ID = 0x6F72676D  # "orgm"
ELSEWHERE = "Set ORGMEM_STATE_FILE to use another file."
RECOVER = "Restore a backup, try `.recover` in sqlite3, or move it away to start an empty one."
_LOCKED = "is locked by another program. Close that program, or try again later."


class StateDatabase:
    """Opened on first use, then kept open. Threads take turns on the one connection."""

    def __init__(self, project: Path, chosen: Callable[[], str | os.PathLike[str] | None]) -> None:
        self._project, self._chosen = project, chosen
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_as: tuple[Path, int, int] | None = None  # file, inode and process

    def path(self, *, create: bool = False) -> Path:
        chosen = self._chosen()
        if chosen:
            return Path(chosen).expanduser().absolute()
        return data_folder(self._project, create=create) / "state.db"

    @property
    def exists(self) -> bool:
        return self._is_open() or os.path.exists(self.path())

    @contextmanager
    def reading(self, wait: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
        """Hold one consistent view. It waits for no writer."""
        with self._transaction("BEGIN", wait) as connection:
            yield connection

    @contextmanager
    def writing(self, wait: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
        """Hold a transaction: all or nothing. Inside another `writing` it is part of that one."""
        with self._transaction("BEGIN IMMEDIATE", wait) as connection:
            yield connection

    def prepare(self) -> Path:
        """Create and migrate the file, for a library that opens its own connection to it."""
        with self.reading():
            assert self._opened_as
            return self._opened_as[0]

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = self._opened_as = None

    @contextmanager
    def _transaction(self, begin: str, wait: float) -> Iterator[sqlite3.Connection]:
        with self._taking_turn(wait):
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
            try:
                connection = self._connection if self._connection and self._is_open() else self._open(wait)
                self._begin(connection, begin, wait)
                with connection:
                    yield connection
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise  # a bug of ours, and no fault of the file
            except sqlite3.DatabaseError as error:
                self.close()
                raise StateError(_explain(self.path(), error)) from error

    @contextmanager
    def _taking_turn(self, wait: float) -> Iterator[None]:
        """Return this thread's connection.

        A thread that waits for a locked file must not hold up one that would rather go without.
        """
        if not self._lock.acquire(timeout=wait):
            raise StateError(f"{self.path()} is locked by another thread. Try again later.")
        try:
            yield
        finally:
            self._lock.release()

    def _is_open(self) -> bool:
        """Tell whether the connection can still be used.

        A deleted file would swallow writes, and a connection must not cross a fork.
        """
        if not self._opened_as:
            return False
        file, inode, process = self._opened_as
        try:
            return (file.stat().st_ino, os.getpid()) == (inode, process)
        except OSError:
            return False

    def _open(self, wait: float) -> sqlite3.Connection:
        self.close()
        file = _writable(self.path(create=True))
        connection = sqlite3.connect(file, timeout=0.05, isolation_level=None, check_same_thread=False)
        try:
            version = self._version(connection, file, wait)
            self._begin(connection, "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON", wait)
            if version < VERSION:
                self._begin(connection, "BEGIN IMMEDIATE", wait)
                with connection:
                    _migrate(connection, connection.execute("PRAGMA user_version").fetchone()[0])
        except BaseException:
            connection.close()
            raise
        self._connection, self._opened_as = connection, (file, file.stat().st_ino, os.getpid())
        return connection

    def _version(self, connection: sqlite3.Connection, file: Path, wait: float) -> int:
        """Read before anything is written, so that a file that is not ours stays as it is."""
        self._begin(connection, "SAVEPOINT look; SELECT count(*) FROM sqlite_master", wait)
        with connection:
            version, owner, tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
            ).fetchone()
        if tables and owner != _APPLICATION_ID:
            raise StateError(f"{file} is another program's database, and was left as it is. {ELSEWHERE}")
        if version > VERSION:
            raise StateError(f"{file} was written by a newer orgmem (schema {version}). Upgrade orgmem to open it.")
        return int(version)

    def _begin(self, connection: sqlite3.Connection, statements: str, wait: float) -> None:
        if not wait_for(connection, statements, wait):
            raise StateError(f"{self.path()} {_LOCKED}")


def _writable(file: Path) -> Path:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing any descriptor of an open database would drop this process's locks on it, so only a new one is opened.
        if not file.exists():
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        if file.is_dir():
            raise StateError(f"{file} is a folder, but must name a database file. {ELSEWHERE}")
        if not (is_writable(file) and is_writable(file.parent)):
            raise StateError(f"Cannot write {file}: it or its folder is read-only. {ELSEWHERE}")
    except OSError as error:
        raise StateError(f"Cannot write {file}: {error.strerror}. {ELSEWHERE}") from error
    return file


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for step in range(version + 1, VERSION + 1):
        for script in sorted((_MIGRATIONS / str(step)).glob("*.sql")):
            # `executescript` would commit, and a migration must be whole or absent.
            statement = ""
            for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
                statement = statement + line
                if sqlite3.complete_statement(statement):
                    connection.execute(statement)
                    statement = ""
        connection.execute(f"PRAGMA user_version = {step}")
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")


def _explain(file: Path, error: sqlite3.DatabaseError) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{file} is damaged ({error}), and was left as it is. {RECOVER}"
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return f"{file} {_LOCKED}"
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"Cannot use {file}: {error}. Is the disk full?"
    return f"Cannot use {file}: {error}. {ELSEWHERE}"
