"""What is `waiting` on the review branch, and `pull`, which copies it into the work tree."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from orgmem.errors import ConflictError, OrgmemError, StoreError
from orgmem.forges.markers import in_ci
from orgmem.git.remote import Remote, RemoteError, Tips
from orgmem.records.document import TOO_BIG
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.review_branch.batch import Batch, memory_files, open_remote, store_folder
from orgmem.review_branch.branch import ReviewBranch, fetch_review
from orgmem.review_branch.results import Transfer
from orgmem.store.files import Store

if TYPE_CHECKING:
    from orgmem.services import Services

_WAITING_SECONDS = 10


class Waiting(NamedTuple):
    records: list[Flat]
    signals: list[Flat]


def waiting(services: Services) -> Waiting:
    """Return the valid, unreviewed records and signals on the review branch that the work tree lacks.

    It never raises and never prompts. In a person's own clone it reads what was fetched last, sparing the network.
    """
    try:
        branch = services.config.read().review_branch
        remote = Remote(services.store.project, None, branch, seconds=_WAITING_SECONDS, prompts=False, in_ci=in_ci())
        review = _latest(remote, store_folder(services.store, remote))
        files = _incoming(services.store, remote, review).files.values()
    except (OrgmemError, OSError):
        return Waiting([], [])
    return Waiting(
        [file.content for file in files if not file.is_signal], [file.content for file in files if file.is_signal]
    )


def pull(
    services: Services, *, remote: str | None = None, branch: str | None = None, dry_run: bool = False
) -> Transfer:
    origin = open_remote(services, remote, branch)
    review = _fetch(origin, store_folder(services.store, origin))
    if not review.exists:
        origin.remember("")
    if not review.tips.review:
        return Batch().report(origin, dry_run=dry_run)
    batch = _incoming(services.store, origin, review)
    with services.editor.session(automatic=True):
        ids: set[str] = set()
        for path, file in list(batch.files.items()):
            if not file.is_signal:
                if file.content["id"] in ids or services.editor.paths_of(file.content["id"]):
                    batch.skip(path, f"has the id {file.content['id']}, which another file has")
                    continue
                ids.add(file.content["id"])
            try:
                if not dry_run:
                    services.store.create(path, file.text)
            except (ConflictError, StoreError) as error:
                batch.skip(path, f"could not be written: {error}")
    services.cache.read(batch.take_titles, quiet=True)
    return batch.report(origin, review.tips.review, dry_run=dry_run)


def _fetch(remote: Remote, folder: str) -> ReviewBranch:
    """Fetch the branch for reading, which takes no fetch at all if nothing was ever pushed."""
    advertised = remote.advertised()
    if advertised.review or advertised.kept:
        return fetch_review(remote, advertised, folder)
    return ReviewBranch(remote, Tips(), folder, exists=False)


def _latest(remote: Remote, folder: str) -> ReviewBranch:
    if in_ci() or remote.local or remote.shallow:
        with suppress(RemoteError):
            return _fetch(remote, folder)
    return ReviewBranch(remote, remote.fetched(), folder)


def _incoming(store: Store, remote: Remote, review: ReviewBranch) -> Batch:
    batch, folder = Batch(), store_folder(store, remote)
    paths = memory_files(path.removeprefix(folder) for path in review.files)
    readable = {}
    for full in review.unreviewed(folder + path for path in paths if not os.path.lexists(f"{store.folder}/{path}")):
        path, blob = full.removeprefix(folder), review.files[full]
        if not blob.mode.startswith("100"):
            batch.skip(path, "is a link, not a file")
        elif blob.size > MAX_RECORD_BYTES:
            batch.skip(path, f"is {TOO_BIG}")
        else:
            readable[path] = blob.id
    contents = remote.blobs(readable.values())
    for path, id in readable.items():
        if id in contents:
            batch.add(path, contents[id])
    return batch
