"""The candidates of one search, laid out as a small catalog in memory, so that the local ranking runs on them."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from orgmem.catalog.catalog import Entry
from orgmem.catalog.in_memory import InMemoryCatalog
from orgmem.org.schema import SLOT_BITS
from orgmem.org.scope import Scope
from orgmem.search.keyword_segments import Analysed

_READ = """
SELECT number, record, path, date, title_terms, text_terms, chinese, opening,
    (SELECT string_agg(halfvec_send(embedding), '' ORDER BY place) FROM passages WHERE number = records.number AND %s)
FROM records JOIN contents USING (number) WHERE number = ANY(%b::bigint[])
"""


class Candidate(NamedTuple):
    entry: Entry
    date: float
    words: Analysed
    opening: str
    vectors: bytes | None  # in pgvector's binary form


class Pool(InMemoryCatalog):
    """A record's key is its number in the database. `members` is in the order of positions."""

    def __init__(self, scope: Scope, numbers: Collection[int], *, vectors: bool) -> None:
        """Fetch the records with these numbers, and with `vectors` their embeddings too."""
        self._names = scope.names
        rows = scope.db.execute(_READ, (vectors, list(numbers)), binary=True).fetchall()
        fetched: dict[int, Candidate] = {}
        for number, record, path, date, title_terms, text_terms, chinese, opening, embeddings in rows:
            entry = Entry(json.loads(record), path)
            words = Analysed(title_terms.split(), text_terms.split(), chinese)
            fetched[number] = Candidate(entry, date, words, opening, embeddings)
        order = sorted(fetched, key=lambda number: (fetched[number].entry.record["id"], self.repository_of(number)))
        self.members = {number: fetched[number] for number in order}
        records = [member.entry.record for member in self.members.values()]
        # The ranking's columns, packed end to end: key, confidence, date, and whether the record is active.
        columns = (
            np.array(order, np.int64),
            np.array([record["confidence"] for record in records], np.float64),
            np.array([member.date for member in self.members.values()], np.float64),
            np.array([record["status"] == "active" for record in records], np.bool_),
        )
        super().__init__(b"".join(values.tobytes() for values in columns))
        for number, member in self.members.items():
            self.add(number, member.entry.record, member.opening)

    def entry_by_key(self, key: int) -> Entry | None:
        return self.members[key].entry

    def repository_of(self, key: int) -> str:
        return self._names[key >> SLOT_BITS]
