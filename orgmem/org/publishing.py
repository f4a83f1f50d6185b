"""Making one repository's rows say what its files say, inside the caller's transaction."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pgvector import HalfVector

from orgmem.catalog.catalog import Entry
from orgmem.catalog.openings import opening_of
from orgmem.org.database import Connection, as_text, column, label, one
from orgmem.org.postings import update_postings
from orgmem.org.schema import SLOT_BITS
from orgmem.records.dates import date_of
from orgmem.records.globs import as_labels
from orgmem.records.kinds import Flat, subtype_of
from orgmem.records.symptoms import clues_in
from orgmem.reporting import Reporter
from orgmem.search.keyword_segments import Analysed, analyse
from orgmem.search.vectors import Matrix

Embed = Callable[[Sequence[Flat]], list[Matrix]]

_BATCH = 200
_LOCK = """
INSERT INTO publications (repository) VALUES (%s) ON CONFLICT (repository) DO UPDATE SET commit = publications.commit
RETURNING coalesce(commit, ''), synced_at, records
"""
_SUMMARISE = """
UPDATE publications SET (synced_at, commit, records, length, chinese) = (
    SELECT now(), %(commit)s, count(*), coalesce(sum(length), 0), count(*) FILTER (WHERE chinese)
    FROM records WHERE repository = %(repository)s)
WHERE repository = %(repository)s
"""


class Changes(NamedTuple):
    added: int
    updated: int
    removed: int
    unchanged: int


class Publication(NamedTuple):
    """A repository's last sync. Before the first, there is no commit and no time."""

    commit: str
    synced_at: datetime | None
    records: int


def lock(db: Connection, repository: int) -> Publication:
    """Wait for any other sync of this repository to end, and return the last. Searches, and syncs of others, go on."""
    return Publication(*one(db, _LOCK, (repository,)))


def publish(
    db: Connection,
    repository: int,
    entries: Sequence[Entry],
    embed: Embed | None,
    reporter: Reporter,
    *,
    commit: str = "",
    unreadable: Collection[str] = (),
) -> Changes:
    """Publish a repository's records.

    It needs `lock`. What was published from a file that is now `unreadable` stays: a typo is not a deletion.
    """
    sql = "SELECT id, number, digest, embedded FROM records WHERE repository = %s"
    published = {id: rest for id, *rest in db.execute(sql, (repository,), binary=True)}
    sql = "SELECT number FROM contents JOIN records USING (number) WHERE records.repository = %s AND path = ANY(%s)"
    kept = set(column(db, sql, (repository, list(map(as_text, unreadable))))) if unreadable else set()
    fresh = []
    for entry in entries:
        number, digest, embedded = published.get(entry.record["id"], (None, None, False))
        if digest == _digest(entry) and (embedded or not embed):
            kept.add(number)
        else:
            kept.discard(number)
            fresh.append(entry)
    outdated = [number for number, _, _ in published.values() if number not in kept]
    removed = _remove(db, outdated)
    first = max((number + 1 for number, _, _ in published.values()), default=repository << SLOT_BITS)
    added: dict[int, Analysed] = {}
    for start in range(0, len(fresh), _BATCH):
        reporter.progress("Publishing", start, len(fresh))
        added |= _insert(db, repository, first + start, fresh[start : start + _BATCH], embed)
    reporter.progress("Publishing", len(fresh), len(fresh))
    db.execute(_SUMMARISE, {"repository": repository, "commit": commit})
    records, length = one(db, "SELECT records, length FROM publications WHERE repository = %s", (repository,))
    update_postings(db, repository, removed, added, length / max(1, records))
    updated = sum(entry.record["id"] in published for entry in fresh)
    return Changes(len(fresh) - updated, updated, len(outdated) - updated, len(kept))


def _digest(entry: Entry) -> bytes:
    return hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).digest()[:16]


def _remove(db: Connection, numbers: list[int]) -> dict[int, Analysed]:
    sql = "SELECT number, title_terms, text_terms FROM contents WHERE number = ANY(%b::bigint[])"
    rows = db.execute(sql, (numbers,)).fetchall()
    db.execute("DELETE FROM records WHERE number = ANY(%b::bigint[])", (numbers,))
    return {number: Analysed(title.split(), text.split(), False) for number, title, text in rows}


def _insert(
    db: Connection, repository: int, first: int, entries: Sequence[Entry], embed: Embed | None
) -> dict[int, Analysed]:
    analysed = {}
    records, contents, labels = [], [], []
    for number, entry in enumerate(entries, first):
        record, date = entry.record, date_of(entry.record)
        words = analysed[number] = analyse(record)
        facts = (record["type"], subtype_of(record), record["status"], float(record["confidence"]))
        sizes = (date.timestamp() if date else -math.inf, words.length, words.chinese, bool(embed))
        records.append((number, record["id"], _digest(entry), *facts, *sizes))
        terms = (" ".join(words.title), " ".join(words.text), opening_of(record)[1])
        text = json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace").decode()
        contents.append((number, as_text(entry.path), text, *terms))
        labels += [(number, *pair) for pair in _labels(record)]
    vectors = embed([entry.record for entry in entries]) if embed else []
    passages = [
        (number, place, HalfVector(row)) for number, rows in enumerate(vectors, first) for place, row in enumerate(rows)
    ]
    _insert_rows(db, repository, "records", "text bytea text text text float8 float8 integer boolean boolean", records)
    _insert_rows(db, repository, "contents", "text text text text text", contents)
    _insert_rows(db, repository, "labels", "text text", labels)
    _insert_rows(db, repository, "passages", "smallint halfvec", passages)
    return analysed


def _labels(record: Flat) -> set[tuple[str, str]]:
    values = {
        "id": [record["id"], *record.get("duplicates", ())],
        "tags": [tag.casefold() for tag in record["tags"]],
        "paths": as_labels(record["paths"]),
        "fingerprint": [record["fingerprint"]] if record.get("fingerprint") else [],
        "clue": clues_in([record]),
    }
    return {(field, label(value)) for field in values for value in values[field]}


def _insert_rows(db: Connection, repository: int, table: str, types: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert many rows.

    Each row is a number and then values of these types. COPY is not allowed under row-level security.
    """
    if rows:
        arrays = ", ".join(f"%b::{name}[]" for name in ("bigint", *types.split()))
        names = ", ".join(f"c{place}" for place in range(len(types.split())))
        sql = f"INSERT INTO {table} SELECT number, %s, {names} FROM unnest({arrays}) AS new (number, {names})"
        db.execute(sql, (repository, *map(list, zip(*rows, strict=True))))
