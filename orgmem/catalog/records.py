"""`catalog.records`: records as they read now, chosen by their type, status or text."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, Literal

from orgmem.catalog.tables import Tables
from orgmem.records.kinds import Flat

ADVISABLE = "status = 'active' AND (type != 'episode' OR subtype IN ('failure', 'decision'))"
# A match by words is a guess, so it needs a record that is trusted. A path or a guard is the author's own say.
TRUSTED = f"{ADVISABLE} AND confidence >= CASE type WHEN 'episode' THEN 0.6 ELSE 0.7 END"


class Records:
    """Records come in the order of their ids, unless a method says otherwise."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def all(self, *types: str) -> Iterator[Flat]:
        """Return the records of these types, or of any."""
        return self._where(_of_types(types), *types)

    def active(self, *types: str) -> Iterator[Flat]:
        """Return the active records of these types, or of any."""
        return self._where(f"status = 'active' AND {_of_types(types)}", *types)

    def flagged(self, flag: str) -> Iterator[Flat]:
        return self._where(
            "status = 'active' AND id IN (SELECT id FROM labels WHERE field = 'flag' AND value = ?)", flag
        )

    def guarded(self) -> Iterator[Flat]:
        """Yield the active ones that have a guard, with `guard` and `paths` as written. They are to be run, never
        shown.

        A guard may look for the very secret that once leaked, and redacting it would change what it flags.
        """
        for record in self.flagged("guard"):
            sql = "SELECT data FROM guards JOIN views USING (path) WHERE id = ?"
            written = self._tables.column(sql, record["id"])
            yield record | json.loads(written[0]) if written else record

    def constraints(self) -> Iterator[Flat]:
        """Return the active ones: those that name no paths first, then the most trusted, then the newest."""
        order = "id IN (SELECT id FROM labels WHERE field = 'paths'), confidence DESC, date DESC, id"
        return self._where("status = 'active' AND subtype = 'constraint'", order=order)

    def repeated_episodes(self) -> Iterator[Flat]:
        """Return the episodes that have a signal, a twin, or another merged into them."""
        repeated = "SELECT record FROM signals UNION SELECT reads_as FROM names WHERE reads_as != id"
        repeated += " UNION SELECT merged_into FROM files WHERE merged_into NOT NULL"
        return self._where(f"type = 'episode' AND id IN ({repeated})")

    def latest_failures(self, limit: int) -> list[str]:
        """Return the ids of the active failures, newest first."""
        sql = "SELECT id FROM records WHERE subtype = 'failure' AND status = 'active' ORDER BY date DESC, id LIMIT ?"
        return self._tables.column(sql, limit)

    def fixed_by(self, commit: str) -> Iterator[Flat]:
        labelled = "id IN (SELECT id FROM labels WHERE field = 'fixedBy' AND value = ?)"
        records = self._where(f"status = 'active' AND {labelled}", commit[:7])
        return (record for record in records if any(map(commit.startswith, record["fixedBy"])))

    def with_text(self, text_key: int) -> Iterator[Flat]:
        return self._where("text_key = ?", text_key)

    def ids_quoting(self, phrase: str, limit: int) -> list[str]:
        """Return the ids of the records that hold a phrase, in no order."""
        as_stored = json.dumps(phrase, ensure_ascii=False)[1:-1]
        return self._tables.column("SELECT id FROM views WHERE instr(view, ?) LIMIT ?", as_stored, limit)

    def keys_with(self, fact: Literal["type", "subtype", "status"], *values: str) -> list[int]:
        wanted = [value for value in values if value]
        return self._tables.column(f"SELECT key FROM records WHERE {fact} IN ({_marks(len(wanted))})", *wanted)

    def trusted_keys(self) -> list[int]:
        """Return the keys of the records that may be given as advice on a mere match of words."""
        return self._tables.column(f"SELECT key FROM records WHERE {TRUSTED}")

    def packed_columns(self) -> Any:
        """Return every record's key, confidence, date and whether it is active, as
        `derivation.summarise` packed them.
        """
        return self._tables.meta("columns")

    def _where(self, condition: str, *arguments: object, order: str = "id") -> Iterator[Flat]:
        # One at a time, so that a large store is never in memory twice.
        for key in self._tables.column(f"SELECT key FROM records WHERE {condition} ORDER BY {order}", *arguments):
            yield from map(self._tables.fields, self._tables.column("SELECT view FROM views WHERE key = ?", key))


def _of_types(types: tuple[str, ...]) -> str:
    return f"type IN ({_marks(len(types))})" if types else "1"


def _marks(count: int) -> str:
    return ", ".join("?" * count)
