"""Who changed which field of a record, from what to what."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from orgmem.errors import InvalidRecordError
from orgmem.record_history.timeline import Timeline, Version
from orgmem.records.dates import format_time
from orgmem.records.plain import plain
from orgmem.store.files import Store

if TYPE_CHECKING:
    from orgmem.record_history.timeline import Version
    from orgmem.records.kinds import Flat
    from orgmem.services import Services

Action = Literal["created", "changed", "moved", "merged", "deleted", "restored"]


class Change(NamedTuple):
    """`field` is dotted, as `update` takes it. None stands for a field that is not there."""

    field: str
    old: Any
    new: Any

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class Revision(NamedTuple):
    """One step in a record's life. `revision` names it to `restore`; `problem` says why it is not a valid record."""

    revision: str
    commit: str | None
    author: str
    date: str | None
    message: str
    action: Action
    path: str
    moved_from: str | None
    changes: list[Change]
    problem: str | None

    def to_dict(self) -> dict[str, Any]:
        return plain(self) | {"date": self.date and format_time(datetime.fromisoformat(self.date))}


def history(services: Services, id: str) -> list[Revision]:
    """Return a record's revisions, newest first.

    Raises RecordNotFoundError if neither the store, git nor a kept copy knows the record.
    """
    timeline = services.cache.read(
        lambda catalog: Timeline(services.store, catalog, id, private=services.allows_private), quiet=True
    )
    touches = [version.touch for version in timeline.commits if version.touch]
    blobs = timeline.repository.blobs(blob for touch in touches for blob in touch.parent_blobs)
    user = timeline.repository.config.get("user.name") if timeline.repository.in_git else ""
    revisions: list[Revision] = []
    last_valid: Flat = {}
    for previous, version in zip([None, *timeline.versions], timeline.versions, strict=False):
        touch = version.touch
        # Branches run side by side, so a commit is compared with its own parents and not with its neighbour.
        if touch:
            path = touch.earlier_path or touch.path
            parents = [Version("", path, blobs[blob]) for blob in touch.parent_blobs if blob in blobs]
        else:
            parents = [previous] if previous and previous.data is not None else []
        revision = _revision(version, parents, last_valid, user)
        returned = revision.action == "created" and previous and previous.data is None
        revisions.append(revision._replace(action="restored") if returned else revision)
        last_valid = version.record() or last_valid
    return revisions[::-1]


def changes_between(old: Flat, new: Flat) -> list[Change]:
    """Return the fields that differ. Secrets are redacted: one that was taken out of a record is still in its past."""
    from orgmem.records.shapes import without_blanks
    from orgmem.text.secrets.redaction import Redactor

    before, after = (without_blanks(record) if record else {} for record in (old, new))
    hidden = [Redactor().data(side) for side in (before, after)]
    return list(_differences("", *hidden))


def _differences(field: str, old: Any, new: Any) -> Iterator[Change]:
    if old == new:
        return
    if field == "steps" and isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        old, new = old or {}, new or {}
        for key in {**new, **old}:
            yield from _differences(f"{field}.{key}" if field else str(key), old.get(key), new.get(key))
    else:
        yield Change(field, old, new)


def _revision(version: Version, parents: list[Version], last_valid: Flat, user: str) -> Revision:
    from orgmem.text.secrets.redaction import Redactor

    changes, problem, touch = [], None, version.touch
    if version.data is not None:
        try:
            changes = _own_changes(
                version.parse(), [parent.record() or last_valid for parent in parents] or [last_valid]
            )
        except InvalidRecordError as error:
            problem = Redactor().text(str(error.problems[0]))
    moved_from = Store.shown(parents[0].path) if parents and parents[0].path != version.path else None
    return Revision(
        revision=version.name,
        commit=touch.commit if touch else None,
        author=touch.author if touch else user,
        date=version.date or None,
        message=Redactor().text(touch.subject) if touch else "",
        action=_action(version, len(parents), only_moved=bool(moved_from) and not changes),
        path=Store.shown(version.path),
        moved_from=moved_from,
        changes=changes,
        problem=problem,
    )


def _own_changes(record: Flat, parents: list[Flat]) -> list[Change]:
    """Return what a commit itself changed. A merge changed only what it took from neither parent."""
    first, *others = (changes_between(parent, record) for parent in parents)
    return [change for change in first if all(change.field in {item.field for item in other} for other in others)]


def _action(version: Version, parents: int, *, only_moved: bool) -> Action:
    if version.data is None:
        return "deleted"
    if parents != 1:
        return "merged" if parents else "created"
    return "moved" if only_moved else "changed"
