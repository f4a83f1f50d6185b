"""Every record's key, confidence, date and status as arrays. A record's place in them is its position."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from orgmem.catalog.catalog import Catalog, Entry
from orgmem.catalog.database import CacheDamagedError

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]

_BYTES_PER_RECORD = 25


class Columns:
    """Positions follow the order of ids, so ties break the same way however the index was built."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.generation = catalog.generation
        packed = catalog.records.packed_columns()
        if not isinstance(packed, bytes) or len(packed) % _BYTES_PER_RECORD:
            raise CacheDamagedError
        self.count = count = len(packed) // _BYTES_PER_RECORD
        self.keys = np.frombuffer(packed, np.int64, count)
        self.confidence: Scores = np.frombuffer(packed, np.float64, count, 8 * count)
        self.date: Scores = np.frombuffer(packed, np.float64, count, 16 * count)
        self.active: Mask = np.frombuffer(packed, np.bool_, count, 24 * count)
        self._order = np.argsort(self.keys)
        self._sorted_keys = self.keys[self._order]

    def is_current(self, catalog: Catalog) -> bool:
        return catalog is self.catalog and catalog.generation == self.generation

    def positions(self, keys: NDArray[np.int64] | Sequence[int]) -> Positions:
        """Return the position of each key, or -1 where no record has it any more."""
        wanted = np.asarray(keys, np.int64)
        if not self.count:
            return np.full(len(wanted), -1, np.intp)
        slots = np.minimum(np.searchsorted(self._sorted_keys, wanted), self.count - 1)
        return np.where(self._sorted_keys[slots] == wanted, self._order[slots], -1)

    def mask(self, keys: Sequence[int]) -> Mask:
        positions = self.positions(keys)
        mask = np.zeros(self.count, np.bool_)
        mask[positions[positions >= 0]] = True
        return mask

    def entry(self, position: int | np.integer) -> Entry | None:
        """Return the record at a position, or none if another process has just seen the record go."""
        return self.catalog.entry_by_key(int(self.keys[position]))
