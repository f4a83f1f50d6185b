"""The forward pass of BERT, and of XLM-RoBERTa, which differs only in how it numbers positions."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from orgmem.embedding.architectures.operations import attend, gelu, normalise, starts_of
from orgmem.embedding.weights import Floats, Weights

_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    """Raises `ValueError` if the weights do not fit `config`."""

    def __init__(self, weights_file: Path, config: dict[str, Any]) -> None:
        self._weights = Weights(weights_file, _plain_name)
        self._config = config
        self._heads, self._depth = int(config["num_attention_heads"]), int(config["num_hidden_layers"])
        self._vocabulary_size, self.width = self._weights.shape(_WORDS)
        self._weights.shape(f"encoder.layer.{self._depth - 1}.output.dense.weight")
        if self.width != config["hidden_size"] or self.width % self._heads:
            raise ValueError("it does not match config.json")

    @staticmethod
    def obstacle(config: dict[str, Any]) -> str:
        is_variant = (
            config.get("hidden_act", "gelu") != "gelu"
            or config.get("position_embedding_type", "absolute") != "absolute"
            or config.get("is_decoder")
            or config.get("auto_map")
        )
        return "a variant of BERT" if is_variant else ""

    def forward(self, sequences: Sequence[Sequence[int]], *, first_only: bool = False) -> Floats:
        lengths = [len(sequence) for sequence in sequences]
        ids = np.concatenate(sequences, dtype=np.intp)
        if ids.max() >= self._vocabulary_size:
            raise ValueError("it does not match the tokenizer")
        positions = np.concatenate([self._positions(sequence) for sequence in sequences])
        x = self._weights.rows(_WORDS, ids)
        x += self._weights.tensor("embeddings.position_embeddings.weight")[positions]
        x += self._weights.tensor("embeddings.token_type_embeddings.weight")[0]
        x = self._normalise(x, "embeddings.LayerNorm")
        for n in range(self._depth):
            # The last layer's other rows would only be thrown away.
            asking = x[starts_of(lengths)] if first_only and n == self._depth - 1 else x
            x = self._layer(f"encoder.layer.{n}", x, asking, lengths)
        return x

    def _positions(self, sequence: Sequence[int]) -> np.ndarray[Any, Any]:
        return np.arange(len(sequence))

    def _layer(self, name: str, x: Floats, asking: Floats, lengths: list[int]) -> Floats:
        query = self._dense(asking, f"{name}.attention.self.query")
        # The key's bias moves all of a query's scores alike, which softmax ignores.
        key = self._weights.project(x, f"{name}.attention.self.key.weight")
        value = self._dense(x, f"{name}.attention.self.value")
        x = self._dense(attend(query, key, value, lengths, self._heads), f"{name}.attention.output.dense")
        x += asking
        x = self._normalise(x, f"{name}.attention.output.LayerNorm")
        inner = self._dense(x, f"{name}.intermediate.dense")
        gelu(inner)
        x += self._dense(inner, f"{name}.output.dense")
        return self._normalise(x, f"{name}.output.LayerNorm")

    def _dense(self, x: Floats, name: str) -> Floats:
        out = self._weights.project(x, f"{name}.weight")
        out += self._weights.tensor(f"{name}.bias")
        return out

    def _normalise(self, x: Floats, name: str) -> Floats:
        normalise(x, self._weights.tensor(f"{name}.weight"), float(self._config.get("layer_norm_eps", 1e-12)))
        x += self._weights.tensor(f"{name}.bias")
        return x


class XlmRoberta(Bert):
    def _positions(self, sequence: Sequence[int]) -> np.ndarray[Any, Any]:
        """Return the position ids.

        They count on from the padding token's id, and skip that token where a text spells it out.
        """
        padding = int(self._config.get("pad_token_id", 1))
        counted = np.asarray(sequence) != padding
        return np.where(counted, np.cumsum(counted) + padding, padding)


def _plain_name(name: str) -> str:
    """Return a tensor's usual name. Checkpoints with a task head add a prefix, and old ones keep TensorFlow's names."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
