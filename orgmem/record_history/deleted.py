"""The records that were deleted and can be restored: from git's history, from HEAD, and from the kept copies."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.editing.copies import copied_ids, copies_of
from orgmem.record_history.commits import StoreHistory
from orgmem.record_history.timeline import Version
from orgmem.records.dates import format_time, parse_time
from orgmem.records.kinds import kind_of
from orgmem.records.plain import plain
from orgmem.records.symptoms import identity_of
from orgmem.records.text import title_of
from orgmem.store.files import Store
from orgmem.text.secrets.redaction import redact

_MOST = 500


class Deleted(NamedTuple):
    """`commit` is empty until the deletion is committed. `twins` are other branches' records of the failure."""

    id: str
    kind: str
    title: str
    date: str | None
    commit: str
    private: bool
    twins: list[str]

    def to_dict(self) -> dict[str, Any]:
        return plain(self, blank_as_null=("commit",))


def deleted_records(store: Store, catalog: Catalog, *, private: bool) -> list[Deleted]:
    """Return the latest deleted records that have a valid version, newest first.

    Episodes of one failure that were deleted together are listed once, with the others as its `twins`.
    """
    listed: list[Deleted] = []
    seen_ids: set[str] = set()
    first_by_failure_and_commit: dict[tuple[str, str], Deleted] = {}
    for version in _deleted_versions(store, private=private):
        if os.path.lexists(store.folder / version.path):
            continue
        record = version.record()
        if not record or catalog.has(record["id"]) or record["id"] in seen_ids:
            continue
        seen_ids.add(record["id"])
        deleted = Deleted(
            id=record["id"],
            kind=kind_of(record).name,
            title=redact(title_of(record)),
            date=version.date or None,
            commit=version.name,
            private=bool(record.get("private")),
            twins=[],
        )
        failure = identity_of(record) if deleted.kind == "episode" and not deleted.private else None
        if failure:
            first = first_by_failure_and_commit.get((failure, deleted.commit))
            if first:
                first.twins.append(deleted.id)
                continue
            first_by_failure_and_commit[failure, deleted.commit] = deleted
        listed.append(deleted)
    after_any_date = "9"  # a deletion without a date is not yet committed, so it counts as the newest
    listed.sort(key=lambda deleted: deleted.date or after_any_date, reverse=True)
    return listed[:_MOST]


def _deleted_versions(store: Store, *, private: bool) -> list[Version]:
    """Return the last versions of files that may be gone: the uncommitted, then the committed, each newest first."""
    history = StoreHistory(store)
    committed = sorted(_in_commits(history), key=lambda version: version.date, reverse=True)
    uncommitted = [*_in_copies(store, history, private=private), *_in_head(history)]
    uncommitted.sort(key=lambda version: version.date, reverse=True)
    # A deletion that was committed later also has a copy. Only the commit can tell its twins.
    in_git = {(version.path, version.data) for version in committed}
    uncommitted = [version for version in uncommitted if (version.path, version.data) not in in_git]
    return [*uncommitted, *committed]


def _in_commits(history: StoreHistory) -> Iterator[Version]:
    removals = history.removals()[:_MOST]
    blobs = history.repository.blobs(touch.parent_blobs[0] for touch in removals)
    for touch in removals:
        yield Version(touch.commit, touch.path, blobs.get(touch.parent_blobs[0]), format_time(parse_time(touch.date)))


def _in_head(history: StoreHistory) -> Iterator[Version]:
    """Yield the files that HEAD has and the work tree lacks. Nothing tells when they went."""
    missing = history.missing_from_work_tree()
    blobs = history.repository.blobs(missing.values())
    for path, blob in missing.items():
        yield Version("", path, blobs.get(blob))


def _in_copies(store: Store, history: StoreHistory, *, private: bool) -> Iterator[Version]:
    @cache
    def is_of_this_branch(commit: str, branch: str) -> bool:
        head = history.head
        return not commit or branch == head.ref or history.repository.is_ancestor(commit, head.commit)

    for id in copied_ids(store, private=private):
        for copy in copies_of(store, id, private=private)[-1:]:
            if is_of_this_branch(copy.head, copy.branch):
                date = datetime.fromtimestamp(int(copy.replaced), UTC)
                yield Version("", copy.path, copy.data, format_time(date))
