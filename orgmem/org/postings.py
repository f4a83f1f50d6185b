"""Which records hold a term: one row for each term and repository, so a search reads only what its team may see."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orgmem.org.database import Connection
from orgmem.org.schema import SLOT_BITS
from orgmem.search.keyword_segments import EXTRA_TITLE_COUNTS, Analysed
from orgmem.search.keywords import saturated, worth

Numbers = NDArray[np.int64]

# `strength` is BM25's term frequency part, as of the sync that wrote it. It only picks candidates.
_ENTRY = np.dtype([("slot", "<u4"), ("strength", "<f2")])
# `+ 0` keeps the planner from probing the index once for each pair of a term and a repository.
_READ = """
SELECT term, string_agg(int4send(repository) || int4send(length(entries)), ''), string_agg(entries, '')
FROM postings WHERE term = ANY(%b) AND repository + 0 = ANY(%b::integer[]) GROUP BY term
"""


class _Holders(NamedTuple):
    numbers: Numbers
    strengths: NDArray[np.float16]


_NOBODY = _Holders(np.empty(0, np.int64), np.empty(0, np.float16))


class Postings:
    """The terms of some repositories, each read once."""

    def __init__(self, db: Connection, repositories: list[int]) -> None:
        self._db, self._repositories = db, repositories
        self._read: dict[str, _Holders] = {}

    def fetch(self, terms: Iterable[str]) -> None:
        """Read these in one round trip."""
        wanted = [term for term in terms if term not in self._read]
        if wanted:
            self._read |= dict.fromkeys(wanted, _NOBODY)
            for term, heads, packed in self._db.execute(_READ, (wanted, self._repositories), binary=True):
                repositories, sizes = np.frombuffer(heads, ">i4").astype(np.int64).reshape(-1, 2).T
                entries = np.frombuffer(packed, _ENTRY)
                numbers = np.repeat(repositories << SLOT_BITS, sizes // _ENTRY.itemsize) + entries["slot"]
                self._read[term] = _Holders(numbers, entries["strength"])

    def holders(self, term: str) -> int:
        return len(self.numbers(term))

    def known(self, terms: Sequence[str]) -> list[str]:
        self.fetch(terms)
        return [term for term in terms if self.holders(term)]

    def numbers(self, term: str) -> Numbers:
        self.fetch([term])
        return self._read[term].numbers

    def holding_all(self, terms: Iterable[str]) -> Numbers:
        terms = list(terms)
        self.fetch(terms)
        return reduce(np.intersect1d, map(self.numbers, terms)) if terms else _NOBODY.numbers

    def scores(
        self, terms: Mapping[str, float], total: int, among: Numbers | None
    ) -> tuple[Numbers, NDArray[np.float64]]:
        """Return the records that hold any of the terms, with roughly their BM25."""
        self.fetch(terms)
        numbers, scores = [_NOBODY.numbers], [np.empty(0)]
        for term, weight in terms.items():
            holders, strengths = self._read[term]
            if among is not None:
                kept = is_among(holders, among)
                holders, strengths = holders[kept], strengths[kept]
            numbers.append(holders)
            scores.append(worth(weight, len(holders), total) * strengths.astype(np.float64))
        every = np.concatenate(numbers)
        if not len(every):
            return every, scores[0]
        order = np.argsort(every, kind="stable")  # which merges runs that are in order already
        every = every[order]
        firsts = np.flatnonzero(np.concatenate([[True], every[1:] != every[:-1]]))
        return every[firsts], np.add.reduceat(np.concatenate(scores)[order], firsts)


def is_among(numbers: Numbers, ordered: Numbers) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(numbers), np.bool_)
    found: NDArray[np.bool_] = ordered[np.minimum(np.searchsorted(ordered, numbers), len(ordered) - 1)] == numbers
    return found


def update_postings(
    db: Connection, repository: int, removed: Mapping[int, Analysed], added: Mapping[int, Analysed], usual_length: float
) -> None:
    """Rewrite the rows of the terms that these records, given by number, hold."""
    first = repository << SLOT_BITS
    new: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, words in added.items():
        norm = words.length / usual_length
        for term, count in Counter(words.title * EXTRA_TITLE_COUNTS + words.text).items():
            new[term].append((number - first, saturated(count, norm)))
    terms = list({*new, *(term for words in removed.values() for term in (*words.title, *words.text))})
    gone = np.sort(np.fromiter(removed, np.int64)) - first
    taken = "DELETE FROM postings WHERE repository = %s AND term = ANY(%b) RETURNING term, entries"
    rows = {}
    for term, packed in db.execute(taken, (repository, terms), binary=True).fetchall():
        entries = np.frombuffer(packed, _ENTRY)
        rows[term] = entries[~is_among(entries["slot"].astype(np.int64), gone)].tobytes()
    for term, pairs in new.items():
        rows[term] = rows.get(term, b"") + np.array(pairs, _ENTRY).tobytes()
    kept = [term for term in sorted(rows) if rows[term]]
    db.execute(
        "INSERT INTO postings SELECT term, %s, entries FROM unnest(%b::text[], %b::bytea[]) AS new (term, entries)",
        (repository, kept, [rows[term] for term in kept]),
    )
