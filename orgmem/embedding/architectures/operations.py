"""The steps that transformers share, in NumPy.

Sequences are packed end to end as rows of one matrix, so nothing is spent on padding. Only attention needs to know
where each begins.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from orgmem.embedding.weights import Floats

# A chain of elementwise steps runs over this many numbers at a time, to stay in the CPU's cache.
_BLOCK = 65536

# erf(x / sqrt 2) is tanh(x * (A + B x^2 + C x^4)) closely enough to keep GELU within 3e-5.
# The usual two-term form is twenty times further off, and NumPy has no erf.
_A, _B, _C = 0.797507884, 0.0370056461, -0.000351516788
# Here the tanh has reached 1; further out the polynomial would turn back.
_SQUARE_LIMIT = 50.0


def starts_of(lengths: Sequence[int]) -> NDArray[np.intp]:
    """Return the row of each sequence's first token."""
    return np.cumsum([0, *lengths[:-1]], dtype=np.intp)


def normalise(x: Floats, weight: Floats, epsilon: float) -> Floats:
    """Apply layer normalisation without a bias, in place."""
    x -= (np.einsum("ij->i", x) / x.shape[1])[:, None]
    x *= (1 / np.sqrt(np.einsum("ij,ij->i", x, x) / x.shape[1] + epsilon))[:, None]
    x *= weight
    return x


def attend(query: Floats, key: Floats, value: Floats, lengths: Sequence[int], heads: int, reach: int = 0) -> Floats:
    """Return the result of attention, with a row for each row of `query`.

    `query` has a row for each token, or only for each sequence's first. A token sees `reach` others on each side,
    or its whole sequence if `reach` is 0.
    """
    head_size = key.shape[1] // heads
    query = query * head_size**-0.5
    out = np.empty(query.shape, np.float32)
    key_start = query_start = 0
    # Neighbouring sequences of the same length are stacked, and computed together.
    for length, same_length in groupby(lengths):
        count = len(list(same_length))
        query_length = length if len(query) == len(key) else 1
        key_end = key_start + count * length
        query_end = query_start + count * query_length
        keys = key[key_start:key_end].reshape(count, length, heads, head_size)
        values = value[key_start:key_end].reshape(keys.shape)
        queries = query[query_start:query_end].reshape(count, query_length, heads, head_size)
        results = out[query_start:query_end].reshape(queries.shape)  # a view, so writing to it fills `out`
        key_start, query_start = key_end, query_end

        hidden = None
        if 0 < reach < length:
            distances = np.abs(np.arange(length)[:, None] - np.arange(query_length))
            hidden = distances > reach

        scores_per_head = length * query_length
        sequences_per_block = max(1, _BLOCK // (heads * scores_per_head))
        heads_per_block = max(1, _BLOCK // scores_per_head)
        for sequence in range(0, count, sequences_per_block):
            for head in range(0, heads, heads_per_block):
                block = np.s_[sequence : sequence + sequences_per_block, :, head : head + heads_per_block]
                _attention(queries[block], keys[block], values[block], results[block], hidden)
    return out


def _attention(query: Floats, key: Floats, value: Floats, out: Floats, hidden: NDArray[np.bool_] | None) -> None:
    # Keys run down the rows, because NumPy reduces across rows much faster than along short ones.
    scores = key.swapaxes(1, 2) @ query.transpose(0, 2, 3, 1)
    if hidden is not None:
        np.copyto(scores, -np.inf, where=hidden)
    scores -= scores.max(axis=-2, keepdims=True)
    np.exp(scores, out=scores)
    np.divide(scores.swapaxes(-1, -2) @ value.swapaxes(1, 2), scores.sum(axis=-2)[..., None], out=out.swapaxes(1, 2))


def gelu(values: Floats) -> None:
    """Apply GELU in place."""
    rows = max(1, _BLOCK // values.shape[1])
    for first in range(0, len(values), rows):
        x = values[first : first + rows]
        square = np.square(x)
        np.clip(square, 0, _SQUARE_LIMIT, out=square)
        gate = square * _C
        gate += _B
        gate *= square
        gate += _A
        gate *= x
        np.tanh(gate, out=gate)
        gate += 1
        x *= gate
        x *= 0.5


def silu(values: Floats) -> None:
    """Apply SiLU in place."""
    values /= 1 + np.exp(-values)
