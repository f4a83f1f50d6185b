"""Writing the keyword index.

A record is indexed as blocks: its title, then its text fifty terms at a time. Summed they give the record's
counts, and singly they show whether a query's words stand close together.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from orgmem.records.kinds import Flat
from orgmem.records.text import text_fields, title_of
from orgmem.reporting import Reporter
from orgmem.search.analysis import is_chinese, terms_of
from orgmem.search.columns import Columns
from orgmem.search.postings import write_postings
from orgmem.search.segments import MAX_RECORDS, Segment, Segments

BLOCK = 50
# The columns of a segment's `sizes`.
TITLE_LENGTH, TEXT_LENGTH, CHINESE = range(3)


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
        if entry := columns.entry(position):
            title, text, chinese = _analyse(entry.record)
            for terms in (title, *(text[start : start + BLOCK] for start in range(0, len(text), BLOCK))):
                for term, count in Counter(terms).items():
                    postings[term] += block, count
                block += 1
            indexed.append(position)
            sizes.append((len(title), len(text), chinese))
        report(0.4 * done / len(positions))
    name = segments.new_name()
    for done in write_postings(segments.folder, name, postings):
        report(0.4 + 0.6 * done / len(postings))
    segments.commit(name, indexed, sizes, replacing)
    report(1)


def _analyse(record: Flat) -> tuple[list[str], list[str], bool]:
    text = "\n".join(text for _, text in text_fields(record))
    return terms_of(title_of(record)[:300]), terms_of(text), is_chinese(text[:1000])
