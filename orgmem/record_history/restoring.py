"""Putting a record back as it was."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.editing.copies import file_holding
from orgmem.errors import ConflictError, InvalidRecordError, OrgmemError, Problem
from orgmem.record_history.deleted import deleted_records
from orgmem.record_history.revisions import Change, changes_between
from orgmem.record_history.timeline import Timeline
from orgmem.records.plain import plain
from orgmem.store.file_text import decode_file
from orgmem.store.layout import home_of

if TYPE_CHECKING:
    from orgmem.editing.editor import Editor
    from orgmem.record_history.timeline import Timeline, Version
    from orgmem.services import Services


class Restored(NamedTuple):
    """`changed` is false if the record was like that already; `undeleted` is true if it had no file."""

    id: str
    path: str
    revision: str
    changed: bool
    undeleted: bool
    changes: list[Change]

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def restore(services: Services, id: str, revision: str | None = None) -> Restored:
    """Restore a record, by default to the latest valid version that differs from the present one.

    What it replaces is kept. A deleted failure comes back with the twins that were deleted with it.
    """
    editor = services.editor
    with editor.session():
        timeline = Timeline(services.store, editor.catalog, id, private=services.allows_private)
        twins = [] if timeline.path or revision else _deleted_twins(services, timeline)
        restored = _restore(services, timeline, revision)
        for twin in twins:
            _restore(services, Timeline(services.store, editor.catalog, twin, private=services.allows_private), None)
        return restored


def _deleted_twins(services: Services, timeline: Timeline) -> list[str]:
    if not any(b"fingerprint" in (version.data or b"") for version in timeline.versions):
        return []
    for deleted in deleted_records(services.store, services.editor.catalog, private=services.allows_private):
        ids = [deleted.id, *deleted.twins]
        if timeline.id in ids:
            return [id for id in ids if id != timeline.id]
    return []


def _restore(services: Services, timeline: Timeline, revision: str | None) -> Restored:
    editor = services.editor
    with editor.session():
        now = timeline.versions[-1]
        last = timeline.versions[-2:][0]
        if not (timeline.path or revision) and last.data is not None and not last.record():
            editor.put_back({last.path: decode_file(last.data, last.path)})  # it was broken when it was deleted
            return Restored(timeline.id, services.store.shown(last.path), last.name, True, True, [])
        wanted = _previous(timeline) if revision is None else _named(timeline, revision.strip())
        if wanted.same_text(now):
            return Restored(timeline.id, services.store.shown(now.path), wanted.name, False, False, [])
        path = _write(editor, timeline, wanted)
        if now.data and not now.record():
            # No restore brings back a broken file, so the user needs to know where its text went.
            copy = file_holding(services.store, timeline.id, now.data, private=services.allows_private)
            if copy:
                services.reporter.notice(f"The broken text that this replaces is kept in {copy}")
        written = wanted._replace(path=path, data=services.store.read(path)).parse()
        changes = changes_between(now.record() or written, written)
        return Restored(written["id"], services.store.shown(path), wanted.name, True, not timeline.path, changes)


def _previous(timeline: Timeline) -> Version:
    *earlier, now = timeline.versions
    for version in reversed(earlier):
        if not version.same_text(now) and version.record():
            return version
    raise OrgmemError(
        f"{timeline.id} has no earlier valid version. `orgmem history {timeline.id}` shows what is known."
    )


def _named(timeline: Timeline, revision: str) -> Version:
    version = next((version for version in reversed(timeline.versions) if version.name == revision), None)
    version = version or _as_of(timeline, revision)
    if not version or version.data is None:
        raise OrgmemError(
            f"{timeline.id} did not exist at {revision}. `orgmem history {timeline.id}` lists its versions."
        )
    try:
        version.parse()
    except InvalidRecordError as error:
        refusal = Problem(f"At {revision} the record was not valid, so nothing is restored. Choose another version.")
        raise InvalidRecordError([refusal, *error.problems]) from None
    return version


def _as_of(timeline: Timeline, revision: str) -> Version | None:
    commit = timeline.repository.resolve(revision)
    if not commit:
        raise OrgmemError(f"{revision!r} is not a commit or a kept copy. `orgmem history {timeline.id}` lists them.")
    versions = timeline.committed(commit)
    if versions:
        return versions[-1]
    later = timeline.history.commits_since(commit) or set()  # the file may have had another name then
    return next(
        (commit for commit in reversed(timeline.commits) if commit.touch and commit.touch.commit not in later), None
    )


def _write(editor: Editor, timeline: Timeline, version: Version) -> str:
    """Write the version's text, comments and all, and return where."""
    from orgmem.store.yaml.writer import rewrite_record

    store, record = editor.store, version.parse()
    text, home = decode_file(version.data or b"", version.path), version.path
    if timeline.path and record["id"] != timeline.id:
        # Links use the present id, and the old one may be another record's by now.
        text, home = rewrite_record(text, record, record | {"id": timeline.id}, store.shown(home)), timeline.path
    if timeline.path:
        editor.replace_text(timeline.path, text)
        present = timeline.versions[-1].record()
        belongs_elsewhere = present and record["type"] != "procedural" and home_of(present) != home_of(record)
        return home if belongs_elsewhere and store.move(timeline.path, home) else timeline.path
    taken = editor.paths_of(record["id"])
    if taken:
        raise ConflictError(f"That file held {record['id']}, which is now in {store.shown(taken[0])}. Use that id.")
    for path in (home, editor.home_of(record)):
        if not os.path.lexists(store.folder / path):
            editor.replace_text(path, text)
            return path
    raise ConflictError(f"Another file is now at {store.shown(home)}. Move it, and run this again.")
