"""`Sessions`, the public face of conversations."""

from __future__ import annotations

import builtins
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from orgmem.errors import NotFoundError, StateError, did_you_mean
from orgmem.personal.arguments import check_count, checked_text, name_from
from orgmem.personal.sessions import arguments, checkpoints, turns
from orgmem.personal.sessions.compression import compress, read_summary
from orgmem.personal.sessions.results import Checkpoint, Conversation, RolledBack, Session, Turn
from orgmem.personal.sessions.summary import summary_text
from orgmem.search.query import MAX_QUERY_CHARACTERS
from orgmem.store.state import BRIEF_WAIT_SECONDS
from orgmem.text.terms import terms_of
from orgmem.text.tokens import estimate_tokens

if TYPE_CHECKING:
    from orgmem.services import Services

_FIGURES = "name, turns, summarised, created_at, used_at"
_NEXT_USE = "(SELECT ifnull(max(use_order), 0) + 1 FROM sessions)"


class Sessions:
    """The user's conversations, each apart from the others. None of it reaches git or a search of records.

    A name that no session has raises NotFoundError, except in `append` and `checkpoint`, which start one.
    """

    def __init__(self, services: Services) -> None:
        self._services, self._state = services, services.state

    def append(self, name: str, text: str, *, role: str = "user") -> Turn:
        """Add a turn. Past `sessionMaxTokens`, the older turns are folded into the summary."""
        text, role = checked_text("text", text, arguments.MAX_TEXT), arguments.checked_role(role)
        terms, tokens = " ".join(terms_of(text)), estimate_tokens(f"{role}: {text}\n")
        config = self._services.user_config.read()
        with self._changing(name, create=True) as (db, key):
            now = self._services.clock()
            number = turns.insert(db, key, role, text, terms, tokens, now)
            (total,) = db.execute("SELECT tokens FROM sessions WHERE key = ?", (key,)).fetchone()
            if total > config.session_max_tokens:
                compress(db, key, config.session_max_tokens, config.session_keep_turns)
        return Turn(name, number, role, text, now)

    def get(self, name: str, *, all_turns: bool = False) -> Conversation:
        """Return the summary and the turns since; with `all_turns`, also those that the summary stands for."""
        with self._looking(name) as (db, key):
            *figures, summary, state = db.execute(
                f"SELECT {_FIGURES}, summary, state FROM sessions WHERE key = ?", (key,)
            ).fetchone()
            session = self._session(*figures)
            shown = tuple(turns.turns_after(db, key, 0 if all_turns else session.summarised))
            saved = checkpoints.checkpoints_of(db, key)
        return Conversation(session, summary_text(read_summary(summary)), shown, json.loads(state), saved)

    def resume(self, name: str) -> Conversation:
        """Return the conversation as `get` does, and count that as use, which puts off its clean-up."""
        stored = arguments.session_name(name)
        if self._state.exists:
            # Another program's write lock must not keep an agent from reading where it was.
            with suppress(StateError), self._state.writing(BRIEF_WAIT_SECONDS) as db:
                self._mark_used(db, stored)
        return self.get(name)

    def transcript(self, name: str) -> str:
        """Return every turn as `role: text`.

        Further lines of a turn are indented, so that none passes for another turn.
        """
        return "\n".join(map(str, self.get(name, all_turns=True).turns))

    def list(self) -> builtins.list[Session]:
        """Return the sessions, most recently used first."""
        if not self._state.exists:
            return []
        with self._state.reading() as db:
            return [
                self._session(*row) for row in db.execute(f"SELECT {_FIGURES} FROM sessions ORDER BY use_order DESC")
            ]

    def search(self, text: str, *, session: str | None = None, limit: int | None = 10) -> builtins.list[Turn]:
        """Return the turns that hold words of this plain text, summarised or not, best first, in one
        session or in all.
        """
        text = checked_text("text", text, MAX_QUERY_CHARACTERS)
        if limit is not None:
            check_count("limit", limit)
        if session is not None:
            with self._looking(session) as (db, key):
                return turns.matching(db, text, key, limit)
        if not self._state.exists:
            return []
        with self._state.reading() as db:
            return turns.matching(db, text, None, limit)

    def checkpoint(self, name: str, label: str | None = None, *, state: object = None) -> Checkpoint:
        """Save the session as it is. `state` is any JSON value; without one, the session keeps the state it has."""
        label = None if label is None else arguments.checked_label(label)
        stored = None if state is None else arguments.state_json(state)
        with self._changing(name, create=True) as (db, key):
            db.execute("UPDATE sessions SET state = ifnull(?, state) WHERE key = ?", (stored, key))
            return checkpoints.save(db, key, label, self._services.clock(), automatic=False)

    def rollback(self, name: str, checkpoint: int | str | None = None) -> RolledBack:
        """Restore the turns, summary and state of a checkpoint, named by id or label; by default the newest made.

        Nothing is deleted: the present is first saved as an automatic checkpoint.
        """
        if checkpoint is not None:
            checkpoint = checked_text("checkpoint", str(checkpoint), arguments.MAX_NAME)
        with self._changing(name, create=False) as (db, key):
            target = checkpoints.find(db, key, name, checkpoint)
            undo = checkpoints.save(db, key, None, self._services.clock(), automatic=True)
            checkpoints.restore(db, key, target.id)
        return RolledBack(target, undo)

    def clear(self, name: str) -> None:
        """Delete a session with its turns and checkpoints."""
        with self._changing(name, create=False) as (db, key):
            db.execute("DELETE FROM sessions WHERE key = ?", (key,))

    def clean_up(self) -> builtins.list[str]:
        """Delete the sessions past `sessionIdleDays` or `maxSessions`, and name them. Neither is set by default.

        Starting a session does this too.
        """
        if not self._state.exists:
            return []
        config = self._services.user_config.read()
        idle_since = self._services.clock().timestamp() - config.session_idle_days * 86_400
        with self._state.writing() as db:
            gone = db.execute(
                "SELECT key, name FROM sessions WHERE used_at < ? "
                "OR key NOT IN (SELECT key FROM sessions ORDER BY use_order DESC LIMIT ?) ORDER BY use_order",
                (idle_since if config.session_idle_days else None, config.max_sessions or -1),
            ).fetchall()
            db.executemany("DELETE FROM sessions WHERE key = ?", [(key,) for key, _ in gone])
        return [name_from(name) for _, name in gone]

    @contextmanager
    def _looking(self, name: str) -> Iterator[tuple[sqlite3.Connection, int]]:
        stored = arguments.session_name(name)
        if not self._state.exists:
            raise self._unknown(name)
        with self._state.reading() as db:
            yield db, self._key(db, name, stored)

    @contextmanager
    def _changing(self, name: str, *, create: bool) -> Iterator[tuple[sqlite3.Connection, int]]:
        stored, gone = arguments.session_name(name), []
        if not (create or self._state.exists):
            raise self._unknown(name)
        with self._state.writing() as db:
            if not self._mark_used(db, stored) and create:
                db.execute(
                    "INSERT INTO sessions (name, created_at, used_at, use_order) "
                    f"VALUES (:name, :now, :now, {_NEXT_USE})",
                    {"name": stored, "now": self._services.clock().timestamp()},
                )
                gone = self.clean_up()
            yield db, self._key(db, name, stored)
        if gone:
            names = ", ".join(map(repr, gone[:3])) + (f" and {len(gone) - 3:,} more" if len(gone) > 3 else "")
            self._services.reporter.notice(f"Cleaned up sessions past sessionIdleDays or maxSessions: {names}.")

    def _mark_used(self, db: sqlite3.Connection, stored: bytes) -> bool:
        sql = f"UPDATE sessions SET used_at = ?, use_order = {_NEXT_USE} WHERE name = ?"
        return bool(db.execute(sql, (self._services.clock().timestamp(), stored)).rowcount)

    def _key(self, db: sqlite3.Connection, name: str, stored: bytes) -> int:
        row = db.execute("SELECT key FROM sessions WHERE name = ?", (stored,)).fetchone()
        if row:
            return int(row[0])
        raise self._unknown(name)

    def _unknown(self, name: str) -> NotFoundError:
        hint = did_you_mean(name, (session.name for session in self.list()))
        return NotFoundError(f"No session is named {name!r}{hint}. `orgmem session list` shows the names.")

    def _session(self, name: bytes, count: int, summarised: int, created_at: float, used_at: float) -> Session:
        created, used = datetime.fromtimestamp(created_at, UTC), datetime.fromtimestamp(used_at, UTC)
        days = self._services.user_config.read().session_idle_days
        return Session(name_from(name), count, summarised, created, used, used + timedelta(days) if days else None)
