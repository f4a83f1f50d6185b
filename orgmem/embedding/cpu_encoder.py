"""The encoder of the base install.

Questions run in NumPy, which starts at once. ModernBERT's passages run in integers, which is several times as fast
once ONNX Runtime has loaded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from orgmem.embedding.architectures.modernbert import ModernBert
from orgmem.embedding.architectures.operations import starts_of
from orgmem.embedding.architectures.registry import ARCHITECTURES
from orgmem.embedding.blas import single_threaded
from orgmem.embedding.recipe import Recipe
from orgmem.embedding.source import WEIGHTS
from orgmem.embedding.weights import Floats

if TYPE_CHECKING:
    from orgmem.embedding.integer_model import IntegerModel
    from orgmem.embedding.tokenizer import Tokens

_SAMPLE = "The deploy failed with TimeoutError in pool.py, since every connection was in use. 部署因连接池耗尽而失败。"
# Enough rows for BLAS to run at full speed, and few enough for the activations to stay in cache.
_BATCH_TOKENS = 512
# The steps between products hold the interpreter's lock, which limits what more threads can add.
_MAX_THREADS = 8


class CpuEncoder:
    def __init__(self, recipe: Recipe, cache_dir: Path, *, bulk: bool = False) -> None:
        self.name, self.key = recipe.source.name, recipe.key
        self.max_tokens = recipe.max_tokens
        self._recipe = recipe
        with recipe.source.reading(WEIGHTS):
            weights = recipe.source.folder / recipe.modules[0].path / WEIGHTS
            self._model = ARCHITECTURES[recipe.config["model_type"]](weights, recipe.config)
        self._cache_dir, self._bulk = cache_dir, bulk

    @cached_property
    def _tokens(self) -> Tokens:
        """Not before it is needed: the first use of a model takes seconds, and a hook may find no use for this one."""
        from orgmem.embedding.tokenizer import Tokens

        return Tokens(self._recipe, self._cache_dir, bulk=self._bulk)

    @cached_property
    def _integer_model(self) -> IntegerModel | None:
        if not isinstance(self._model, ModernBert):
            return None
        from orgmem.embedding.integer_model import open_integer_model

        [sample] = self._tokens.ids([_SAMPLE])
        return open_integer_model(self._model, self._recipe, self._cache_dir, sample)

    def encode_query(self, text: str) -> Floats:
        vector: Floats = self._encode([text], self._recipe.query_prefix)[0]
        return vector

    def encode_queries(self, texts: Sequence[str]) -> Floats:
        return self._encode(texts, self._recipe.query_prefix)

    def encode_passages(self, texts: Sequence[str]) -> Floats:
        with self._recipe.source.reading(WEIGHTS):
            integer_model = self._integer_model
        return self._encode(texts, self._recipe.passage_prefix, integer_model)

    def _encode(self, texts: Sequence[str], prefix: str, integer_model: IntegerModel | None = None) -> Floats:
        sequences = self._tokens.ids([prefix + self._recipe.clip(text) for text in texts])
        vectors = np.empty((len(texts), self._model.width), np.float32)

        def fill(batch: list[int]) -> None:
            own = [sequences[index] for index in batch]
            vectors[batch] = list(map(integer_model.vector, own)) if integer_model else self._pooled(own)

        with self._recipe.source.reading(WEIGHTS):
            _run_all(fill, list(_batches(sequences, 1 if integer_model else _BATCH_TOKENS)))
            return unit_length(vectors)

    def _pooled(self, sequences: list[list[int]]) -> Floats:
        # Damaged weights overflow, which `unit_length` reports once.
        with np.errstate(all="ignore"):
            if self._recipe.pooling == "cls":
                return self._model.forward(sequences, first_only=True)
            # The sum points the same way as the mean.
            return np.add.reduceat(self._model.forward(sequences), starts_of([*map(len, sequences)]))


def unit_length(vectors: Floats) -> Floats:
    if not np.isfinite(vectors).all():
        raise ValueError("it gives values that are not numbers")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def _batches(sequences: list[list[int]], least_tokens: int) -> Iterator[list[int]]:
    """Return indices into `sequences`, by length, so that equal lengths share their attention step."""
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(sequences)), key=lambda index: -len(sequences[index])):
        batch.append(index)
        tokens += len(sequences[index])
        if tokens >= least_tokens:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _run_all(work: Callable[[list[int]], None], batches: list[list[int]]) -> None:
    with single_threaded() as threads:
        if min(threads, len(batches)) < 2:
            for batch in batches:
                work(batch)
            return

        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(threads, _MAX_THREADS)) as pool:
            list(pool.map(work, batches))
