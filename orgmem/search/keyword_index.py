"""The keyword index of a work tree: Whoosh's postings, in segments."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from orgmem.reporting import Reporter
from orgmem.search.columns import Columns, Positions, Scores
from orgmem.search.keyword_segments import index_missing
from orgmem.search.keywords import KeywordScorer, block_counts
from orgmem.search.postings import PostingsReader
from orgmem.search.segments import Segments
from orgmem.store.lock import exclusive


class KeywordIndex(KeywordScorer):
    """The keyword index for one state of the catalog. Making it indexes whatever is missing."""

    def __init__(self, columns: Columns, reporter: Reporter) -> None:
        segments = Segments(columns, "keywords", width=3)
        if not segments.covered.all():
            # Only to spare a second process the same work; duplicates would do no harm.
            with exclusive(columns.catalog.folder / "keywords.lock", timeout=3600):
                segments.reload()
                index_missing(columns, segments, reporter)
        sizes = np.zeros((columns.count, 3), np.int32)
        self._readers: list[tuple[PostingsReader, int]] = []  # each with the number of its first block
        owners, blocks = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for segment in (segment for segment in segments.all if len(segment.live)):
            self._readers.append((PostingsReader(segments.folder, segment.name), sum(int(n.sum()) for n in blocks)))
            sizes[segment.live] = segment.sizes[segment.positions >= 0]
            owners.append(segment.positions)
            blocks.append(block_counts(segment.sizes))
        super().__init__(sizes, np.concatenate(owners), np.concatenate(blocks))

    def known(self, terms: Sequence[str]) -> list[str]:
        return [term for term in terms if any(reader.has(term) for reader, _ in self._readers)]

    def _occurrences(self, term: str) -> tuple[Positions, Scores] | None:
        found = [(read[0] + first, read[1]) for reader, first in self._readers if (read := reader.read(term))]
        if not found:
            return None
        blocks, counts = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
        return blocks, counts
