"""A safetensors file as float32 arrays: an 8-byte length, a JSON header, then the raw tensors."""

from __future__ import annotations

import json
import math
import mmap
import threading
import weakref
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# NumPy has no bfloat16, so those are read as integers and widened.
_DTYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "F64": "<f8"}
_FEW_USES = 8
_CACHED_NUMBERS = 400_000


class Weights:
    """Raises `ValueError` for a file that is cut short or is not safetensors."""

    def __init__(self, path: Path, rename: Callable[[str], str] = str) -> None:
        """Open the weights. `rename` gives the name by which each of the file's tensors is asked for."""
        self._file = path.open("rb", buffering=0)
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._tensors: dict[str, Floats] = {}
        self._matrices: dict[str, Floats] = {}
        self._uses: Counter[str] = Counter()
        self._map = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        self._start = 8 + int.from_bytes(self._map[:8], "little")
        if self._start > len(self._map):
            raise ValueError("cut short, or not a safetensors file")
        header = json.loads(self._map[8 : self._start])
        header.pop("__metadata__", None)
        self._entries = {rename(name): entry for name, entry in header.items()}
        if self._start + max(entry["data_offsets"][1] for entry in header.values()) > len(self._map):
            raise ValueError("the file is cut short")

    def shape(self, name: str) -> tuple[int, ...]:
        return self._locate(name)[1]

    def tensor(self, name: str) -> Floats:
        """Return a view of the file where it holds float32, and otherwise a converted copy, which is kept."""
        if name not in self._tensors:
            self._tensors[name] = _widen(self._stored(name))
        return self._tensors[name]

    def converted(self, name: str) -> Floats:
        """Return a tensor for one use, without keeping it."""
        return _widen(self._stored(name))

    def project(self, x: Floats, name: str) -> Floats:
        """Return the rows of `x` through a layer's matrix."""
        self._uses[name] += 1
        if self._uses[name] > _FEW_USES:
            return x @ self._transposed(name)
        # A command embeds a few texts. Converting some rows at a time saves it the memory and its page faults.
        stored = self._stored(name)
        step = max(1, _CACHED_NUMBERS // stored.shape[1])
        columns, out = np.ascontiguousarray(x.T), np.empty((len(stored), len(x)), np.float32)
        for first in range(0, len(stored), step):
            np.matmul(_widen(stored[first : first + step]), columns, out=out[first : first + step])
        return out.T

    def rows(self, name: str, indices: NDArray[np.intp]) -> Floats:
        """Return some rows of a large table.

        They are read, not mapped: the system maps up to 2 MB around each row that is touched,
        which soon makes the whole vocabulary resident.
        """
        dtype, (_, width), offset = self._locate(name)
        distinct = {index: place for place, index in enumerate(set(indices.tolist()))}
        table = np.empty((len(distinct), width), dtype)
        with self._lock:
            for index, place in distinct.items():
                self._file.seek(offset + index * table.strides[0])
                self._file.readinto(table[place].data)
        return _widen(table)[[distinct[index] for index in indices.tolist()]]

    def _transposed(self, name: str) -> Floats:
        """Return a matrix transposed. What must be converted anyway is kept in the order that BLAS reads fastest."""
        if name not in self._matrices:
            stored = self._stored(name)
            wide = _widen(stored)
            self._matrices[name] = wide.T if stored.dtype == wide.dtype else np.ascontiguousarray(wide.T)
        return self._matrices[name]

    def _stored(self, name: str) -> NDArray[Any]:
        dtype, shape, offset = self._locate(name)
        return np.frombuffer(self._map, dtype, math.prod(shape), offset).reshape(shape)

    def _locate(self, name: str) -> tuple[str, tuple[int, ...], int]:
        if name not in self._entries:
            raise ValueError(f"it has no tensor {name}")
        entry = self._entries[name]
        if entry["dtype"] not in _DTYPES:
            raise ValueError(f"{name} is {entry['dtype']}, not floating point")
        return _DTYPES[entry["dtype"]], tuple(entry["shape"]), self._start + entry["data_offsets"][0]


def _widen(array: NDArray[Any]) -> Floats:
    if array.dtype.kind == "u":
        array = np.left_shift(array, 16, dtype=np.uint32).view(np.float32)
    # BLAS cannot take an unaligned array, and NumPy's own product is far slower.
    return array.astype(np.float32, copy=not array.flags.aligned)
