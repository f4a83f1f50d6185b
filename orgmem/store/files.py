"""The store's files: listing, reading, and writing them so that nothing is lost."""

from __future__ import annotations

import hashlib
import os
import stat
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from orgmem.errors import ConflictError, InvalidRecordError, Problem, StoreError
from orgmem.git.left_out import explain_left_out, left_out_files
from orgmem.records.document import TOO_BIG
from orgmem.records.kinds import KINDS, MAX_RECORD_BYTES
from orgmem.store.atomic import drafted, sweep_drafts, sync_all, sync_folder
from orgmem.store.layout import PRIVATE, SIGNALS, STORE, inner_path, is_private
from orgmem.store.lock import exclusive
from orgmem.store.scanning import Scanner, Stamp, read_file
from orgmem.store.user_folders import data_folder, is_writable

OWN_FOLDERS = (*(kind.folder for kind in KINDS), SIGNALS)
# Holds the lock and half-written files. It ignores itself, so git never sees either.
_SCRATCH = ".tmp"
_LOCK_SECONDS = 300
_BATCH_FILES = 500
_FOLDER_DEPTH = 4  # a new folder, such as `episodes/2026/02`, is itself a new name in the one above


class _Batch(NamedTuple):
    waiting: dict[str, tuple[str, Path, Path]]  # store path, draft and target
    folders: set[Path]
    drafts: ExitStack
    checked_folders: set[str]  # that exist, and are behind no link


