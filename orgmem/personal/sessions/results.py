"""What the methods of `Sessions` give back."""

from __future__ import annotations

from datetime import datetime
from typing import Any, NamedTuple

from orgmem.records.plain import plain


class Turn(NamedTuple):
    """One message. `number` is its place in the session, from 1."""

    session: str
    number: int
    role: str
    text: str
    created_at: datetime

    def __str__(self) -> str:
        """Return `role: text`. Further lines are indented, so that none passes for another turn."""
        return f"{self.role}: " + "\n  ".join(self.text.splitlines())

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class Checkpoint(NamedTuple):
    """A session as it was after `turn_count` turns. An `automatic` one was made by a rollback, to undo it."""

    id: int
    label: str | None
    turn_count: int
    automatic: bool
    created_at: datetime

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class RolledBack(NamedTuple):
    """The session is now as at `restored`. Rolling back to `undo` returns it to how it was."""

    restored: Checkpoint
    undo: Checkpoint

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class Session(NamedTuple):
    """A session in figures. The summary stands for its first `summarised` turns."""

    name: str
    turn_count: int
    summarised: int
    created_at: datetime
    used_at: datetime
    expires_at: datetime | None

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class Conversation(NamedTuple):
    """What an agent needs to go on: the summary, the turns since, and the state last saved or restored."""

    session: Session
    summary: str
    turns: tuple[Turn, ...]
    state: Any
    checkpoints: tuple[Checkpoint, ...]

    def to_dict(self) -> dict[str, Any]:
        return plain(self.session) | plain(self, without=("session",))
