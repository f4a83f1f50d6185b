"""ModernBERT as an ONNX graph whose products run on the CPU's integer instructions, built from the model's weights."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from orgmem.embedding.weights import Floats, Weights

_FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators
# Without VNNI, a CPU adds each two 8-bit products in 16 bits, where they saturate. With 7-bit weights they cannot.
_LARGEST_WEIGHT = 63


def build_graph(weights: Weights, config: dict[str, Any], max_tokens: int, *, first_only: bool) -> bytes:
    """Return a graph from one sequence's `embeddings` to a vector for each token, or for the first alone.

    Its other input, `window`, is what local attention adds to each pair of tokens.
    """
    graph = _Graph()
    model = _ModernBert(graph, weights, config, max_tokens)
    hidden = model.normalised("embeddings", "embeddings.norm")
    depth = int(config["num_hidden_layers"])
    for number in range(depth):
        hidden = model.layer(number, hidden, first_only=first_only and number == depth - 1)
    inputs = {"embeddings": [1, "tokens", config["hidden_size"]], "window": [1, 1, "tokens", "tokens"]}
    return graph.serialised(inputs, model.normalised(hidden, "final_norm"))


class _Graph:
    """Collects operators. A value is known by its name."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def split(self, value: str, count: int) -> list[str]:
        outputs = [f"{value}part{number}" for number in range(count)]
        self._nodes.append(helper.make_node("Split", [value], outputs, axis=2))
        return outputs

    def first_row(self, value: str, axis: int) -> str:
        start, end, axes = (self.constant(np.array([number], np.int64)) for number in (0, 1, axis))
        return self.apply("Slice", value, start, end, axes)

    def product(self, value: str, matrix: Floats) -> str:
        """Multiply by a layer's matrix in integers, with one scale for the input and one for each output channel."""
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        integers = np.rint(matrix / scales[:, None]).astype(np.int8)
        constants = self.constant(integers.T), self.constant(scales.astype(np.float32))
        return self.apply("DynamicQuantizeMatMul", value, *constants, domain=_FUSED)

    def product_by_token(self, value: str, matrix: Floats) -> str:
        """Multiply with a scale for each token. A few tokens have huge values here, which would flatten the rest."""
        largest = self.apply("ReduceMax", self.apply("Abs", value), axes=[-1])
        scale = self.apply("Add", largest, self.constant(np.array([1e-12], np.float32)))
        return self.apply("Mul", self.product(self.apply("Div", value, scale), matrix), scale)

    def serialised(self, inputs: dict[str, list[Any]], output: str) -> bytes:
        declared = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()]
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", declared, [result], self._constants)
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=operator_sets, ir_version=8).SerializeToString())


class _ModernBert:
    """The same steps as `architectures/modernbert.py`."""

    def __init__(self, graph: _Graph, weights: Weights, config: dict[str, Any], max_tokens: int) -> None:
        self._graph = graph
        self._weights = weights
        self._config = config
        self._heads = int(config["num_attention_heads"])
        self._turns = {kind: self._turns_for(config[f"{kind}_rope_theta"], max_tokens) for kind in ("global", "local")}

    def layer(self, number: int, hidden: str, *, first_only: bool) -> str:
        graph, name = self._graph, f"layers.{number}"
        normalised = self.normalised(hidden, f"{name}.attn_norm") if number else hidden
        attended = self._attention(number, normalised, first_only=first_only)
        hidden = graph.apply("Add", graph.first_row(hidden, axis=1) if first_only else hidden, attended)

        inner = graph.product(self.normalised(hidden, f"{name}.mlp_norm"), self._matrix(f"{name}.mlp.Wi"))
        value, gate = graph.split(inner, 2)
        gated = graph.apply("Mul", self._activated(value), gate)
        return graph.apply("Add", hidden, graph.product_by_token(gated, self._matrix(f"{name}.mlp.Wo")))

    def normalised(self, value: str, name: str) -> str:
        scale = self._graph.constant(self._matrix(name))
        return self._graph.apply("LayerNormalization", value, scale, epsilon=float(self._config.get("norm_eps", 1e-5)))

    def _attention(self, number: int, hidden: str, *, first_only: bool) -> str:
        graph, name = self._graph, f"layers.{number}.attn"
        kind = "local" if number % self._config.get("global_attn_every_n_layers", 3) else "global"
        query, key, value = graph.split(graph.product(hidden, self._matrix(f"{name}.Wqkv")), 3)
        query, key = self._rotated(query, kind), self._rotated(key, kind)
        window = "window" if kind == "local" else ""
        if first_only:
            query = graph.first_row(query, axis=1)
            window = window and graph.first_row(window, axis=2)
        no_bias = no_padding = ""
        inputs = (query, key, value, no_bias, no_padding, window)
        mixed = graph.apply("MultiHeadAttention", *inputs, num_heads=self._heads, domain=_FUSED)
        return graph.product(mixed, self._matrix(f"{name}.Wo"))

    def _rotated(self, value: str, kind: str) -> str:
        first_position = self._graph.constant(np.zeros(1, np.int64))
        inputs = (value, first_position, *self._turns[kind])
        return self._graph.apply("RotaryEmbedding", *inputs, num_heads=self._heads, domain=_FUSED)

    def _turns_for(self, theta: float, max_tokens: int) -> tuple[str, str]:
        """Return the cosines and the sines of each position's angles."""
        size = self._config["hidden_size"] // self._heads
        angles = np.arange(max_tokens)[:, None] * theta ** (-np.arange(0, size, 2) / size)
        cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return self._graph.constant(cosines), self._graph.constant(sines)

    def _activated(self, value: str) -> str:
        if self._config.get("hidden_activation", "gelu") == "silu":
            return self._graph.apply("QuickGelu", value, alpha=1.0, domain=_FUSED)
        return self._graph.apply("Gelu", value, domain=_FUSED)

    def _matrix(self, name: str) -> Floats:
        return self._weights.converted(f"{name}.weight")
