"""Keyword scores: BM25 in NumPy, for each record whole and for its best block.

How rare a word is, and how long a record usually is, come from the records that the filters let through. So a
word that is all over one project says little within it, and an index that was updated many times scores exactly
as a fresh one does.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orgmem.search.columns import Mask, Positions, Scores
from orgmem.search.keyword_segments import BLOCK, CHINESE, EXTRA_TITLE_COUNTS, TEXT_LENGTH, TITLE_LENGTH, length_of
from orgmem.text.rarity import rarity, share_of
from orgmem.text.terms import is_chinese

_K1, _BLOCK_K1 = 1.5, 1.2
_RARITY_POWER = 2  # one rare name says more than several ordinary words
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


class Census(NamedTuple):
    """The records that a word's rarity is judged among: how many, their summed length, and how many are Chinese."""

    records: int
    length: int
    chinese: int


class KeywordScorer(ABC):
    """Scores records from their blocks, wherever those are kept."""

    rarity_power = _RARITY_POWER

    def __init__(
        self, sizes: NDArray[np.int32], owners: Positions, blocks: Positions, *, by_blocks: bool = True
    ) -> None:
        """Prepare the scorer.

        `sizes` has a row for each position. In the order of the blocks, `owners[n]` has `blocks[n]` of them.
        """
        self._by_blocks = by_blocks  # whether a record's best block adds to its score
        self._count = len(sizes)
        self._owners = np.repeat(owners, blocks)
        self._is_title = np.zeros(len(self._owners), np.bool_)
        self._is_title[np.cumsum(blocks) - blocks] = True
        self._lengths = length_of(sizes[:, TITLE_LENGTH], sizes[:, TEXT_LENGTH])
        self._chinese: Mask = sizes[:, CHINESE] > 0
        self._remembered: dict[str, _Postings] = {}

    @abstractmethod
    def known(self, terms: Sequence[str]) -> list[str]:
        """Return those that any record has or once had; cheaper than `holders`."""

    @abstractmethod
    def _occurrences(self, term: str) -> tuple[Positions, Scores] | None:
        """Return the blocks that hold the term, in order, and how often each does."""

    def _census(self, allowed: Mask) -> Census:
        counts = (
            np.count_nonzero(allowed),
            self._lengths.sum(where=allowed),
            np.count_nonzero(self._chinese & allowed),
        )
        return Census(*map(int, counts))

    def _allowed_holders(self, term: str, allowed: Mask) -> int:
        return int(np.count_nonzero(allowed[self._postings(term).records]))

    def score(self, terms: Mapping[str, float], allowed: Mask) -> KeywordScores:
        """Score every record for these weighted terms. Rarity and the usual length come from the `allowed` ones."""
        census = self._census(allowed)
        per_length = _K1 * census.records / max(1, census.length)
        bm25, held = np.zeros(self._count), np.zeros(self._count)
        wanted = 0.0
        blocks, block_scores = [_NOWHERE.blocks], [_NOWHERE.block_scores]
        for term, weight in terms.items():
            found = self._postings(term)
            holders = self._allowed_holders(term, allowed)
            value = worth(weight, holders, census.records, self.rarity_power)
            norms = per_length * self._lengths[found.records]
            bm25[found.records] += value * (_K1 + 1) * found.counts / (found.counts + norms)
            blocks.append(found.blocks)
            block_scores.append(value * found.block_scores)
            share = share_of(weight, holders, census.records)
            held[found.records] += share
            wanted += share
        if self._by_blocks:
            bm25 += self._best_blocks(np.concatenate(blocks), np.concatenate(block_scores))

        chinese_share = sum(weight for term, weight in terms.items() if is_chinese(term)) / (sum(terms.values()) or 1.0)
        asks_in_chinese = chinese_share > 0.5
        in_same_language = census.chinese if asks_in_chinese else census.records - census.chinese
        coverage = held / (wanted or 1.0)
        # A Chinese word, as a pair and two characters, weighs as much as two English ones.
        rare_words = wanted / (rarity(1, census.records) or 1.0) / (1 + chinese_share)
        return KeywordScores(
            bm25=bm25,
            coverage=coverage,
            words=coverage * math.sqrt(max(1.0, rare_words)),
            foreign=not held.any() and in_same_language >= _ENOUGH_TO_KNOW_A_LANGUAGE,
            other_language=self._chinese != asks_in_chinese,
        )

    def holding_all(self, terms: Iterable[str]) -> Mask:
        counts, wanted = np.zeros(self._count, np.int32), set(terms)
        for term in wanted:
            counts[self._postings(term).records] += 1
        mask: Mask = counts == (len(wanted) or -1)
        return mask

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
        found = self._occurrences(term)
        if not found:
            return _NOWHERE
        blocks, counts = found
        owners = self._owners[blocks]
        live = owners >= 0
        blocks, counts, owners = blocks[live], counts[live], owners[live]
        if not len(blocks):
            return _NOWHERE
        in_title = self._is_title[blocks]
        firsts = np.flatnonzero(np.concatenate([[True], owners[1:] != owners[:-1]]))
        totals = np.add.reduceat(np.where(in_title, EXTRA_TITLE_COUNTS * counts, counts), firsts)
        counts = counts[~in_title]
        return _Postings(owners[firsts], totals, blocks[~in_title], counts * (_BLOCK_K1 + 1) / (counts + _BLOCK_K1))


def block_counts(sizes: NDArray[np.int32]) -> Positions:
    return 1 + (sizes[:, TEXT_LENGTH].astype(np.intp) + BLOCK - 1) // BLOCK


def worth(weight: float, holders: int, total: int, power: int = _RARITY_POWER) -> float:
    """Return what a term of the query adds to a record that is full of it."""
    return weight * rarity(holders, total) ** power


def saturated(count: int, relative_length: float) -> float:
    return count / (count + _K1 * relative_length)
