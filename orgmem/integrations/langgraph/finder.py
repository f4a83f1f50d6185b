"""Ranks stored items by words and meaning. What it derives stays out of the state database."""

from __future__ import annotations

import json
import sqlite3
import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from langgraph.store.base import get_text_at_path

from orgmem.embedding.calibration import Calibration, calibrate
from orgmem.embedding.encoder import Encoder
from orgmem.embedding.passage_cache import Embeddings
from orgmem.errors import ModelUnavailableError
from orgmem.integrations.langgraph.items import Row
from orgmem.reporting import count
from orgmem.search.keywords import KeywordScores
from orgmem.search.ranking import fuse
from orgmem.search.vectors import Closeness
from orgmem.services import Services
from orgmem.text.lines import storable
from orgmem.text.rarity import rarity
from orgmem.text.terms import is_chinese, query_terms, terms_of

_MAX_CHARACTERS = 100_000
_MAX_PASSAGES = 8
_EMBEDDING_SECONDS = 5.0
_RETRY_MODEL_SECONDS = 60.0
_BATCH = 16
_REMEMBERED = 20_000
# Lower than the bar for records: an agent asks with a whole message, and expects whatever is near it.
_RELATED_COSINE = 0.3
_K1, _B = 1.2, 0.75


class _Document:
    def __init__(self, row: Row) -> None:
        value, paths = json.loads(row.value), json.loads(row.searched)
        texts = _texts(value) if paths is None else (text for path in paths for text in _texts_at(value, path))
        self.text = storable("\n".join(texts)[:_MAX_CHARACTERS]).strip()
        self.terms = Counter(terms_of(self.text))
        self.length, self.chinese = self.terms.total(), is_chinese(self.text)
        self.vectors: dict[str, Any] = {}  # by encoder

    def passages(self, max_tokens: int) -> list[str]:
        width = min(max_tokens, 256) * (1 if self.chinese else 3)
        return textwrap.wrap(self.text[: width * _MAX_PASSAGES], width)


class Finder:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._documents: dict[tuple[str, str], _Document] = {}
        self._encoder: Encoder | None = None
        self._calibration: Calibration | None = None
        self._retry_model_at = 0.0

    def rank(self, query: str, rows: Sequence[Row]) -> list[tuple[Row, float]]:
        """Return the rows that share a word with the query or are close in meaning, best first, with scores up to 1."""
        if len(self._documents) > max(_REMEMBERED, 2 * len(rows)):
            self._documents = {}
        searched = [(row, document) for row in rows if (document := self._document(row)).text]
        if not searched:
            return []
        query, documents = storable(query), [document for _, document in searched]
        keywords = _keyword_scores(query, documents)
        cosine = self._cosines(query, documents, np.argsort(-keywords.bm25, kind="stable").tolist())
        fused = fuse(keywords, Closeness(cosine, cosine), np.ones(len(documents), np.bool_))
        scores, found = fused.keyword + fused.meaning, (keywords.bm25 > 0) | (cosine >= _RELATED_COSINE)
        return [
            (searched[index][0], float(scores[index])) for index in np.argsort(-scores, kind="stable") if found[index]
        ]

    def _document(self, row: Row) -> _Document:
        content = row.value, row.searched
        return self._documents.get(content) or self._documents.setdefault(content, _Document(row))

    def _cosines(self, query: str, documents: list[_Document], likeliest: list[int]) -> Any:
        """Return the cosine of each document's closest passage; NaN where there is no vector."""
        cosines, services, model = np.full(len(documents), np.nan), self._services, self._services.model()
        if not model.enabled or time.monotonic() < self._retry_model_at:
            return cosines
        try:
            encoder = self._encoder or model.open(services.cache.root, services.reporter, download=services.download)
            self._encoder, vector = encoder, encoder.encode_query(query)
            self._calibration = calibration = self._calibration or calibrate(encoder, services.cache.root)
            self._embed(encoder, [documents[at] for at in likeliest if encoder.key not in documents[at].vectors])
        except (ModelUnavailableError, OSError, sqlite3.Error) as error:
            self._encoder = self._calibration = None
            self._retry_model_at = time.monotonic() + _RETRY_MODEL_SECONDS
            services.reporter.notice(f"Searching by keywords only. {error}")
            return cosines
        for at, document in enumerate(documents):
            if encoder.key in document.vectors:
                cosines[at] = (document.vectors[encoder.key] @ vector).max()
        return calibration.scaled(cosines)

    def _embed(self, encoder: Encoder, missing: list[_Document]) -> None:
        if not missing:
            return
        embeddings, deadline = Embeddings(self._services.cache.root, encoder), time.monotonic() + _EMBEDDING_SECONDS
        for start in range(0, len(missing), _BATCH):
            if time.monotonic() > deadline:
                left = count(len(missing) - start, "item")
                self._services.reporter.notice(f"Searching {left} by keywords only; later searches embed the rest.")
                return
            batch = missing[start : start + _BATCH]
            passages = [document.passages(encoder.max_tokens) for document in batch]
            vectors = embeddings.of([passage for own in passages for passage in own])
            ends = np.cumsum([len(own) for own in passages])
            for document, own_vectors in zip(batch, np.split(vectors, ends[:-1]), strict=True):
                document.vectors[encoder.key] = own_vectors


def _keyword_scores(query: str, documents: list[_Document]) -> KeywordScores:
    lengths = np.array([document.length for document in documents])
    norms = _K1 * (1 - _B + _B * lengths / max(1.0, lengths.mean()))
    bm25, held, wanted = np.zeros(len(documents)), np.zeros(len(documents)), 0.0
    for term, weight in query_terms(query).items():
        counts = np.array([document.terms.get(term, 0) for document in documents])
        value = weight * rarity(int(np.count_nonzero(counts)), len(documents))
        bm25 += value * counts / (counts + norms)
        held += np.where(counts > 0, value, 0.0)
        wanted += value
    coverage = held / (wanted or 1.0)
    other_language = np.array([document.chinese for document in documents]) != is_chinese(query)
    return KeywordScores(bm25, coverage, words=coverage, foreign=False, other_language=other_language)


def _texts(value: Any) -> Iterator[str]:
    """Yield every string and number in a value. The names of fields would match every item alike."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _texts_at(value: Any, path: str) -> Iterator[str]:
    for text in get_text_at_path(value, path):
        try:  # LangGraph gives a list or a mapping as JSON
            yield from _texts(json.loads(text) if text.startswith(("{", "[")) else text)
        except ValueError:
            yield text
