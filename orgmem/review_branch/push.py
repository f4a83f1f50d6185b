"""`push`: getting new records out of a throw-away checkout, onto the review branch."""

from __future__ import annotations

import time
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from orgmem.errors import InvalidRecordError
from orgmem.git.remote import Remote, RemoteError
from orgmem.git.repository import Repository
from orgmem.records.kinds import MAX_RECORD_BYTES
from orgmem.records.text import title_of
from orgmem.reporting import count
from orgmem.review_branch.batch import Batch, memory_files, open_remote, store_folder
from orgmem.review_branch.branch import ReviewBranch, fetch_review
from orgmem.review_branch.results import Transfer
from orgmem.review_branch.summary import as_commit_message
from orgmem.store.files import Store

if TYPE_CHECKING:
    from orgmem.services import Services

# A failure that no other push explains may still be a lock held for a moment, or a dropped connection.
_UNEXPLAINED_FAILURES = 3


def push(
    services: Services, *, remote: str | None = None, branch: str | None = None, dry_run: bool = False
) -> Transfer:
    """Send the memory's new files to the review branch. It tries again while other jobs get in first."""
    origin = open_remote(services, remote, branch)
    batch = _outgoing(services.store, origin)
    if batch.untitled():
        services.cache.read(batch.take_titles, quiet=True)
    commit = _Sender(services, origin, batch, dry_run=dry_run).send() if batch.files else ""
    if not batch.files:
        _mention_private_files(services)
    return batch.report(origin, commit, dry_run=dry_run)


class _RefusedError(RemoteError):
    """The remote refused a push that may yet succeed."""


class _Sender:
    """Pushes one batch. A refusal is explained if the branch has moved meanwhile, and then costs no try."""

    def __init__(self, services: Services, origin: Remote, batch: Batch, *, dry_run: bool) -> None:
        self._reporter = services.reporter
        self._origin = origin
        self._batch = batch
        self._folder = store_folder(services.store, origin)
        self._dry_run = dry_run
        self._tips_tried: list[str] = []

    def send(self) -> str:
        """Return the commit that was pushed, if any. Raises RemoteError."""
        from tenacity import Retrying, retry_if_exception_type, wait_random_exponential

        retrying = Retrying(
            retry=retry_if_exception_type(_RefusedError),
            wait=wait_random_exponential(multiplier=0.2, max=5),
            reraise=True,
        )
        return retrying(self._try)

    def _try(self) -> str:
        origin, batch = self._origin, self._batch
        advertised = origin.advertised()
        if not (advertised.review or advertised.default):
            raise RemoteError(f"{origin.name} has no default branch to start {origin.branch} from. Push one first.")
        self._tips_tried.append(advertised.review)
        # Some hosts take nothing but branches and tags, so the last try is for the branch alone.
        is_last_try = self._tips_tried.count(advertised.review) >= _UNEXPLAINED_FAILURES
        try:
            review = fetch_review(origin, advertised, self._folder)
            _drop_known(batch, origin, review, self._folder)
            _take_waiting_titles(batch, origin, review, self._folder)
            if self._dry_run or not batch.files:
                return ""
            commit = _send(batch, origin, review, self._folder, replacing_kept=None if is_last_try else advertised.kept)
        except RemoteError as error:
            is_late = time.monotonic() > origin.deadline
            if is_late or (is_last_try and origin.advertised().review == advertised.review):
                raise
            raise _RefusedError(str(error)) from error
        if is_last_try:
            self._reporter.notice(
                f"{origin.name} took {origin.branch} but not its copy, {origin.kept_ref}. "
                "Allow that ref, or run `orgmem pull` before you delete the branch."
            )
        return commit


def _mention_private_files(services: Services) -> None:
    """Explain an empty push, since a job that is not recognised as CI keeps its failures private."""
    private = services.store.scan_private()
    if private:
        services.reporter.notice(
            f"Found only {count(len(private), 'private file')}, and what is private is never pushed. "
            "`orgmem share ID` shares a record. In a CI job, set CI=true before `orgmem capture`."
        )


def _outgoing(store: Store, remote: Remote) -> Batch:
    """Return the files that the checked-out commit lacks and that are fit to leave the machine."""
    from orgmem.store.scrubbing import secrets_in_file
    from orgmem.text.secrets.redaction import Redactor

    batch, folder = Batch(), store_folder(store, remote)
    committed = remote.files_in(remote.resolve("HEAD"), folder)
    paths = [path for path in memory_files(store.scan()) if folder + path not in committed]
    kept_out = Repository(store.folder).ignored(paths)
    for path in paths:
        try:
            if path in kept_out:
                batch.skip(path, "is ignored by git")
            else:
                batch.add(path, store.read(path))
        except InvalidRecordError as error:
            batch.skip(path, error.problems[0].message)
        except FileNotFoundError:
            continue
    names, redactor = {PurePosixPath(path).stem for path in committed}, Redactor()
    for path, file in list(batch.files.items()):
        if secrets_in_file(redactor, path, file.text):
            batch.skip(path, "holds a secret; `orgmem check` shows where")
        elif not file.is_signal and file.content["id"] in names:
            batch.skip(path, "is a committed record that has moved; commit it as any other edit")
    return batch


def _drop_known(batch: Batch, remote: Remote, review: ReviewBranch, folder: str) -> None:
    """Leave out what the remote has, or had until a reviewer deleted it."""
    there = review.files | remote.files_in(review.tips.default, folder)
    ids = {path: there[folder + path].id for path in batch.files if folder + path in there}
    contents = remote.blobs(ids.values())
    theirs = {path: contents[id] for path, id in ids.items() if id in contents}
    had = review.ever_in(*review.tips)
    for path, file in list(batch.files.items()):
        if path in theirs and theirs[path].splitlines() == file.data.splitlines():
            del batch.files[path]
        elif path in theirs:
            batch.skip(path, f"differs from the file of that name on {remote.name}; commit it, or give it another id")
        elif folder + path in had:
            batch.skip(path, "was deleted by a reviewer")


def _take_waiting_titles(batch: Batch, remote: Remote, review: ReviewBranch, folder: str) -> None:
    """Take the titles of the episodes on the review branch.

    A failure may return while its episode still waits for review.
    """
    wanted, waiting = batch.untitled(), Batch()
    named = {path: blob for path, blob in review.files.items() if PurePosixPath(path).stem in wanted}
    ids = {path: blob.id for path, blob in named.items() if blob.size <= MAX_RECORD_BYTES}
    contents = remote.blobs(ids.values())
    for path, id in ids.items():
        waiting.add(path.removeprefix(folder), contents.get(id, b""))
    batch.titles |= {
        file.content["id"]: title_of(file.content) for file in waiting.files.values() if not file.is_signal
    }


def _send(batch: Batch, remote: Remote, review: ReviewBranch, folder: str, *, replacing_kept: str | None) -> str:
    files = {folder + path: file.data for path, file in batch.files.items()}
    commit = review.commit(files, as_commit_message(batch.summary()))
    refusal = remote.send(commit, replacing_kept=replacing_kept)
    if refusal:
        raise RemoteError(f"{remote.name} refused the push to {remote.branch}: {refusal} The files are still here.")
    remote.remember(commit)
    return commit
