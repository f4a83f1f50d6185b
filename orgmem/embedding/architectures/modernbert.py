"""ModernBERT's forward pass: rotary positions, gated layers, and attention that is mostly local."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orgmem.embedding.architectures.operations import attend, gelu, normalise, silu, starts_of
from orgmem.embedding.weights import Floats, Weights

_WORDS = "embeddings.tok_embeddings.weight"
_ACTIVATIONS = {"gelu": gelu, "silu": silu}
_Turns = tuple[Floats, Floats]  # the cosines and the sines


class ModernBert:
    """Raises `ValueError` if the weights do not fit `config`."""

    def __init__(self, weights_file: Path, config: dict[str, Any]) -> None:
        self.weights = Weights(weights_file, lambda name: name.removeprefix("model."))
        self._config = config
        self.reach = int(config.get("local_attention", 128)) // 2  # how far a token sees in a local layer
        self._heads, self._depth = int(config["num_attention_heads"]), int(config["num_hidden_layers"])
        self._vocabulary_size, self.width = self.weights.shape(_WORDS)
        self.weights.shape(f"layers.{self._depth - 1}.mlp.Wo.weight")
        if self.width != config["hidden_size"] or self.width % self._heads:
            raise ValueError("it does not match config.json")

    @staticmethod
    def obstacle(config: dict[str, Any]) -> str:
        is_variant = (
            config.get("hidden_activation", "gelu") not in _ACTIVATIONS
            or any(config.get(key) for key in ("attention_bias", "mlp_bias", "norm_bias", "auto_map"))
            or not all(config.get(key) for key in ("global_rope_theta", "local_rope_theta"))
        )
        return "a variant of ModernBERT" if is_variant else ""

    def forward(self, sequences: Sequence[Sequence[int]], *, first_only: bool = False) -> Floats:
        lengths = [len(sequence) for sequence in sequences]
        positions = np.concatenate([np.arange(length) for length in lengths])
        turns = {kind: self._turns(positions, self._config[f"{kind}_rope_theta"]) for kind in ("global", "local")}
        x = self._normalised(self.embeddings(sequences), "embeddings.norm")
        for n in range(self._depth):
            x += self._attention(n, self._normalised(x, f"layers.{n}.attn_norm") if n else x, turns, lengths)
            if first_only and n == self._depth - 1:
                x = x[starts_of(lengths)]
            inner = self.weights.project(self._normalised(x, f"layers.{n}.mlp_norm"), f"layers.{n}.mlp.Wi.weight")
            value, gate = np.split(inner, 2, axis=1)
            _ACTIVATIONS[self._config.get("hidden_activation", "gelu")](value)
            x += self.weights.project(value * gate, f"layers.{n}.mlp.Wo.weight")
        return self._normalised(x, "final_norm")

    def embeddings(self, sequences: Sequence[Sequence[int]]) -> Floats:
        """Return each token's row of the vocabulary."""
        ids = np.concatenate(sequences, dtype=np.intp)
        if ids.max() >= self._vocabulary_size:
            raise ValueError("it does not match the tokenizer")
        return self.weights.rows(_WORDS, ids)

    def _turns(self, positions: NDArray[np.intp], theta: float) -> _Turns:
        size = self.width // self._heads
        angles = positions[:, None] * theta ** (-np.arange(0, size, 2) / size)
        cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return np.tile(cos, 2 * self._heads), np.tile(np.hstack([-sin, sin]), self._heads)

    def _attention(self, n: int, x: Floats, turns: dict[str, _Turns], lengths: list[int]) -> Floats:
        kind = "local" if n % self._config.get("global_attn_every_n_layers", 3) else "global"
        reach = self.reach if kind == "local" else 0
        query, key, value = np.split(self.weights.project(x, f"layers.{n}.attn.Wqkv.weight"), 3, axis=1)
        query, key = (self._rotated(part, *turns[kind]) for part in (query, key))
        mixed = attend(query, key, value, lengths, self._heads, reach)
        return self.weights.project(mixed, f"layers.{n}.attn.Wo.weight")

    def _rotated(self, x: Floats, cos: Floats, sin: Floats) -> Floats:
        """Apply the rotary position embedding. Each head's two halves are the two coordinates."""
        return x * cos + x.reshape(len(x), self._heads, 2, -1)[:, :, ::-1].reshape(x.shape) * sin

    def _normalised(self, x: Floats, name: str) -> Floats:
        return normalise(x.copy(), self.weights.tensor(f"{name}.weight"), float(self._config.get("norm_eps", 1e-5)))
