"""Running a model's integer graph in ONNX Runtime. The graph is prepared once, into the cache."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from orgmem.embedding.architectures.modernbert import ModernBert
from orgmem.embedding.recipe import Recipe
from orgmem.embedding.weights import Floats
from orgmem.store.atomic import drafted

_UNSEEN = np.float32(-1e4)
_LEAST_COSINE = 0.99


class IntegerModel:
    """Threads may share one, and each call runs on the caller's thread alone."""

    def __init__(self, model: ModernBert, graph: str | bytes) -> None:
        # Microsoft's builds report to Microsoft unless this is set before they are loaded.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would plan anew for each length
        options.log_severity_level = 4
        self._session: Any = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._model = model

    def vector(self, sequence: Sequence[int]) -> Floats:
        """Return a sequence's pooled vector, of any length."""
        positions = np.arange(len(sequence))
        is_far = np.abs(positions[:, None] - positions) > self._model.reach
        window = np.where(is_far, _UNSEEN, np.float32(0))
        inputs = {"embeddings": self._model.embeddings([sequence])[None], "window": window[None, None]}
        [[rows]] = self._session.run(None, inputs)
        pooled: Floats = rows.sum(axis=0)
        return pooled


def open_integer_model(model: ModernBert, recipe: Recipe, cache: Path, sample: Sequence[int]) -> IntegerModel | None:
    """Return the model in integers, or None if it loses too much that way, as judged by the `sample` sequence."""
    file = cache / "graphs" / f"{recipe.key}.v1.onnx"
    with suppress(Exception):  # it is missing or damaged, and ONNX Runtime raises plain exceptions
        return IntegerModel(model, str(file)) if file.stat().st_size else None

    from orgmem.embedding.integer_graph import build_graph

    first_only = recipe.pooling == "cls"
    graph = build_graph(model.weights, recipe.config, recipe.max_tokens, first_only=first_only)
    integer_model = IntegerModel(model, graph)
    exact, rounded = model.forward([sample], first_only=first_only).sum(axis=0), integer_model.vector(sample)
    is_faithful = exact @ rounded >= _LEAST_COSINE * np.linalg.norm(exact) * np.linalg.norm(rounded)
    with suppress(OSError):  # a cache that cannot be written only costs time
        file.parent.mkdir(parents=True, exist_ok=True)
        with drafted(file.parent, graph if is_faithful else b"") as draft:
            os.replace(draft, file)
    return integer_model if is_faithful else None
