"""The questions that this user has asked, with how often. They stay on this machine."""

from __future__ import annotations

import builtins
import sqlite3
import unicodedata
from datetime import UTC, datetime
from typing import Any, NamedTuple

from orgmem.personal.arguments import check_count
from orgmem.records.plain import plain
from orgmem.services import Services
from orgmem.store.state import BRIEF_WAIT_SECONDS

MAX_QUESTIONS = 1_000
MAX_CHARACTERS = 300  # more is a pasted log, which nobody asks twice


class PastQuery(NamedTuple):
    """`total_found` is of the last asking; it is None if only filters may be why nothing was found."""

    text: str
    times: int
    total_found: int | None
    asked_at: datetime

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class QueryHistory:
    """It is empty for a `Memory` opened with `private=False`."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def list(self, prefix: str = "", *, limit: int | None = None) -> builtins.list[PastQuery]:
        """Return past questions that start with `prefix`, in any case: the most frequent first, then the latest."""
        check_count("limit", limit or 0)
        if not self._available:
            return []
        sql = "SELECT folded, text, count, total_found, asked_at FROM past_queries ORDER BY count DESC, id DESC"
        with self._services.state.reading(BRIEF_WAIT_SECONDS) as db:
            rows = db.execute(sql).fetchall()
        start = _folded(prefix)
        return [
            PastQuery(text, times, found, datetime.fromtimestamp(asked, UTC))
            for folded, text, times, found, asked in rows
            if folded.startswith(start)
        ][:limit]

    def suggest(self, text: str, *, limit: int = 3) -> builtins.list[PastQuery]:
        """Return other questions that found something and are like this one, in words or in spelling,
        the likest first.
        """
        asked = _folded(text[:MAX_CHARACTERS])
        pieces = _pieces(asked)
        scored = [
            (_likeness(pieces, _pieces(_folded(past.text))), past)
            for past in self.list()
            if past.total_found and _folded(past.text) != asked
        ]
        return [past for likeness, past in sorted(scored, key=lambda pair: -pair[0]) if likeness >= 0.4][:limit]

    def clear(self) -> int:
        """Forget every question, and which records were found or shown. Returns how many questions there were."""
        if not self._available:
            return 0
        with self._services.state.writing() as db:
            db.execute("PRAGMA secure_delete = ON")  # or the text would stay in the file's free pages
            db.execute("DELETE FROM record_uses")
            return db.execute("DELETE FROM past_queries").rowcount

    @property
    def _available(self) -> bool:
        return self._services.allows_private and self._services.state.exists


def count_question(db: sqlite3.Connection, question: str, total_found: int | None, now: datetime) -> None:
    """Count a question as asked. Past the bound, the question that has gone unasked the longest is dropped."""
    if len(question) > MAX_CHARACTERS:
        return
    from orgmem.text.secrets.redaction import redact

    text = " ".join(redact(question).replace("\0", " ").split())
    folded = _folded(text)
    if not folded:
        return
    before = db.execute("SELECT count, total_found FROM past_queries WHERE folded = ?", (folded,)).fetchone()
    times, found_before = before or (0, None)
    db.execute(
        "INSERT OR REPLACE INTO past_queries (folded, text, count, total_found, asked_at) VALUES (?, ?, ?, ?, ?)",
        (folded, text, times + 1, found_before if total_found is None else total_found, now.timestamp()),
    )
    if not before:
        newest_to_go = "SELECT id FROM past_queries ORDER BY id DESC LIMIT 1 OFFSET ?"
        db.execute(f"DELETE FROM past_queries WHERE id <= ({newest_to_go})", (MAX_QUESTIONS,))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip("?!.。 ")


def _pieces(text: str) -> set[str]:
    """Return runs of letters, which survive a typo. Two Chinese characters say as much as three letters."""
    pieces: set[str] = set()
    for word in text.split():
        padded, size = (f" {word} ", 3) if max(word) < "\u2e80" else (word, min(2, len(word)))
        pieces.update(padded[start : start + size] for start in range(len(padded) - size + 1))
    return pieces


def _likeness(first: set[str], second: set[str]) -> float:
    """Return how much of the shorter is in the longer, lessened a little by what the longer adds."""
    shared = len(first & second)
    return shared and shared / (0.75 * min(len(first), len(second)) + 0.25 * max(len(first), len(second)))
