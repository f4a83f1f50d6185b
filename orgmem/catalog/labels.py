"""`catalog.labels`: records by their tags, paths, fingerprints and links."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Literal

from orgmem.catalog.records import ADVISABLE, TRUSTED
from orgmem.catalog.tables import Tables

LINK_FIELDS = ("related", "supersededBy", "evidence")


class Labels:
    """Tags are kept case-folded, and are asked for that way."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def ids_with(self, field: str, value: str) -> list[str]:
        """Return the ids of the records with this label, in order.

        `field` is `tags`, `fingerprint` or a field that links.
        """
        return self._tables.column("SELECT id FROM labels WHERE field = ? AND value = ? ORDER BY id", field, value)

    def sharing_clues(self, clues: Iterable[str], limit: int) -> list[str]:
        """Return the ids of the episodes that share most of these clues.

        A rare clue counts more, then a newer episode.
        """
        found = "FROM labels WHERE field = 'clue' AND value IN (SELECT value FROM json_each(?))"
        weighed = f"SELECT id, 1.0 / count(*) OVER (PARTITION BY value) AS weight {found}"
        sql = f"SELECT id FROM ({weighed}) GROUP BY id ORDER BY sum(weight) DESC, id DESC LIMIT ?"
        return self._tables.column(sql, json.dumps(list(clues)), limit)

    def fixing_commits(self) -> set[str]:
        """Return the first seven characters of each commit that an episode was fixed by."""
        return set(self._tables.column("SELECT DISTINCT value FROM labels WHERE field = 'fixedBy'"))

    def keys_tagged(self, tag: str) -> list[int]:
        """Return the keys of the records with a tag.

        Tags are shown with a `#` before them, so they may be given with one.
        """
        sql = "SELECT DISTINCT key FROM labels WHERE field = 'tags' AND value IN (?, ?)"
        return self._tables.column(sql, tag, tag.removeprefix("#"))

    def keys_flagged(self, flag: str) -> list[int]:
        return self._tables.column("SELECT key FROM labels WHERE field = 'flag' AND value = ?", flag)

    def keys_with_tag_holding(self, text: str) -> list[int]:
        return self._tables.column("SELECT key FROM labels WHERE field = 'tags' AND instr(value, ?)", text)

    def values(self, field: Literal["tags", "paths"]) -> list[tuple[int, str]]:
        """Return a field's labels, each with its record's key."""
        return self._tables.rows("SELECT key, value FROM labels WHERE field = ?", field)

    def active_globs(self, *, advisable: bool) -> list[tuple[str, str, float]]:
        """Return the labels of active records' `paths`, each with its record's id and confidence.

        Of the episodes, only failures and decisions are `advisable`.
        """
        condition = ADVISABLE if advisable else "status = 'active'"
        sql = f"SELECT value, id, confidence FROM labels JOIN records USING (id) WHERE field = 'paths' AND {condition}"
        return self._tables.rows(sql)

    def trusted_without_paths(self, tag: str) -> list[str]:
        """Return the ids of the trusted records that have this tag and name no paths."""
        sql = (
            f"SELECT id FROM labels JOIN records USING (id) WHERE field = 'tags' AND value = ? AND {TRUSTED} "
            "AND NOT EXISTS (SELECT 1 FROM labels AS own WHERE own.id = records.id AND own.field = 'paths')"
        )
        return self._tables.column(sql, tag)

    def links(self) -> list[tuple[str, str]]:
        """Return source and target, in order, of each link that leads to a record."""
        sql = "SELECT labels.id, reads_as FROM labels JOIN names ON value = names.id WHERE field IN (?, ?, ?)"
        return self._tables.rows(f"{sql} ORDER BY 1, 2", *LINK_FIELDS)

    def linked_ids(self) -> set[str]:
        """Tell whether or not a record has them."""
        return set(self._tables.column("SELECT value FROM labels WHERE field IN (?, ?, ?)", *LINK_FIELDS))

    def cited_ids(self) -> set[str]:
        """Return those that other records give as evidence, in their files or in pending verdicts."""
        return set(self._tables.column("SELECT value FROM labels WHERE field = 'evidence' AND value != id"))
