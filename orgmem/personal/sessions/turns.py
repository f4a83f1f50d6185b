"""Storing turns, and finding them again by place or by words."""

from __future__ import annotations

import sqlite3
from datetime import UTC, datetime

from orgmem.personal.arguments import name_from
from orgmem.personal.sessions.compression import ASKERS, asks
from orgmem.personal.sessions.results import Turn
from orgmem.text.terms import query_terms

_COLUMNS = "name, number, role, text, turn.created_at"
_LIVE = "session_turns AS turn CROSS JOIN sessions ON sessions.key = turn.session WHERE live = 1"


def insert(db: sqlite3.Connection, session: int, role: str, text: str, terms: str, tokens: int, now: datetime) -> int:
    """Return the turn's number."""
    head, count = db.execute("SELECT head, turns FROM sessions WHERE key = ?", (session,)).fetchone()
    key = db.execute(
        "INSERT INTO session_turns (session, parent, number, role, tokens, created_at, text) VALUES (?,?,?,?,?,?,?)",
        (session, head, count + 1, role, tokens, now.timestamp(), text),
    ).lastrowid
    db.execute("INSERT INTO session_terms (rowid, terms) VALUES (?, ?)", (key, terms))
    db.execute(
        "UPDATE sessions SET head = ?, turns = turns + 1, tokens = tokens + ? WHERE key = ?", (key, tokens, session)
    )
    return int(count) + 1


def turns_after(db: sqlite3.Connection, session: int, number: int) -> list[Turn]:
    """Return the turns after a given one. If they start in the middle of an answer, its question comes first."""
    sql = f"SELECT {_COLUMNS} FROM {_LIVE} AND session = ?"
    turns = _turns(db, f"{sql} AND number > ? ORDER BY number", session, number)
    if turns and not asks(turns[0].role):
        asked = f"lower(role) IN ({', '.join('?' * len(ASKERS))})"
        return (
            _turns(db, f"{sql} AND number <= ? AND {asked} ORDER BY number DESC LIMIT 1", session, number, *ASKERS)
            + turns
        )
    return turns


def matching(db: sqlite3.Connection, text: str, session: int | None, limit: int | None) -> list[Turn]:
    """Return the turns that match, best first by BM25, then newest first."""
    terms = query_terms(text)
    # One Chinese character in common says little, so single ones count only where no word matches, and all together.
    # A character that is a word by itself in the query has the full weight of 1; one cut from a longer run has less.
    words = [term for term, weight in terms.items() if weight == 1 or len(term) > 1]
    characters = [term for term in terms if term not in words]
    sql = (
        f"SELECT {_COLUMNS} FROM session_terms CROSS JOIN {_LIVE} AND turn.key = session_terms.rowid "
        "AND session_terms MATCH ? AND session = ifnull(?, session) ORDER BY bm25(session_terms), turn.key DESC LIMIT ?"
    )
    # No term holds a quote, so none needs escaping.
    any_word = " OR ".join(f'"{word}"' for word in words)
    every_character = " AND ".join(f'"{character}"' for character in characters)
    for expression in (any_word, every_character):
        if not expression:
            continue
        found = _turns(db, sql, expression, session, -1 if limit is None else limit)
        if found:
            return found
    return []


def _turns(db: sqlite3.Connection, sql: str, *values: object) -> list[Turn]:
    return [
        Turn(name_from(name), number, role, text, datetime.fromtimestamp(at, UTC))
        for name, number, role, text, at in db.execute(sql, values)
    ]
