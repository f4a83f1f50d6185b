"""Meaning scores: the exact cosine between a query and every passage."""

from __future__ import annotations

import mmap
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orgmem.catalog.database import CacheDamagedError
from orgmem.embedding.calibration import Calibration, calibrate
from orgmem.embedding.encoder import Encoder
from orgmem.embedding.passage_cache import Embeddings
from orgmem.reporting import Reporter
from orgmem.search.columns import Columns, Positions, Scores
from orgmem.search.passages import passages_of
from orgmem.search.segments import MAX_RECORDS, Segment, Segments

Matrix = NDArray[np.float32]


_TRIES = 20  # records without known vectors, after which the rest are taken to have none
_LUCK = 0.015  # among many passages, one is close by chance


class Crowd(NamedTuple):
    """How many records a query was compared with, and the median of their `overall` closeness."""

    records: int
    typical: float


class Closeness(NamedTuple):
    """NaN where a record has no vectors yet."""

    cosine: Scores  # of each record's closest passage
    overall: Scores  # what ranks it
    crowd: Crowd | None = None  # where these records are only the likeliest of many


def closeness_of(cosines: Matrix, passages: NDArray[np.int32], calibration: Calibration) -> tuple[Matrix, Scores]:
    """Return `cosine` and `overall` for records that have this many passages each."""
    closest = np.maximum.reduceat(calibration.scaled(cosines), np.cumsum(passages, dtype=np.intp) - passages)
    return closest, closest - _LUCK * np.log(passages)


class VectorIndex:
    """One model's vectors for one state of the catalog. Records may be missing until `embed` reaches them."""

    def __init__(self, columns: Columns, encoder: Encoder, cache: Path, reporter: Reporter) -> None:
        self._columns, self.encoder, self._cache, self._reporter = columns, encoder, cache, reporter
        self._segments = Segments(columns, f"vectors/{encoder.key}")
        self._matrices: dict[str, Matrix] = {}
        self._has_scored = False

    @property
    def missing(self) -> Positions:
        return np.flatnonzero(~self._segments.covered)

    def reload(self) -> None:
        """Take up what another thread or process has embedded since."""
        self._segments.reload()
        self._matrices.clear()

    def score(self, query: Matrix) -> Closeness:
        best, overall = np.full(self._columns.count, np.nan), np.full(self._columns.count, np.nan)
        for segment in self._segments.all:
            live = segment.positions >= 0
            if live.any():
                matrix = self._matrix(segment)
                if matrix.shape[1] != len(query):
                    raise CacheDamagedError("vector index: wrong width")
                closest, ranking = closeness_of(matrix @ query, segment.sizes[:, 0], self.calibration)
                best[segment.live], overall[segment.live] = closest[live], ranking[live]
                if not self._has_scored:
                    del self._matrices[segment.name]  # a command asks once, and need not hold every segment in memory
        self._has_scored = True
        # The last bits of a product depend on its place in the matrix; they must not decide ties.
        return Closeness(np.round(best, 5), np.round(overall, 5))

    @property
    def calibration(self) -> Calibration:
        return calibrate(self.encoder, self._cache)

    def vectors_of(self, position: int) -> Matrix | None:
        """Return a record's passages, in order."""
        for segment in self._segments.all:
            for row in np.flatnonzero(segment.positions == position):
                start = int(segment.sizes[:row].sum())
                return self._matrix(segment)[start : start + segment.sizes[row, 0]]
        return None

    def embed(self, positions: Sequence[int], seconds: float | None = None) -> None:
        """Give these records vectors, in this order, until the time is up. An interrupted run loses little."""
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        finished: dict[int, Matrix] = {}
        done = 0
        try:
            if seconds is None:  # the first of its large batches may take a while
                self._reporter.progress("Embedding", 0, len(positions))
            for batch in self._batches(positions, 256 if seconds is None else 16):
                finished |= batch
                done += len(batch)
                self._reporter.progress("Embedding", min(done, len(positions) - 1), len(positions))
                if len(finished) >= MAX_RECORDS:
                    self._write(finished)
                    finished = {}
                if time.monotonic() > deadline:
                    break
            if finished:
                self._write(finished)
            calibrate(self.encoder, self._cache)  # so that a hook finds it ready
        finally:
            self._reporter.progress("Embedding", len(positions), len(positions))

    def recall(self, seconds: float) -> None:
        """Take up the vectors that this machine already has, as after an upgrade or in a new worktree."""
        embeddings, deadline = Embeddings(self._cache, self.encoder), time.monotonic() + seconds
        found: dict[int, Matrix] = {}
        for tried, position in enumerate(self.missing.tolist()):
            if time.monotonic() > deadline or tried - len(found) > max(_TRIES, len(found)):
                break
            entry = self._columns.entry(position)
            passages = passages_of(entry.record, self.encoder.max_tokens) if entry else []
            if passages and not embeddings.count_unknown(passages):
                found[position] = embeddings.of(passages)
        if found:
            self._write(found)

    def _batches(self, positions: Sequence[int], size: int) -> Iterator[dict[int, Matrix]]:
        embeddings = Embeddings(self._cache, self.encoder)
        batch: dict[int, list[str]] = {}
        unknown = 0
        for done, position in enumerate(positions, 1):
            entry = self._columns.entry(position)
            if entry:
                batch[position] = passages_of(entry.record, self.encoder.max_tokens)
                unknown += embeddings.count_unknown(batch[position])
            if batch and (unknown >= size or len(batch) >= 256 or done == len(positions)):
                rows = embeddings.of([passage for passages in batch.values() for passage in passages])
                yield dict(zip(batch, np.split(rows, np.cumsum([len(p) for p in batch.values()])[:-1]), strict=True))
                batch, unknown = {}, 0

    def _write(self, vectors: dict[int, Matrix]) -> None:
        merged = self._segments.worth_merging(len(vectors))
        for segment in merged:
            matrix = self._matrix(segment)
            for position, start, size in zip(
                segment.positions.tolist(), _starts(segment), segment.sizes[:, 0], strict=True
            ):
                if position >= 0:
                    vectors[position] = matrix[start : start + size]
        name = self._segments.new_name()
        with open(self._segments.folder / f"{name}.f32", "wb") as file:
            file.writelines(rows.tobytes() for rows in vectors.values())
        self._segments.commit(name, list(vectors), [[len(rows)] for rows in vectors.values()], merged)

    def _matrix(self, segment: Segment) -> Matrix:
        if segment.name not in self._matrices:
            try:
                with open(self._segments.folder / f"{segment.name}.f32", "rb") as file:
                    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                matrix = np.frombuffer(data, np.float32).reshape(int(segment.sizes.sum()), -1)
            except (OSError, ValueError) as error:
                raise CacheDamagedError(f"vector index: {error}") from error
            ends = matrix[[0, -1]]
            if not (np.all(np.abs(ends) <= 1) and np.all(np.abs(np.linalg.norm(ends, axis=1) - 1) < 0.01)):
                raise CacheDamagedError("vector index: not unit vectors")
            self._matrices[segment.name] = matrix
        return self._matrices[segment.name]


def _starts(segment: Segment) -> Positions:
    return np.cumsum(segment.sizes, dtype=np.intp) - segment.sizes[:, 0]
