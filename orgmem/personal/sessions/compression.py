"""Folding older turns into the summary. It reads only the turns since the last time, however long the session."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence

from orgmem.personal.sessions.summary import Sentence, sentences_of, summarise, summary_text
from orgmem.text.tokens import estimate_tokens

ASKERS = ("user", "human", "用户")
_MAX_SUMMARY_TOKENS = 2_000
_RECENT = "FROM session_turns WHERE session = ? AND live = 1 AND number > ?"


def asks(role: str) -> bool:
    return role.lower() in ASKERS


def read_summary(stored: str) -> list[Sentence]:
    return list(map(Sentence._make, json.loads(stored)))


def compress(db: sqlite3.Connection, session: int, max_tokens: int, keep_turns: int) -> None:
    summarised, stored = db.execute("SELECT summarised, summary FROM sessions WHERE key = ?", (session,)).fetchone()
    recent = db.execute(f"SELECT role, tokens {_RECENT} ORDER BY number", (session, summarised)).fetchall()
    older = _first_kept([asks(role) for role, _ in recent], keep_turns)
    if not older:
        return
    turns = db.execute(f"SELECT number, role, text {_RECENT} ORDER BY number LIMIT ?", (session, summarised, older))
    sentences = read_summary(stored) + [sentence for turn in turns for sentence in sentences_of(*turn)]
    summary = summarise(sentences, min(max_tokens // 4, _MAX_SUMMARY_TOKENS))
    tokens = estimate_tokens(summary_text(summary)) + sum(tokens for _, tokens in recent[older:])
    db.execute(
        "UPDATE sessions SET summarised = ?, summary = ?, tokens = ? WHERE key = ?",
        (summarised + older, json.dumps(summary, ensure_ascii=False), tokens, session),
    )


def _first_kept(asking: Sequence[bool], keep_turns: int) -> int:
    """Return where the verbatim turns start: at a question, unless the exchange has gone on too long to keep whole."""
    latest = max(0, len(asking) - keep_turns)
    for place in range(latest, max(-1, latest - keep_turns - 1), -1):
        if asking[place] and not (place and asking[place - 1]):
            return place
    return latest
