"""Working memory: what a group has found out in the last hours."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.errors import InvalidQueryError
from orgmem.inbox.waiting import Table, promoting, redacting
from orgmem.personal.arguments import check_share, checked_text
from orgmem.records.plain import plain
from orgmem.records.trust import DEFAULT_CONFIDENCE
from orgmem.services import Services
from orgmem.text.secrets.redaction import redact

if TYPE_CHECKING:
    from orgmem.inbox.promotion import Promoted

MAX_CHARACTERS = 10_000
_MAX_GROUP = 200
_ENTRIES = Table(
    "working_entries",
    "id, group_name, text, confidence, created_at, expires_at",
    "wk-",
    "Working memory has no entry {id}{hint}. It may have expired. `orgmem working list --all` shows every entry.",
)


class WorkingEntry(NamedTuple):
    id: str
    group: str
    text: str
    confidence: float
    created_at: datetime
    expires_at: datetime

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class WorkingMemory:
    """Its thresholds, size and lifetime are the user's `working…` settings."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def add(self, text: str, *, confidence: float = DEFAULT_CONFIDENCE, group: str = "default") -> WorkingEntry:
        """Keep an entry without its secrets, or renew the one with this text. Raises InvalidQueryError if refused."""
        text, group = checked_text("text", text, MAX_CHARACTERS).strip(), checked_text("group", group, _MAX_GROUP)
        self._admit(text, confidence)
        with redacting(self._services) as redactor:
            text = redactor.text(text)
        settings, now = self._services.user_config.read(), self._services.clock().timestamp()
        with self._services.state.writing() as db:
            same = _ENTRIES.select(self._services, "WHERE group_name = ? AND text = ?", group, text)
            id = same[0][0] if same else _ENTRIES.new_id(db)
            row = (id, group, text, float(confidence), now, now + settings.working_hours * 3600)
            db.execute(f"REPLACE INTO working_entries ({_ENTRIES.columns}) VALUES (?, ?, ?, ?, ?, ?)", row)
        return _entry(row)

    def get(self, id: str) -> WorkingEntry:
        """Return an entry of any group. Raises NotFoundError or AmbiguousIdError."""
        return _entry(_ENTRIES.named(self._services, id, "expires_at > ?", self._services.clock().timestamp()))

    def list(self, group: str = "default") -> builtins.list[WorkingEntry]:
        """Return a group's entries, newest first."""
        rows = _ENTRIES.select(
            self._services,
            "WHERE group_name = ? AND expires_at > ? ORDER BY position DESC LIMIT ?",
            checked_text("group", group, _MAX_GROUP),
            self._services.clock().timestamp(),
            self._services.user_config.read().working_max_entries,
        )
        return [_entry(row) for row in rows]

    def list_all(self, group: str = "default") -> builtins.list[WorkingEntry]:
        """Return a group's entries newest first, with those that are too old or too many for `list`."""
        group = checked_text("group", group, _MAX_GROUP)
        rows = _ENTRIES.select(self._services, "WHERE group_name = ? ORDER BY position DESC", group)
        return [_entry(row) for row in rows]

    def clear(self, group: str = "default") -> int:
        """Drop a group's entries, and return how many there were."""
        group = checked_text("group", group, _MAX_GROUP)
        if not self._services.state.exists:
            return 0
        with self._services.state.writing() as db:
            count = len(self.list_all(group))
            db.execute("DELETE FROM working_entries WHERE group_name = ?", (group,))
        return count

    def promote(
        self, id: str, *, kind: str | None = None, tags: Iterable[str] = (), private: bool = False
    ) -> builtins.list[Promoted]:
        """Turn an entry into records, as `Inbox.promote` does. New records take the entry's confidence."""
        from orgmem.inbox.promotion import Promotion, left_out, proposed_by_rules

        id = self.get(id).id
        with promoting(self._services):
            entry = self.get(id)
            promotion = Promotion(self._services, entry.id, entry.text, {"by": "working memory"}, entry.created_at)
            proposals = proposed_by_rules(entry.text)
            done = promotion.apply(proposals, kind, tags, private, confidence=entry.confidence)
            if left_out(proposals, kind):
                self._services.reporter.notice(
                    f"{id} stays in working memory, since it also holds another type of record."
                )
            else:
                _ENTRIES.delete(self._services, id)
        return done

    def _admit(self, text: str, confidence: float) -> None:
        check_share("confidence", confidence)
        settings, reasons = self._services.user_config.read(), []
        least = settings.working_min_confidence
        if confidence < least:
            reasons.append(f"its confidence, {confidence}, is below {least} (workingMinConfidence)")
        if len(text) < settings.working_min_length:
            reasons.append(
                f"its length, {len(text)}, is below {settings.working_min_length} characters (workingMinLength)"
            )
        if reasons:
            raise InvalidQueryError(f"Not kept: {' and '.join(reasons)}. `orgmem inbox add` takes any text.")


def _entry(row: Any) -> WorkingEntry:
    """Return the entry in a row, without the secrets that were not known as such when it was stored."""
    id, group, text, confidence, *times = row
    return WorkingEntry(id, group, redact(text), confidence, *(datetime.fromtimestamp(time, UTC) for time in times))