class Store:
    """`.claude/memory` of one project. Paths are relative to it, with forward slashes.

    An absolute path names one of the user's private files, which lie in the data folder in the same layout.
    """

    def __init__(self, project: Path) -> None:
        self.project = project
        self.folder = Path(os.path.realpath(project / STORE))
        if not self.folder.is_relative_to(project) or ".git" in self.folder.relative_to(project).parts:
            raise StoreError(f"{project / STORE} is a link to {self.folder}, outside the project's files.")
        self._lock = threading.RLock()
        self._scanner = Scanner(self.folder)
        self._locked = False
        self._listing: dict[str, Stamp] | None = None  # the last scan, while the lock has been held since
        self._touched: set[str] = set()
        self._batch: _Batch | None = None
        self._left_out: set[Path] | None = None  # kept while the lock is held
        self._originals: dict[str, bytes | None] | None = None

    @staticmethod
    def shown(path: str) -> str:
        """Return a store path as users see it: relative to the project."""
        return path if is_private(path) else f"{STORE}/{path}"

    def private_folder(self, *, create: bool = False) -> Path:
        return data_folder(self.project, create=create) / PRIVATE

    def private_path(self, path: str) -> str:
        return f"{self.private_folder(create=True).as_posix()}/{path}"

    @property
    def writable(self) -> bool:
        return is_writable(self.folder)

    def scan(self) -> dict[str, Stamp]:
        """Return every file that may be a record or a signal.

        While the lock is held no other writer can act, so a second scan looks only at what this one wrote.
        """
        found = self._scanner.scan() if self._listing is None else self._scanner.amended(self._listing, self._touched)
        self._listing, self._touched = found if self._locked else None, set()
        return found

    def scan_private(self) -> dict[str, Stamp]:
        folder = self.private_folder()
        return {f"{folder.as_posix()}/{path}": stamp for path, stamp in Scanner(folder).scan().items()}

    def read(self, path: str, limit: int = MAX_RECORD_BYTES) -> bytes:
        """Return a file's bytes. Raises FileNotFoundError, or InvalidRecordError if it may not or cannot be read."""
        return read_bounded(path if is_private(path) else f"{self.folder}/{path}", self.shown(path), limit)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the store's one lock around a whole read-modify-write. It may be nested."""
        with self._lock:
            if self._locked:
                yield
                return
            with self._writing(_SCRATCH):
                scratch = self._scratch()
            with exclusive(scratch / "lock", _LOCK_SECONDS), ExitStack() as stack:
                private = self.private_folder()
                if is_writable(private):  # every worktree of a clone writes to it
                    stack.enter_context(exclusive(private / ".lock", _LOCK_SECONDS))
                    sweep_drafts(private / _SCRATCH)
                sweep_drafts(scratch)
                try:
                    self._locked = True
                    yield
                finally:
                    self._locked, self._listing, self._left_out = False, None, None

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Create many files at once.

        Files created inside wait for the disk together. They may not appear until it ends, and are durable then.
        """
        with self.locked():
            self._batch = batch = _Batch({}, set(), ExitStack(), set())
            try:
                yield
            finally:
                self._batch = None
                self._publish(batch)
                sync_all(folders=batch.folders.union(*(folder.parents[:_FOLDER_DEPTH] for folder in batch.folders)))

    @contextmanager
    def journal(self) -> Iterator[dict[str, bytes | None]]:
        """Collect what each record or signal file held before its first change in here. None means no file."""
        with self.locked():
            self._originals = {}
            try:
                yield self._originals
            finally:
                self._originals = None

    def content_of(self, path: str) -> bytes | None:
        """Return a file's bytes, or None if there is no such file."""
        try:
            return self.read(path)
        except FileNotFoundError:
            return None

    def create(self, path: str, text: str) -> None:
        """Write a new file. Raises ConflictError if the name is taken."""
        with self._lock, self._writing(path):
            target = self._target(path)
            batch = self._batch
            if not batch:
                with self._draft(path, text) as draft:
                    self._link(path, draft, target)
                sync_folder(target.parent)
                return
            # Only the file system knows whether names that differ in case or accents are one name.
            name = unicodedata.normalize("NFD", path).casefold()
            if name in batch.waiting or len(batch.waiting) >= _BATCH_FILES:
                self._publish(batch)
            self._refuse_taken(path, target)
            batch.waiting[name] = path, batch.drafts.enter_context(self._draft(path, text, durable=False)), target

    def _publish(self, batch: _Batch) -> None:
        """Give the batch's drafts their names. No file gets its name before its content is on the disk."""
        waiting = list(batch.waiting.values())
        batch.waiting.clear()
        with self._writing(_SCRATCH), batch.drafts:
            sync_all(files=[draft for _, draft, _ in waiting])
            for path, draft, target in waiting:
                try:
                    self._link(path, draft, target)
                except ConflictError as error:  # not the fault of the file that is being created now
                    raise StoreError(f"{error} Another program wrote it just now. Run the command again.") from None
                batch.folders.add(target.parent)

    def _link(self, path: str, draft: Path, target: Path) -> None:
        try:
            os.link(draft, target)
        except OSError:
            # Some file systems have no hard links; there the lock alone keeps the name free.
            self._refuse_taken(path, target)
            os.replace(draft, target)

    def _refuse_taken(self, path: str, target: Path) -> None:
        if os.path.lexists(target):
            raise ConflictError(f"{self.shown(path)} already exists.") from None

    def replace(self, path: str, text: str, *, durable: bool = True) -> None:
        """Write a file whole or not at all. Derived files need not be `durable`."""
        with self._writing(path), self._draft(path, text, durable=durable) as draft:
            target = self._target(path)
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(target.stat().st_mode))
            os.replace(draft, target)
            if durable:
                sync_folder(target.parent)

    def move(self, path: str, new_path: str) -> bool:
        """Move a file, unless the new name is taken."""
        with self._writing(new_path):
            target = self._target(new_path)
            if os.path.lexists(target):
                return False
            os.rename(self._target(path), target)
            return True

    def remove(self, path: str) -> None:
        with self._writing(path):
            self._target(path).unlink(missing_ok=True)

    def make_folder(self, path: str) -> None:
        with self._writing(path):
            self._target(f"{path}/file")

    def _target(self, path: str) -> Path:
        """Return where to write `path`, its folders made. No link may lead the write out of the store."""
        is_yaml = path.lower().endswith((".yaml", ".yml"))
        if is_yaml and self._originals is not None and path not in self._originals:
            self._originals[path] = self.content_of(path)
        if is_private(path):
            return self._private_target(path)
        target = self.folder / path
        folder = path.rpartition("/")[0]
        checked_folders = self._batch.checked_folders if self._batch else set()
        is_checked = folder in checked_folders and not os.path.islink(target)
        if not is_checked and (os.path.realpath(target) != str(target) or not target.is_relative_to(self.folder)):
            raise StoreError(f"{self.shown(path)} is, or is behind, a symbolic link. orgmem does not follow links.")
        if not os.path.lexists(target):
            self._refuse_left_out(target)
        if not is_checked:
            target.parent.mkdir(parents=True, exist_ok=True)
            checked_folders.add(folder)
        if is_yaml:
            self._touched.add(path)
        return target

    def _refuse_left_out(self, target: Path) -> None:
        """Refuse a file that a sparse checkout leaves out. Git would take a new one for an edit of the team's."""
        left_out = left_out_files(self.folder) if self._left_out is None else self._left_out
        if self._locked:
            self._left_out = left_out
        if target in left_out:
            raise StoreError(explain_left_out(target, self.folder))

    def _private_target(self, path: str) -> Path:
        if path != self.private_path(inner_path(path)) or ".." in inner_path(path).split("/"):
            raise StoreError(f"{path} is outside the store and the folder of private records.")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return Path(path)

    def _scratch(self) -> Path:
        ignore = self._target(f"{_SCRATCH}/.gitignore")
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n", encoding="ascii")
        return ignore.parent

    def _draft(self, path: str, text: str, *, durable: bool = True) -> AbstractContextManager[Path]:
        if is_private(path):  # never in the checkout, and on the same disk as its target
            folder = self._private_target(self.private_path(f"{_SCRATCH}/draft")).parent
        else:
            folder = self.folder / _SCRATCH if self._locked else self._scratch()
        return drafted(folder, text.encode(), durable=durable)

    @contextmanager
    def _writing(self, path: str) -> Iterator[None]:
        if self.folder.exists() and not self.writable:
            raise StoreError(f"{self.project / STORE} is read-only. It can be queried, but not changed.")
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot write {self.shown(path)}: {error.strerror or error}.") from error


def version_of(data: bytes) -> str:
    """Return a token for a file's content. A write that hands it back fails if the file has changed since."""
    return hashlib.sha256(data).hexdigest()[:16]


def read_bounded(file: str | Path, shown: str, limit: int) -> bytes:
    """Return the bytes of a regular file no larger than `limit`. A link is not followed."""
    try:
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            message = "is a symbolic link, which orgmem does not follow"
        elif stat.S_ISDIR(status.st_mode):
            message = "is a folder that cannot be read"
        elif not stat.S_ISREG(status.st_mode):
            message = "is not a regular file"
        elif status.st_size > limit:
            message = f"is {TOO_BIG}" if limit == MAX_RECORD_BYTES else f"is larger than {limit // 1_000_000} MB"
        else:
            return read_file(file, limit)
    except FileNotFoundError:
        raise
    except OSError as error:
        message = f"cannot be read: {error.strerror}"
    raise InvalidRecordError([Problem(message, shown, 1)])
