"""Searching commits by their messages, paths and changed code, with the scorer that searches records."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orgmem.code_history.index import CODE, MESSAGE, Commit, HistoryIndex
from orgmem.embedding.calibration import Calibration
from orgmem.search.columns import Mask, Positions, Scores
from orgmem.search.keywords import KeywordScorer
from orgmem.search.ranking import fuse
from orgmem.search.typos import terms_to_find
from orgmem.search.vectors import Closeness, Matrix
from orgmem.text.terms import query_terms

# People frame a question to the history with these words, which say nothing of its subject.
_FRAMING = "anyone anybody someone somebody ever try already use make stop happen reason 有人 试过 以前 之前"
_FRAMING_WEIGHT = 0.3
_BONUS_FOR_FIX = 0.1  # twice that for a revert
_SHARE_OF_SECOND = 0.15
_SHARE_OF_BEST = 0.25
_COLUMNS = 7


class Meaning(NamedTuple):
    """A question's vector, and the key and scale of the model that made it."""

    model: str
    vector: Matrix
    calibration: Calibration


class _Commits:
    """The facts of every commit in the index, as arrays by commit number."""

    def __init__(self, index: HistoryIndex) -> None:
        rows = np.frombuffer(index.columns(), np.int32).reshape(-1, _COLUMNS)
        self.count = index.last_number() + 1
        table = np.zeros((self.count, _COLUMNS), np.int32)
        table[rows[:, 0]] = rows
        self.in_history: Mask = table[:, 0] > 0
        self.group = table[:, 1]
        self.kind = table[:, 2]
        self.message_sizes = table[:, 3:6]
        self.code_sizes = np.zeros((self.count, 3), np.int32)
        # Code is counted by distinct words, so a long change is only half discounted.
        self.code_sizes[:, 1] = (table[:, 6] + table[:, 6].mean()) / 2


class _Field(KeywordScorer):
    """The postings of the commits' messages, or of their code."""

    rarity_power = 1  # messages are short, so many an everyday word is rare in them

    def __init__(self, index: HistoryIndex, field: int, sizes: NDArray[np.int32]) -> None:
        self._index = index
        self._field = field
        super().__init__(sizes, np.arange(len(sizes)), np.full(len(sizes), 2), by_blocks=False)

    def known(self, terms: Sequence[str]) -> list[str]:
        return self._index.known(self._field, terms)

    def _occurrences(self, term: str) -> tuple[Positions, Scores] | None:
        numbers = np.frombuffer(self._index.postings(self._field, term), np.int32).astype(np.intp)
        if self._field == MESSAGE:
            blocks, counts = numbers[::2], numbers[1::2].astype(float)
        else:
            blocks, counts = 2 * numbers + 1, np.ones(len(numbers))
        is_listed = blocks < 2 * self._count  # another process may have added commits just now
        return blocks[is_listed], counts[is_listed]


class _Vocabulary(NamedTuple):
    """The terms of both fields, for correcting a typo."""

    messages: _Field
    code: _Field

    def holders(self, term: str) -> int:
        return self.messages.holders(term) + self.code.holders(term)

    def known(self, terms: Sequence[str]) -> list[str]:
        return self.messages.known(terms)


def matching(
    index: HistoryIndex, text: str, meaning: Meaning | None, *, by_words: bool = True, is_choosy: bool = False
) -> Iterator[Commit]:
    """Yield the commits that answer a question, best first. A merge and the commits that it brought give one.

    Where nobody asked, `is_choosy` keeps only those that would convince alone.
    """
    commits = _Commits(index)
    if not commits.in_history.any():
        return
    scores, related, convincing = _scores(index, commits, text, meaning, by_words=by_words)
    matches = convincing & (scores >= scores.max() / 2) if is_choosy else related
    scores = np.where(commits.in_history, scores * (1 + _BONUS_FOR_FIX * commits.kind), 0.0)

    # A piece of work scores as its best commit, and a little for the others.
    best = np.zeros(commits.count)
    np.maximum.at(best, commits.group, scores)
    second = np.zeros(commits.count)
    np.maximum.at(second, commits.group, np.where(scores < best[commits.group], scores, 0.0))
    group_scores = best + _SHARE_OF_SECOND * second
    groups = np.flatnonzero(np.bincount(commits.group[matches & commits.in_history]))  # `unique` loads numpy.ma
    for group in groups[np.argsort(-np.round(group_scores[groups], 6), kind="stable")]:
        members = np.flatnonzero(commits.group == group)
        commit = index.numbered(int(members[np.argmax(scores[members])]))
        if commit:
            yield commit


def _scores(
    index: HistoryIndex, commits: _Commits, text: str, meaning: Meaning | None, *, by_words: bool
) -> tuple[Scores, Mask, Mask]:
    """Return each commit's score, which commits match at all, and which of them convince."""
    allowed = commits.in_history
    closeness = _closeness(index, commits, meaning) if meaning else None
    if closeness and not by_words:
        fused = fuse(None, closeness, allowed)
        return fused.meaning, fused.matches, fused.convincing

    messages = _Field(index, MESSAGE, commits.message_sizes)
    code = _Field(index, CODE, commits.code_sizes)
    terms = _weighted(terms_to_find(text, query_terms(text), _Vocabulary(messages, code), ""))
    in_messages, in_code = messages.score(terms, allowed), code.score(terms, allowed)
    # The code of a large commit holds some words of any question, so only all of a question counts there.
    code_coverage = np.where(in_code.coverage > 0.999, 1.0, 0.0)
    keywords = in_messages._replace(
        bm25=in_messages.bm25 + in_code.bm25,
        coverage=np.maximum(in_messages.coverage, code_coverage),
        words=np.maximum(in_messages.words, code_coverage),
    )
    fused = fuse(keywords, closeness, allowed)
    scores = fused.keyword + fused.meaning
    by_meaning = fused.convincing & ~np.isnan(closeness.cosine) if closeness else False
    is_convincing = by_meaning | (allowed & (keywords.words >= _words_to_convince(int(allowed.sum()))))
    if not is_convincing.any():
        return scores, is_convincing, is_convincing
    is_related = fused.matches | (in_code.coverage > 0)
    return scores, is_related & (scores >= _SHARE_OF_BEST * scores[allowed].max()), is_convincing


def _weighted(terms: Mapping[str, float]) -> dict[str, float]:
    framing = query_terms(_FRAMING)
    return {term: weight * _FRAMING_WEIGHT if term in framing else weight for term, weight in terms.items()}


def _words_to_convince(commits: int) -> float:
    """Return how much of a question a message must hold. In a long history, some message holds a part by chance."""
    return min(0.7, 0.33 + 0.09 * math.log(max(1.0, commits / 30)))


def _closeness(index: HistoryIndex, commits: _Commits, meaning: Meaning) -> Closeness | None:
    """Return each message's closeness to the question, or None if no message is embedded."""
    cosine = np.full(commits.count, np.nan)
    for packed_numbers, data in index.vectors(meaning.model):
        numbers = np.frombuffer(packed_numbers, np.int32)
        products = np.frombuffer(data, np.float32).reshape(len(numbers), -1) @ meaning.vector
        is_listed = numbers < commits.count
        cosine[numbers[is_listed]] = meaning.calibration.scaled(products)[is_listed]
    return None if np.isnan(cosine).all() else Closeness(cosine, cosine)
