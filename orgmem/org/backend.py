"""PostgreSQL as a back end of the ranking: it picks the candidates, and tells how they compare with the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache

import numpy as np

from orgmem.catalog.catalog import Catalog
from orgmem.embedding.calibration import Calibration
from orgmem.embedding.encoder import Encoder
from orgmem.errors import ModelUnavailableError
from orgmem.org import candidates
from orgmem.org.model import Embedder
from orgmem.org.pool import Pool
from orgmem.org.postings import is_among
from orgmem.org.scope import Scope
from orgmem.records.kinds import Flat
from orgmem.search.columns import Columns, Mask, Positions, Scores
from orgmem.search.engine import Engine
from orgmem.search.keywords import Census, KeywordScorer, KeywordScores, block_counts
from orgmem.search.periods import period_in
from orgmem.search.query import Search
from orgmem.search.typos import terms_to_find
from orgmem.search.vectors import Closeness, Crowd, Matrix, closeness_of
from orgmem.text.terms import query_terms

MAX_LIMIT = 1000
LEAST_CANDIDATES = 100  # by keywords, and as many by meaning


@contextmanager
def ranking(
    scope: Scope, search: Search, embedder: Embedder | None, now: datetime, present: Callable[[Flat], Flat]
) -> Iterator[tuple[Engine, Pool]]:
    """Fetch a search's candidates from the database, and yield the local ranker with the pool that holds them.

    If few records pass the filters, all of them are candidates. Otherwise the database picks the likeliest.
    """
    encoder = _Remembering(embedder.encoder) if embedder else None
    wanted = max(LEAST_CANDIDATES, MAX_LIMIT if search.limit is None else 2 * search.limit)
    if scope.listed is not None and len(scope.listed) <= 2 * wanted:
        numbers = set(scope.listed.tolist())
        is_whole_scope = True
    else:
        numbers = set(_likeliest(scope, search, encoder, now, wanted))
        is_whole_scope = False
    with closing(Pool(scope, numbers, vectors=bool(encoder))) as pool:
        vectors = None
        if embedder and encoder:
            wider_scope = None if is_whole_scope else scope
            vectors = _Vectors(pool, wider_scope, encoder, embedder.calibration)
        keywords = _Keywords(pool, scope, whole=is_whole_scope)
        yield Engine(_Backend(keywords, vectors), present), pool


def _likeliest(scope: Scope, search: Search, encoder: Encoder | None, now: datetime, wanted: int) -> Iterator[int]:
    if not search.text:
        yield from candidates.by_order(scope, search, now, wanted)
    text = search.question or search.background
    if text:
        yield from candidates.by_name(scope, text)
        if encoder:
            yield from candidates.by_meaning(scope, encoder.encode_query(text), wanted)
        if search.mode != "vector" or not encoder:
            period = period_in(search.text, now)
            terms = query_terms(text)
            scope.postings.fetch(terms)
            terms = terms_to_find(text, terms, scope.postings, period.words if period else "")
            yield from candidates.by_keywords(scope, terms, wanted)


class _Remembering:
    """Choosing candidates and ranking them need the same vector."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self.key, self.max_tokens = encoder.name, encoder.key, encoder.max_tokens
        self._encoder, self._vector_of = encoder, cache(encoder.encode_query)

    def encode_query(self, text: str) -> Matrix:
        return self._vector_of(text)

    def encode_queries(self, texts: Sequence[str]) -> Matrix:
        return np.stack([self._vector_of(text) for text in texts])

    def encode_passages(self, texts: Sequence[str]) -> Matrix:
        return self._encoder.encode_passages(texts)


class _Keywords(KeywordScorer):
    def __init__(self, pool: Pool, scope: Scope, *, whole: bool) -> None:
        sizes = np.array([member.words.sizes for member in pool.members.values()], np.int32).reshape(-1, 3)
        super().__init__(sizes, np.arange(len(sizes)), block_counts(sizes))
        self._scope, self._whole = scope, whole
        self._blocks = [Counter(block) for member in pool.members.values() for block in member.words.blocks]

    def score(self, terms: Mapping[str, float], allowed: Mask) -> KeywordScores:
        if not self._whole:
            self._scope.postings.fetch(terms)
        return super().score(terms, allowed)

    def known(self, terms: Sequence[str]) -> list[str]:
        return self._scope.postings.known(terms)

    def holders(self, term: str) -> int:
        return self._scope.postings.holders(term)

    def _occurrences(self, term: str) -> tuple[Positions, Scores] | None:
        found = [number for number, block in enumerate(self._blocks) if term in block]
        return np.array(found, np.intp), np.array([self._blocks[number][term] for number in found], np.float64)

    def _census(self, allowed: Mask) -> Census:
        return super()._census(allowed) if self._whole else self._scope.census

    def _allowed_holders(self, term: str, allowed: Mask) -> int:
        if self._whole:
            return super()._allowed_holders(term, allowed)
        numbers, listed = self._scope.postings.numbers(term), self._scope.listed
        return len(numbers) if listed is None else int(is_among(numbers, listed).sum())


class _Vectors:
    def __init__(self, pool: Pool, wider: Scope | None, encoder: Encoder, calibration: Calibration) -> None:
        self.encoder, self._wider, self._calibration = encoder, wider, calibration
        self._rows = [_decoded(member.vectors) if member.vectors else None for member in pool.members.values()]

    def score(self, query: Matrix) -> Closeness:
        best, overall = np.full(len(self._rows), np.nan), np.full(len(self._rows), np.nan)
        embedded = {position: rows for position, rows in enumerate(self._rows) if rows is not None}
        if embedded:
            sizes = np.array([len(rows) for rows in embedded.values()], np.int32)
            cosines = np.concatenate(list(embedded.values())) @ query
            best[list(embedded)], overall[list(embedded)] = closeness_of(cosines, sizes, self._calibration)
        crowd = None
        if self._wider:
            typical = self._calibration.scaled(candidates.typical_cosine(self._wider, query))
            crowd = Crowd(self._wider.census.records, typical)
        return Closeness(np.round(best, 5), np.round(overall, 5), crowd)

    def vectors_of(self, position: int) -> Matrix | None:
        return self._rows[position]


def _decoded(packed: bytes) -> Matrix:
    """Decode pgvector's binary form. Each vector follows its width and two unused bytes."""
    return np.frombuffer(packed, ">f2").reshape(-1, int.from_bytes(packed[:2]) + 2)[:, 2:].astype(np.float32)


class _Backend:
    def __init__(self, keywords: _Keywords, vectors: _Vectors | None) -> None:
        self._keywords, self.loaded_vectors = keywords, vectors

    def columns(self, catalog: Catalog) -> Columns:
        return Columns(catalog)

    def keywords(self) -> KeywordScorer:
        return self._keywords

    def vectors(self, priority: Scores) -> _Vectors | None:
        return self.loaded_vectors

    def give_up_model(self, error: ModelUnavailableError) -> None:
        raise error  # the candidates were chosen with it
