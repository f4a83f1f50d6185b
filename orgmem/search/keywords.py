"""Keyword scores: BM25 in NumPy over Whoosh's postings, for each record whole and for its best block.

How rare a word is, and how long a record usually is, come from the records that the filters let through. So a
word that is all over one project says little within it, and an index that was updated many times scores exactly
as a fresh one does.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from orgmem.reporting import Reporter
from orgmem.search.analysis import is_chinese
from orgmem.search.columns import Columns, Mask, Positions, Scores
from orgmem.search.keyword_segments import BLOCK, CHINESE, TEXT_LENGTH, TITLE_LENGTH, index_missing
from orgmem.search.postings import PostingsReader
from orgmem.search.segments import Segments
from orgmem.store.lock import exclusive

_K1, _BLOCK_K1 = 1.5, 1.2
_EXTRA_TITLE_COUNTS = 4
_LENGTH_PADDING = 30  # or a record of three words would beat every fuller one
_RARITY_POWER = 2  # one rare name says more than several ordinary words
_LEAST_RARITY = 0.25
_ENOUGH_TO_KNOW_A_LANGUAGE = 200
_MAX_REMEMBERED_TERMS = 50_000


class KeywordScores(NamedTuple):
    bm25: Scores
    coverage: Scores  # the share of the query, by rarity, that each record holds
    words: Scores  # coverage weighed by length: a third of a long question says more than a third of a short one
    foreign: bool  # the store has much text in the query's language, yet none of its words
    other_language: Mask  # records that could hardly have held its words


class _Postings(NamedTuple):
    records: Positions
    counts: Scores
    blocks: Positions
    block_scores: Scores


_NOWHERE = _Postings(np.empty(0, np.intp), np.empty(0), np.empty(0, np.intp), np.empty(0))


class KeywordIndex:
    """The keyword index for one state of the catalog. Making it indexes whatever is missing."""

    def __init__(self, columns: Columns, reporter: Reporter) -> None:
        self._count = columns.count
        segments = Segments(columns, "keywords", width=3)
        if not segments.covered.all():
            # Only to spare a second process the same work; duplicates would do no harm.
            with exclusive(columns.catalog.folder / "keywords.lock", timeout=3600):
                segments.reload()
                index_missing(columns, segments, reporter)
        sizes = np.zeros((columns.count, 3), np.int32)
        self._readers: list[tuple[PostingsReader, int]] = []  # each with the number of its first block
        owners, blocks = [_NOWHERE.records], [_NOWHERE.blocks]
        for segment in (segment for segment in segments.all if len(segment.live)):
            self._readers.append((PostingsReader(segments.folder, segment.name), sum(int(n.sum()) for n in blocks)))
            sizes[segment.live] = segment.sizes[segment.positions >= 0]
            owners.append(segment.positions)
            blocks.append(1 + (segment.sizes[:, TEXT_LENGTH].astype(np.intp) + BLOCK - 1) // BLOCK)
        counts = np.concatenate(blocks)
        self._owners = np.repeat(np.concatenate(owners), counts)
        self._is_title = np.zeros(len(self._owners), np.bool_)
        self._is_title[np.cumsum(counts) - counts] = True
        self._lengths = sizes[:, TEXT_LENGTH] + _EXTRA_TITLE_COUNTS * sizes[:, TITLE_LENGTH] + _LENGTH_PADDING
        self._chinese: Mask = sizes[:, CHINESE] > 0
        self._remembered: dict[str, _Postings] = {}

    def score(self, terms: Mapping[str, float], allowed: Mask) -> KeywordScores:
        total = int(np.count_nonzero(allowed))
        rarest = _rarity(1, total)
        per_length = _K1 * total / max(1, int(self._lengths.sum(where=allowed)))
        bm25, held, wanted = np.zeros(self._count), np.zeros(self._count), 0.0
        blocks, block_scores = [_NOWHERE.blocks], [_NOWHERE.block_scores]
        for term, weight in terms.items():
            found = self._postings(term)
            rarity = _rarity(int(np.count_nonzero(allowed[found.records])), total)
            value = weight * rarity**_RARITY_POWER
            norms = per_length * self._lengths[found.records]
            bm25[found.records] += value * (_K1 + 1) * found.counts / (found.counts + norms)
            blocks.append(found.blocks)
            block_scores.append(value * found.block_scores)
            # Even a word that every record has is a part of the question that was found.
            share = weight * max(rarity, _LEAST_RARITY * rarest)
            held[found.records] += share
            wanted += share
        bm25 += self._best_blocks(np.concatenate(blocks), np.concatenate(block_scores))
        chinese = sum(weight for term, weight in terms.items() if is_chinese(term)) / (sum(terms.values()) or 1.0)
        other_language = self._chinese != (chinese > 0.5)
        foreign = not held.any() and total - np.count_nonzero(other_language & allowed) >= _ENOUGH_TO_KNOW_A_LANGUAGE
        # A Chinese word, as a pair and two characters, weighs as much as two English ones.
        coverage, rare_words = held / (wanted or 1.0), wanted / (rarest or 1.0) / (1 + chinese)
        return KeywordScores(bm25, coverage, coverage * math.sqrt(max(1.0, rare_words)), bool(foreign), other_language)

    def holding_all(self, terms: Iterable[str]) -> Mask:
        counts, wanted = np.zeros(self._count, np.int32), set(terms)
        for term in wanted:
            counts[self._postings(term).records] += 1
        mask: Mask = counts == (len(wanted) or -1)
        return mask

    def has(self, term: str) -> bool:
        """Whether any record has or once had the term; cheaper than `holders`."""
        return any(reader.has(term) for reader, _ in self._readers)

    def holders(self, term: str) -> int:
        return len(self._postings(term).records)

    def _best_blocks(self, blocks: Positions, scores: Scores) -> Scores:
        best = np.zeros(self._count)
        np.maximum.at(best, self._owners[blocks], np.bincount(blocks, scores)[blocks])
        return best

    def _postings(self, term: str) -> _Postings:
        if term not in self._remembered:
            if len(self._remembered) >= _MAX_REMEMBERED_TERMS:
                self._remembered.clear()
            self._remembered[term] = self._read(term)
        return self._remembered[term]

    def _read(self, term: str) -> _Postings:
        found = [(read[0] + first, read[1]) for reader, first in self._readers if (read := reader.read(term))]
        if not found:
            return _NOWHERE
        blocks, counts = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
        owners = self._owners[blocks]
        live = owners >= 0
        blocks, counts, owners = blocks[live], counts[live], owners[live]
        if not len(blocks):
            return _NOWHERE
        in_title = self._is_title[blocks]
        firsts = np.flatnonzero(np.concatenate([[True], owners[1:] != owners[:-1]]))
        totals = np.add.reduceat(np.where(in_title, _EXTRA_TITLE_COUNTS * counts, counts), firsts)
        counts = counts[~in_title]
        return _Postings(owners[firsts], totals, blocks[~in_title], counts * (_BLOCK_K1 + 1) / (counts + _BLOCK_K1))


def _rarity(holders: int, total: int) -> float:
    # A word that no record has counts like the rarest that one does.
    holders = max(holders, 1)
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5)) if total else 0.0
