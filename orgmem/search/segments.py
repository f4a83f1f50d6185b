"""The keyword and vector indexes are sets of files that never change, each covering some records.

A file is written first and listed in the catalog second, so readers need no lock and a crash leaves only an
unlisted file. A changed record gets a new key and goes into a new segment; its old rows are ignored until
their segment is merged away.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orgmem.catalog.database import CacheDamagedError
from orgmem.records.ids import random_suffix
from orgmem.search.columns import Columns, Mask, Positions

MAX_RECORDS = 20_000
_GRACE_SECONDS = 600
# A busy server leaves thousands of files waiting, too many to look at after every write.
_SWEEP_SECONDS = 60
_next_sweep: dict[Path, float] = {}


class Segment(NamedTuple):
    name: str
    positions: Positions  # of each record in it; -1 for those that are gone
    sizes: NDArray[np.int32]  # a row for each record in it: its lengths, or its passages

    @property
    def live(self) -> Positions:
        return self.positions[self.positions >= 0]


class Segments:
    """The segments of one index, as they line up with the present records."""

    def __init__(self, columns: Columns, family: str, width: int = 1) -> None:
        self._width = width
        self._columns, self._catalog, self._family = columns, columns.catalog, family
        self.folder = columns.catalog.folder / "segments"
        self.reload()

    def reload(self) -> None:
        self.all: list[Segment] = []
        self.covered: Mask = np.zeros(self._columns.count, np.bool_)
        for name, keys, sizes in self._catalog.segments.of(self._family):
            if len(keys) * self._width != 2 * len(sizes) or len(keys) % 8:
                raise CacheDamagedError
            positions = self._columns.positions(np.frombuffer(keys, np.int64))
            if self._columns.count:
                positions[self.covered[positions]] = -1  # two processes indexed it at once
            segment = Segment(name, positions, np.frombuffer(sizes, np.int32).reshape(-1, self._width))
            self.all.append(segment)
            self.covered[segment.live] = True

    def worth_merging(self, incoming: int) -> list[Segment]:
        """Return the segments to fold into a new one: the mostly dead, and the small, so that there are always few."""
        chosen = []
        for segment in sorted(self.all, key=lambda segment: len(segment.live)):
            live = len(segment.live)
            if 2 * live < len(segment.positions) or live <= incoming <= MAX_RECORDS - live:
                chosen.append(segment)
                incoming += live
        return chosen

    def new_name(self) -> str:
        self.folder.mkdir(parents=True, exist_ok=True)
        return random_suffix(16)

    def commit(
        self, name: str, positions: Sequence[int], sizes: Sequence[Sequence[int]], replacing: Iterable[Segment]
    ) -> None:
        keys = self._columns.keys[np.asarray(positions, np.intp)]
        packed, replaced = np.asarray(sizes, np.int32).tobytes(), [segment.name for segment in replacing]
        with self._catalog.segments.adding(name, self._family, keys.tobytes(), packed, replaced):
            for file in (file for old in replaced for file in self._files(old)):
                with suppress(OSError):
                    os.utime(file)
        self._sweep()
        self.reload()

    def _files(self, name: str = "") -> list[Path]:
        return list(self.folder.glob(f"*{name}*" if name else "*"))

    def _sweep(self) -> None:
        """Remove unlisted files, once no other process can still be writing or reading them."""
        if time.monotonic() < _next_sweep.get(self.folder, 0):
            return
        _next_sweep[self.folder] = time.monotonic() + _SWEEP_SECONDS
        listed = self._catalog.segments.names()
        for file in self._files():
            with suppress(OSError):
                if (
                    not any(name in file.name for name in listed)
                    and file.stat().st_mtime < time.time() - _GRACE_SECONDS
                ):
                    file.unlink()
