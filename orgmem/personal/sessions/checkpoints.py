"""Saving a session's position, and moving it to a saved one."""

from __future__ import annotations

import sqlite3
from datetime import UTC, datetime

from orgmem.errors import NotFoundError, did_you_mean
from orgmem.personal.sessions.results import Checkpoint

_POSITION = "head, turns, summarised, tokens, summary, state"
_WAY_TO_LIVE_TURN = """
    WITH RECURSIVE way (key, parent, live, number) AS (
        SELECT key, parent, live, number FROM session_turns
        WHERE key = (SELECT head FROM session_checkpoints WHERE session = ? AND id = ?)
        UNION ALL
        SELECT turn.key, turn.parent, turn.live, turn.number
        FROM way JOIN session_turns AS turn ON turn.key = way.parent WHERE NOT way.live
    )
    SELECT key, live, number FROM way
"""


def checkpoints_of(db: sqlite3.Connection, session: int) -> tuple[Checkpoint, ...]:
    sql = "SELECT id, label, turns, automatic, created_at FROM session_checkpoints WHERE session = ? ORDER BY id"
    return tuple(
        Checkpoint(id, label, turns, bool(automatic), datetime.fromtimestamp(at, UTC))
        for id, label, turns, automatic, at in db.execute(sql, (session,))
    )


def save(db: sqlite3.Connection, session: int, label: str | None, now: datetime, *, automatic: bool) -> Checkpoint:
    (id,) = db.execute(
        "SELECT ifnull(max(id), 0) + 1 FROM session_checkpoints WHERE session = ?", (session,)
    ).fetchone()
    db.execute(
        f"INSERT INTO session_checkpoints (session, id, label, automatic, created_at, {_POSITION}) "
        f"SELECT key, ?, ?, ?, ?, {_POSITION} FROM sessions WHERE key = ?",
        (id, label, automatic, now.timestamp(), session),
    )
    (turns,) = db.execute("SELECT turns FROM sessions WHERE key = ?", (session,)).fetchone()
    return Checkpoint(id, label, turns, automatic, now)


def find(db: sqlite3.Connection, session: int, name: str, wanted: int | str | None) -> Checkpoint:
    """Return a checkpoint by id, else the newest with that label; by default the newest that a caller made."""
    saved = checkpoints_of(db, session)
    for checkpoint in reversed(saved):
        if not checkpoint.automatic if wanted is None else str(wanted) in (str(checkpoint.id), checkpoint.label):
            return checkpoint
    if not saved:
        raise NotFoundError(f"The session {name!r} has no checkpoints. `orgmem session checkpoint` makes one.")
    hint = did_you_mean(str(wanted), (checkpoint.label for checkpoint in saved if checkpoint.label))
    raise NotFoundError(f"The session {name!r} has no checkpoint {wanted!r}{hint}. `orgmem session show` lists them.")


def restore(db: sqlite3.Connection, session: int, id: int) -> None:
    way = db.execute(_WAY_TO_LIVE_TURN, (session, id)).fetchall()
    shared = max((number for _, live, number in way if live), default=0)
    db.execute("UPDATE session_turns SET live = 0 WHERE session = ? AND live = 1 AND number > ?", (session, shared))
    db.executemany("UPDATE session_turns SET live = 1 WHERE key = ?", [(key,) for key, _, _ in way])
    db.execute(
        f"UPDATE sessions SET ({_POSITION}) = (SELECT {_POSITION} FROM session_checkpoints "
        "WHERE session = :session AND id = :id) WHERE key = :session",
        {"session": session, "id": id},
    )
