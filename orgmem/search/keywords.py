"""Keyword scores: BM25 in NumPy over Whoosh's postings.

Document counts and lengths come from the present records alone, so an index that was updated many times
scores exactly as a fresh one does.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from orgmem.records.kinds import Flat
from orgmem.records.text import text_fields, title_of
from orgmem.reporting import Reporter
from orgmem.search.analysis import terms_of
from orgmem.search.columns import Columns, Mask, Positions, Scores
from orgmem.search.postings import PostingsReader, write_postings
from orgmem.search.segments import MAX_RECORDS, Segment, Segments
from orgmem.store.lock import exclusive

_K1, _B = 1.2, 0.75
_EXTRA_TITLE_COUNTS = 1
_ENOUGH_TO_KNOW_A_LANGUAGE = 200
_MAX_REMEMBERED_TERMS = 50_000


class KeywordScores(NamedTuple):
    bm25: Scores
    coverage: Scores  # the share of the query, by rarity, that each record holds
    words: Scores  # coverage weighed by length: a third of a long question says more than a third of a short one
    foreign: bool  # the store has much text in the query's language, yet none of its words


def term_counts(record: Flat) -> Counter[str]:
    counts = Counter(terms_of("\n".join(text for _, text in text_fields(record))))
    counts.update(terms_of(title_of(record)[:300]) * _EXTRA_TITLE_COUNTS)
    return counts


class KeywordIndex:
    """The keyword index for one state of the catalog. Making it indexes whatever is missing."""

    def __init__(self, columns: Columns, reporter: Reporter) -> None:
        self._columns, self._reporter = columns, reporter
        self._segments = Segments(columns, "keywords")
        if not self._segments.covered.all():
            # Only to spare a second process the same work; duplicates would do no harm.
            with exclusive(columns.catalog.folder / "keywords.lock", timeout=3600):
                self._segments.reload()
                self._index_missing()
        lengths = np.zeros(columns.count)
        self._readers = []
        for segment in self._segments.all:
            if len(segment.live):
                lengths[segment.live] = segment.sizes[segment.positions >= 0]
                self._readers.append((segment, PostingsReader(self._segments.folder, segment.name)))
        self._norms = _K1 * (1 - _B + _B * lengths / max(1.0, lengths.sum() / max(1, columns.count)))
        self._remembered: dict[str, tuple[Positions, Scores]] = {}

    def score(self, terms: Mapping[str, float]) -> KeywordScores:
        bm25, held, wanted = np.zeros(self._columns.count), np.zeros(self._columns.count), 0.0
        for term, weight in terms.items():
            positions, saturation = self._postings(term)
            value = weight * self._rarity(len(positions))
            bm25[positions] += value * saturation
            held[positions] += value
            wanted += value
        foreign = not held.any() and self._records_in_language_of(terms) >= _ENOUGH_TO_KNOW_A_LANGUAGE
        coverage, rare_words = held / (wanted or 1.0), wanted / (self._rarity(1) or 1.0)
        return KeywordScores(bm25, coverage, coverage * math.sqrt(max(1.0, rare_words)), foreign)

    def holding_all(self, terms: Iterable[str]) -> Mask:
        counts, wanted = np.zeros(self._columns.count, np.int32), set(terms)
        for term in wanted:
            counts[self._postings(term)[0]] += 1
        mask: Mask = counts == (len(wanted) or -1)
        return mask

    def _records_in_language_of(self, terms: Iterable[str]) -> int:
        return len(self._postings("the" if all(map(str.isascii, terms)) else "的")[0])

    def _rarity(self, holders: int) -> float:
        # A word that no record has counts like the rarest that one does.
        holders = max(holders, 1)
        return math.log(1 + (self._columns.count - holders + 0.5) / (holders + 0.5)) if self._columns.count else 0.0

    def _postings(self, term: str) -> tuple[Positions, Scores]:
        if term not in self._remembered:
            if len(self._remembered) >= _MAX_REMEMBERED_TERMS:
                self._remembered.clear()
            found = [
                (segment.positions[read[0]], read[1])
                for segment, reader in self._readers
                if (read := reader.read(term))
            ]
            positions = np.concatenate([np.empty(0, np.intp), *(positions for positions, _ in found)])
            counts = np.concatenate([np.empty(0), *(counts for _, counts in found)])[positions >= 0]
            positions = positions[positions >= 0]
            self._remembered[term] = positions, counts * (_K1 + 1) / (counts + self._norms[positions])
        return self._remembered[term]

    def _index_missing(self) -> None:
        missing = np.flatnonzero(~self._segments.covered)
        merged = self._segments.worth_merging(len(missing)) if len(missing) else []
        pending = np.concatenate([missing, *(segment.live for segment in merged)]).tolist()
        for start in range(0, len(pending), MAX_RECORDS):
            is_last = start + MAX_RECORDS >= len(pending)
            self._write(pending[start : start + MAX_RECORDS], start, len(pending), merged if is_last else [])

    def _write(self, positions: list[int], before: int, total: int, replacing: list[Segment]) -> None:
        def report(share: float) -> None:
            self._reporter.progress("Indexing keywords", before + int(share * len(positions)), total)

        postings: defaultdict[str, list[int]] = defaultdict(list)
        indexed: list[int] = []
        lengths = []
        for done, position in enumerate(positions):
            if entry := self._columns.entry(position):
                counts = term_counts(entry.record)
                for term, count in counts.items():
                    postings[term] += len(indexed), count
                indexed.append(position)
                lengths.append(counts.total())
            report(0.4 * done / len(positions))
        name = self._segments.new_name()
        for done in write_postings(self._segments.folder, name, postings):
            report(0.4 + 0.6 * done / len(postings))
        self._segments.commit(name, indexed, lengths, replacing)
        report(1)
