"""The records that a commit holds, made fit to leave the repository."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from orgmem.catalog.catalog import Catalog, Entry
from orgmem.catalog.sync import synchronise
from orgmem.errors import InvalidRecordError, Problem
from orgmem.git.repository import Repository
from orgmem.org.errors import OrgError
from orgmem.records.document import TOO_BIG
from orgmem.records.kinds import MAX_RECORD_BYTES
from orgmem.reporting import Reporter
from orgmem.store.files import Store
from orgmem.store.layout import CONFIG, STORE
from orgmem.store.scanning import Stamp
from orgmem.text.secrets.redaction import Redactor


class CommittedRecords(NamedTuple):
    """`unreadable` holds the store paths of the files that are broken in the commit."""

    entries: list[Entry]
    unreadable: set[str]


def checked_out(store: Store) -> str:
    """Return the checked-out commit. Raises OrgError if there is none."""
    repository = Repository(store.folder)
    commit = repository.resolve("HEAD")
    if not commit:
        reason = repository.problem() or "this repository has no commit yet"
        raise OrgError(f"Only committed records are published, and {reason}. Commit {STORE} with git first.")
    return commit


def records_in(store: Store, commit: str, reporter: Reporter) -> CommittedRecords:
    """Read a commit's records, with its signals applied and secrets redacted. The work tree plays no part."""
    files = _CommittedStore(store.project, commit)
    with TemporaryDirectory(prefix="orgmem-") as scratch, closing(Catalog(Path(scratch))) as catalog:
        synchronise(catalog, files, files.scan, reporter, None)
        entries = list(catalog.entries())
        errors = [problem for problem in catalog.problems() if problem.severity == "error"]
    redactor = Redactor()
    for problem in {problem.path: problem for problem in errors}.values():
        reporter.notice(redactor.text(f"Skipped {problem}"))
    if _has_uncommitted_files(store):
        reporter.notice(f"The uncommitted changes in {STORE} are not published.")
    unreadable = {problem.path.removeprefix(store.shown("")) for problem in errors}
    return CommittedRecords(_without_secrets(entries, reporter), unreadable)


def _without_secrets(entries: list[Entry], reporter: Reporter) -> list[Entry]:
    """Redact the records, before search terms, labels and vectors are made of them."""
    redactor = Redactor()
    clean = []
    for entry in entries:
        redacted = Entry(redactor.data(entry.record), redactor.text(entry.path))
        shown = Store.shown(redacted.path)
        if redacted.record["id"] != entry.record["id"]:
            reporter.notice(f"Skipped {shown}, whose id holds a secret. Give it another id.")
            continue
        if redacted != entry:
            reporter.notice(f"Published {shown} with a secret redacted. `orgmem check` shows where it is.")
        clean.append(redacted)
    return clean


def _has_uncommitted_files(store: Store) -> bool:
    repository = Repository(store.folder)
    return any(map(_may_be_record, [*repository.changed_paths("HEAD"), *repository.untracked()]))


def _may_be_record(path: str) -> bool:
    hidden = any(name.startswith(".") for name in path.split("/"))
    return path.lower().endswith((".yaml", ".yml")) and path != CONFIG and not hidden


class _CommittedStore(Store):
    """The store's files as a commit has them, for a catalog to read."""

    def __init__(self, project: Path, commit: str) -> None:
        super().__init__(project)
        repository = Repository(self.folder)
        files = repository.files_in(commit)
        if not files:
            raise OrgError(f"Only committed records are published, and the checked-out commit has no {STORE}.")
        self._blobs = {path: blob for path, blob in files.items() if _may_be_record(path)}
        self._contents = repository.blobs(blob.id for blob in self._blobs.values() if blob.size <= MAX_RECORD_BYTES)

    def scan(self) -> dict[str, Stamp]:
        return {path: (blob.size, 0, 0, 0) for path, blob in self._blobs.items()}

    def read(self, path: str, limit: int = MAX_RECORD_BYTES) -> bytes:
        blob = self._blobs[path]
        if not blob.mode.startswith("100"):
            message = "is a link, not a file"
        elif blob.size > limit:
            message = f"is {TOO_BIG}"
        elif blob.id not in self._contents:
            message = "is missing from this clone"
        else:
            return self._contents[blob.id]
        raise InvalidRecordError([Problem(message, self.shown(path), 1)])
