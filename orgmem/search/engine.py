"""Answering a search: filter, score, order, and explain."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from orgmem.catalog.catalog import Catalog
from orgmem.errors import ModelUnavailableError
from orgmem.records.kinds import Flat
from orgmem.records.trust import spec_relevance
from orgmem.search.backend import Backend
from orgmem.search.columns import Columns, Mask, Positions, Scores
from orgmem.search.exact import exact_bonus
from orgmem.search.filters import allowed_by, holding_a_keyword, tags_held, undated_in, with_whole_tags
from orgmem.search.keywords import KeywordScores
from orgmem.search.passages import passages_of
from orgmem.search.periods import period_in
from orgmem.search.query import Search
from orgmem.search.query_vectors import QueryVectors
from orgmem.search.ranking import TextScores, fuse
from orgmem.search.results import Hit, MemoryResult
from orgmem.search.snippets import Snippet, excerpt
from orgmem.search.typos import terms_to_find
from orgmem.search.variety import repeats_among
from orgmem.search.vectors import Matrix
from orgmem.store.files import Store
from orgmem.text.terms import query_terms

# The text score runs from 0 to 1. Confidence and freshness only settle near ties: at 0.3, as in the `spec`
# rank, confidence buries right answers.
_CONFIDENCE, _FRESHNESS, _CONTEXT, _TAGS, _DATE = 0.02, 0.01, 0.3, 0.3, 0.4
_LEFT_TO_A_REPEAT = 0.25
_NEAR_THE_BEST = 0.5
_BY_ID = 3.0  # the bonus of a record that is asked for by its id


class Match(NamedTuple):
    """How every record compares with one text."""

    terms: Mapping[str, float]
    keywords: KeywordScores | None
    vector: Matrix | None
    cosine: Scores | None
    scores: TextScores


class Engine:
    """The same filters, scores and order on any back end."""

    def __init__(self, indexes: Backend, present: Callable[[Flat], Flat]) -> None:
        self.indexes, self.present = indexes, present
        self.query_vectors = QueryVectors()

    def search(self, catalog: Catalog, search: Search, now: datetime) -> MemoryResult:
        """Return the records that pass the filters and match the text, in the order that was asked for."""
        columns = self.indexes.columns(catalog)
        search = with_whole_tags(search, catalog)

        # Filter. Each mask and each score is an array with one place for each record.
        allowed = allowed_by(search, columns)
        tag_counts = tags_held(search, columns)
        if search.tags:
            tags_needed = len(search.tags) if search.all_tags else 1
            allowed &= tag_counts >= tags_needed
        if search.keywords:
            allowed &= holding_a_keyword(search, columns, self.indexes.keywords())

        # Compare with the question. A record's score is the sum of its `parts`.
        parts: dict[str, Scores] = {}
        match = None
        found = allowed
        if search.question and allowed.any():
            period = period_in(search.text, now)
            match = self.match(search.question, search.mode, allowed, optional=period.words if period else "")
            keyword_index = self.indexes.keywords() if match.keywords else None
            exact = exact_bonus(search.question, columns, keyword_index, match.keywords, allowed)
            parts = {"keywords": match.scores.keyword, "meaning": match.scores.meaning, "exact": exact}
            if period:
                parts["date"] = _DATE * period.nearness(columns.date)
            if search.text:
                found = allowed & (match.scores.matches | (exact > 0))
        # A record without a date cannot meet `since` or `until`. It is left out, but counted.
        undated = found & undated_in(search, columns)
        found = found & ~undated

        # Add the parts that only rank.
        if search.background and found.any():
            context_scores = self.match(search.background, search.mode, found).scores
            parts["context"] = _CONTEXT * (context_scores.keyword + context_scores.meaning)
        if len(search.tags) > 1:
            parts["tags"] = _TAGS * (tag_counts - 1)
        parts["confidence"] = _CONFIDENCE * columns.confidence
        age_in_years = np.maximum(now.timestamp() - columns.date, 0) / (365 * 86400)
        parts["freshness"] = _FRESHNESS * np.exp(-age_in_years)
        if search.rank == "spec":  # its formula replaces all the other parts
            parts = {"spec": _spec_scores(search, columns, found)}

        # Order, and describe the best.
        positions = _ordered(search, columns, np.flatnonzero(found), parts, match)
        ranks_by_text = bool(search.text) and search.rank == "hybrid"
        if match and ranks_by_text and search.sort_by == "relevance":
            positions = _with_variety(search, columns, positions, parts, match)
        best_positions = positions[: search.limit].tolist()
        hits = [self._hit(search, columns, position, parts, match) for position in best_positions]
        if match and ranks_by_text:
            strong = _strong(match.scores, parts["exact"], found)
            for hit, position in zip(hits, best_positions, strict=True):
                if hit:
                    hit.weak = not strong[position]
        result = MemoryResult([hit for hit in hits if hit], len(positions))
        result.undated = int(undated.sum())
        return result

    def match(self, text: str, mode: str, allowed: Mask, optional: str = "") -> Match:
        """Compare a text with every record. Without a usable model, a hybrid search uses keywords alone.

        The `optional` words of the text count where a record has them, but are not missed if none does.
        """
        terms = query_terms(text)
        keywords = vector = closeness = None
        if mode != "vector":
            terms, keywords = self._by_keywords(text, terms, allowed, optional)
        if mode != "keyword" and (terms or any(map(str.isalnum, text))):
            try:
                vectors = self.indexes.vectors(np.where(allowed, 1 + (keywords.bm25 if keywords else 0.0), 0.0))
                if vectors:
                    vector = self.query_vectors.of(vectors.encoder, text)
                    closeness = vectors.score(vector)
            except ModelUnavailableError as error:
                self.indexes.give_up_model(error)
            if not closeness and not keywords:
                terms, keywords = self._by_keywords(text, terms, allowed, optional)
        return Match(
            terms, keywords, vector, closeness.cosine if closeness else None, fuse(keywords, closeness, allowed)
        )

    def _by_keywords(
        self, text: str, terms: dict[str, float], allowed: Mask, optional: str
    ) -> tuple[dict[str, float], KeywordScores]:
        index = self.indexes.keywords()
        terms = terms_to_find(text, terms, index, optional)
        return terms, index.score(terms, allowed)

    def _hit(
        self, search: Search, columns: Columns, position: int, parts: Mapping[str, Scores], match: Match | None
    ) -> Hit | None:
        entry = columns.entry(position)
        if not entry:
            return None
        record = entry.record
        measures = {"spec": round(_spec_score(search, record["tags"], record["confidence"]), 6)}
        if match and match.keywords:
            measures["bm25"] = round(float(match.keywords.bm25[position]), 4)
            measures["coverage"] = round(float(match.keywords.coverage[position]), 4)
        if match and match.cosine is not None and not np.isnan(match.cosine[position]):
            measures["cosine"] = round(float(match.cosine[position]), 4)
        own = {name: round(float(values[position]), 6) for name, values in parts.items()}
        passages = self._excerpter(record, position, match) if match else None
        origin = columns.catalog.repository_of(int(columns.keys[position]))
        return Hit(self.present(record), Store.shown(entry.path), own, measures, excerpt=passages, repository=origin)

    def _excerpter(self, record: Flat, position: int, match: Match) -> Callable[[], tuple[Snippet, Snippet | None]]:
        vectors = self.indexes.loaded_vectors
        rows = vectors.vectors_of(position) if vectors and match.vector is not None else None
        if not vectors or match.vector is None or rows is None or len(rows) == 1:
            return partial(excerpt, record, match.terms)
        cosines, max_tokens = rows @ match.vector, vectors.encoder.max_tokens

        def around_closest() -> tuple[Snippet, Snippet | None]:
            passages = passages_of(record, max_tokens)  # an organisation's database may hold more of them
            return excerpt(record, match.terms, passages[int(np.argmax(cosines[: len(passages)]))])

        return around_closest


def _strong(scores: TextScores, exact: Scores, found: Mask) -> Mask:
    text = scores.keyword + scores.meaning
    strong: Mask = (exact > 0) | (scores.convincing & (text >= _NEAR_THE_BEST * text.max(where=found, initial=0.0)))
    return strong


def _spec_score(search: Search, tags: list[str], confidence: float) -> float:
    keywords = [word.casefold() for word in search.keywords or search.text.split()[:100]]
    return spec_relevance(keywords, search.tags, [tag.casefold() for tag in tags], confidence)


def _spec_scores(search: Search, columns: Columns, found: Mask) -> Scores:
    tags: dict[int, list[str]] = {}
    for key, tag in columns.catalog.labels.values("tags"):
        tags.setdefault(key, []).append(tag)
    scores = np.zeros(columns.count)
    for position in np.flatnonzero(found):
        scores[position] = _spec_score(search, tags.get(int(columns.keys[position]), []), columns.confidence[position])
    return scores


def _with_variety(
    search: Search, columns: Columns, ranked: Positions, parts: dict[str, Scores], match: Match
) -> Positions:
    """Add the part `repeat` to the scores, if any record is one, and order them again."""
    repeats = repeats_among(columns, ranked, search.limit)
    if not repeats:
        return ranked
    scores = np.sum([values[repeats] for values in parts.values()], axis=0)
    parts["repeat"] = np.zeros(columns.count)
    parts["repeat"][repeats] = _LEFT_TO_A_REPEAT * np.minimum(scores, 1) - scores
    return _ordered(search, columns, np.sort(ranked), parts, match)


def _ordered(
    search: Search, columns: Columns, found: Positions, parts: Mapping[str, Scores], match: Match | None
) -> Positions:
    """Return the positions, best first.

    What is still tied stays in the order of ids, newest first when sorting by time.
    """
    keys = [np.round([values[found] for values in parts.values()], 6).sum(axis=0)]
    if search.rank == "spec" and match:
        keys.append(match.scores.keyword[found] + match.scores.meaning[found])
    if match and search.text and search.sort_by == "relevance" and search.rank == "hybrid":
        # Failures that nobody has explained come last, unless they were asked for by id.
        is_unexplained = columns.mask(columns.catalog.labels.keys_flagged("unexplained")) & (parts["exact"] < _BY_ID)
        keys.insert(0, np.where(is_unexplained[found], 0.0, 1.0))
    if search.sort_by == "recency":
        keys = [columns.date[found], *(keys if match else []), found]
    elif search.sort_by == "confidence":
        keys.insert(0, columns.confidence[found])
    return found[np.lexsort([-key for key in reversed(keys)])]
