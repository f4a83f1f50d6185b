"""Writing the keyword index.

A record is indexed as blocks: its title, then its text fifty terms at a time. Summed they give the record's
counts, and singly they show whether a query's words stand close together.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from orgmem.records.kinds import Flat
from orgmem.records.text import text_fields, title_of
from orgmem.reporting import Reporter
from orgmem.search.columns import Columns
from orgmem.search.postings import write_postings
from orgmem.search.segments import MAX_RECORDS, Segment, Segments
from orgmem.text.terms import is_chinese, terms_of

BLOCK = 50
# The columns of a segment's `sizes`.
TITLE_LENGTH, TEXT_LENGTH, CHINESE = range(3)
EXTRA_TITLE_COUNTS = 4
_LENGTH_PADDING = 30  # or a record of three words would beat every fuller one

_Size = TypeVar("_Size", int, NDArray[np.int32])


class Analysed(NamedTuple):
    """A record's terms, in order."""

    title: list[str]
    text: list[str]
    chinese: bool

    @property
    def sizes(self) -> tuple[int, int, bool]:
        return len(self.title), len(self.text), self.chinese

    @property
    def length(self) -> int:
        return length_of(len(self.title), len(self.text))

    @property
    def blocks(self) -> list[list[str]]:
        return [self.title, *(self.text[start : start + BLOCK] for start in range(0, len(self.text), BLOCK))]


def length_of(title: _Size, text: _Size) -> _Size:
    return text + EXTRA_TITLE_COUNTS * title + _LENGTH_PADDING


def index_missing(columns: Columns, segments: Segments, reporter: Reporter) -> None:
    missing = np.flatnonzero(~segments.covered)
    merged = segments.worth_merging(len(missing)) if len(missing) else []
    pending = np.concatenate([missing, *(segment.live for segment in merged)]).tolist()
    for start in range(0, len(pending), MAX_RECORDS):
        batch = pending[start : start + MAX_RECORDS]

        def report(share: float, start: int = start, size: int = len(batch)) -> None:
            reporter.progress("Indexing keywords", start + int(share * size), len(pending))

        _write(columns, segments, batch, merged if start + MAX_RECORDS >= len(pending) else [], report)


def _write(
    columns: Columns,
    segments: Segments,
    positions: Sequence[int],
    replacing: list[Segment],
    report: Callable[[float], None],
) -> None:
    postings: defaultdict[str, list[int]] = defaultdict(list)
    indexed, sizes, block = [], [], 0
    for done, position in enumerate(positions):
        entry = columns.entry(position)
        if entry:
            words = analyse(entry.record)
            for terms in words.blocks:
                for term, count in Counter(terms).items():
                    postings[term] += block, count
                block += 1
            indexed.append(position)
            sizes.append(words.sizes)
        report(0.4 * done / len(positions))
    name = segments.new_name()
    for done in write_postings(segments.folder, name, postings):
        report(0.4 + 0.6 * done / len(postings))
    segments.commit(name, indexed, sizes, replacing)
    report(1)


def analyse(record: Flat) -> Analysed:
    text = "\n".join(text for _, text in text_fields(record))
    return Analysed(terms_of(title_of(record)[:300]), terms_of(text), is_chinese(text[:1000]))
