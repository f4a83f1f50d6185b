"""The records that a task's words call to mind."""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

import numpy as np

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat
from orgmem.records.text import text_fields, title_of
from orgmem.search.query import make_search
from orgmem.text.terms import matching_spans, query_terms

if TYPE_CHECKING:
    from orgmem.services import Services

_CANDIDATES = 40
_SHARE_OF_BEST = 0.5  # advice comes unasked, so it is choosier than a search
_NAMED = 0.3
_WORDS_SHOWN = 4


def matching_task(services: Services, catalog: Catalog, task: str) -> Iterator[tuple[str, float, str]]:
    """Yield the id, weight and reason of each trusted record that a task calls to mind."""
    task = make_search(task, {}, services.clock()).text
    keys = catalog.records.trusted_keys()
    if not keys:
        return
    columns = services.indexes.columns(catalog)
    allowed = columns.mask(keys)
    match = services.engine.match(task, "hybrid", allowed)
    scores = np.where(allowed, match.scores.keyword + match.scores.meaning, 0.0)
    for position in np.argsort(-scores, kind="stable")[:_CANDIDATES]:
        if scores[position] > 0 and (entry := columns.entry(position)):
            close = match.scores.matches[position] and scores[position] >= _SHARE_OF_BEST * scores.max()
            named = _is_named(entry.record, match.terms.keys())
            if close or named:
                weight = max(float(scores[position]), _NAMED if named else 0.0)
                yield entry.record["id"], weight, _why(entry.record, match.terms.keys())


def _is_named(record: Flat, terms: Set[str]) -> bool:
    """Tell whether a task names a record.

    A search wants most of the query in the record. A long task may instead hold a tag, or half the title.
    """
    title = query_terms(title_of(record)).keys()
    tags = (query_terms(tag).keys() for tag in record["tags"])
    return len(title & terms) >= max(2, len(title) / 2) or any(tag and tag <= terms for tag in tags)


def _why(record: Flat, terms: Set[str]) -> str:
    text = "\n".join(text[:2000] for _, text in text_fields(record))
    spans: list[tuple[int, int]] = []
    shown: set[str] = set()
    for start, end, term in sorted(matching_spans(text, terms)):
        if term not in shown:
            shown.add(term)
            if spans and start < spans[-1][1]:  # Chinese matches in pairs that overlap
                start = spans.pop()[0]
            spans.append((start, end))
    words = [text[start:end][:40] for start, end in spans]
    return f"shares with the task: {', '.join(words[:_WORDS_SHOWN])}" if words else "close in meaning to the task"
