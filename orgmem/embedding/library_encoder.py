"""The encoder that runs sentence-transformers, for GPUs and for the models that NumPy cannot run."""

from __future__ import annotations

import logging
import os
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata, util
from typing import TYPE_CHECKING, Any

from orgmem.embedding.recipe import Recipe
from orgmem.embedding.source import SHARD_INDEX, summary, unavailable
from orgmem.extras import how_to_install

if TYPE_CHECKING:
    from orgmem.embedding.weights import Floats

_EXTRA = "sentence-transformers"

# A Dense module's activation is a dotted name that the library imports and calls.
_ACTIVATION = re.compile(r"torch\.nn\.(modules\.(activation|linear)\.)?(Identity|Tanh|ReLU|GELU|SiLU|Sigmoid)")

# With these a model's files choose other files to load, or code to fetch.
_REDIRECTION = re.compile(
    r"(model|tokenizer|processor|config)_(kw)?args|(tokenizer|processor)_name_or_path|transformers_weights"
    r"|_?(attn|experts)_implementation(_internal)?|quantization_config|auto_map"
)
_BUILT_IN_CHOICES = ("eager", "sdpa")


class LibraryEncoder:
    def __init__(self, recipe: Recipe) -> None:
        self.name, self.key = recipe.source.name, recipe.key
        self.max_tokens = recipe.max_tokens
        self._recipe = recipe
        self._lock = threading.Lock()
        with recipe.source.reading("its settings"):
            risk = next(_risks(recipe), None)
            if risk:
                raise unavailable(recipe.source.name, f"could run code through {risk}; choose another model")
        self._model = _load(recipe)

    def encode_query(self, text: str) -> Floats:
        vector: Floats = self._encode([text], self._recipe.query_prefix)[0]
        return vector

    def encode_queries(self, texts: Sequence[str]) -> Floats:
        return self._encode(texts, self._recipe.query_prefix)

    def encode_passages(self, texts: Sequence[str]) -> Floats:
        # With no text the library does not say how wide its vectors are.
        return self._encode(texts or [""], self._recipe.passage_prefix)[: len(texts)]

    def _encode(self, texts: Sequence[str], prefix: str) -> Floats:
        from orgmem.embedding.cpu_encoder import unit_length

        clipped = [self._recipe.clip(text) for text in texts]
        with self._lock, _running(self._recipe):
            vectors = self._model.encode(clipped, prompt=prefix, show_progress_bar=False)
            return unit_length(vectors.astype("float32"))


def has_gpu() -> bool:
    """Tell whether sentence-transformers is installed and has a GPU to run on."""
    try:
        # A build for the CPU says so in its version, which saves seconds of importing.
        if util.find_spec("sentence_transformers") is None or metadata.version("torch").endswith("+cpu"):
            return False
        with warnings.catch_warnings(action="ignore"):
            import torch

            return bool(torch.cuda.is_available() or torch.backends.mps.is_available())
    except (ImportError, OSError):
        return False


def _risks(recipe: Recipe) -> Iterator[str]:
    source = recipe.source
    for kind, path in dict.fromkeys([("", ""), *recipe.modules]):
        folder = source.folder / path
        if (folder / "adapter_config.json").exists():
            yield "an adapter, which names another model to load"
        for file in (*folder.glob("config.json"), *folder.glob("sentence_*_config.json")):
            for name, value in source.read_json(os.path.join(path, file.name)).items():
                if value and value not in _BUILT_IN_CHOICES and _REDIRECTION.fullmatch(name):
                    yield f"{name} in {file.name}"
                if kind == "Dense" and name == "activation_function" and not _ACTIVATION.fullmatch(value):
                    yield f"the activation {value!r}"
        shards = source.read_json(os.path.join(path, SHARD_INDEX), optional=True).get("weight_map", {})
        yield from (repr(name) for name in shards.values() if not re.fullmatch(r"[\w.-]+\.safetensors", name))


def _load(recipe: Recipe) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            from sentence_transformers import SentenceTransformer
    except (ImportError, OSError) as error:
        raise unavailable(
            recipe.source.name,
            f"needs an extra for {recipe.needs_library or 'the GPU'} ({summary(error)}). {how_to_install(_EXTRA)}",
        ) from error
    with _quiet(), _running(recipe):
        model = SentenceTransformer(
            str(recipe.source.folder),
            trust_remote_code=False,
            local_files_only=True,
            # Half-precision weights would otherwise compute in half precision, unlike NumPy.
            model_kwargs={"use_safetensors": True, "torch_dtype": "float32"},
        )
        if recipe.modules[0].kind == "Transformer":
            model.max_seq_length = recipe.max_tokens
        return model


@contextmanager
def _running(recipe: Recipe) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # torch, transformers and safetensors share no base class.
        raise unavailable(
            recipe.source.name,
            f"failed in sentence-transformers ({summary(error)}); "
            f"check its files in {recipe.source.folder} or choose another model",
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide load reports and progress bars, and leave the host program's settings as they were."""
    from transformers.utils import logging as bars

    levels = {log: log.level for log in map(logging.getLogger, ("sentence_transformers", "transformers"))}
    had_bars = bars.is_progress_bar_enabled()
    with warnings.catch_warnings(action="ignore"):
        for log in levels:
            log.setLevel(logging.CRITICAL)
        bars.disable_progress_bar()
        try:
            yield
        finally:
            for log, level in levels.items():
                log.setLevel(level)
            if had_bars:
                bars.enable_progress_bar()
