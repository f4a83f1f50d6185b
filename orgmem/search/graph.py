"""Related records: those linked to one, then those that resemble it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from orgmem.catalog.catalog import Catalog, Entry
from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.records.view import links_of
from orgmem.search.engine import Engine
from orgmem.search.passages import passages_of
from orgmem.search.results import Hit, MemoryResult
from orgmem.store.files import Store

_LINKED_TO = {"related": "linked from {}", "supersededBy": "supersedes {}"}
_LINKED_FROM = {"related": "links to {}", "supersededBy": "superseded by {}", "evidence": "cites {} as evidence"}
_MIN_COSINE, _MIN_COVERAGE = 0.5, 0.3
_MAX_SIMILAR = 20


def related(
    engine: Engine, catalog: Catalog, start: Entry, depth: int, limit: int | None, *, similar: bool
) -> MemoryResult:
    """Return the related records: nearer links first, and every link before any similar record."""
    hits = [
        Hit(engine.present(entry.record), Store.shown(entry.path), {"link": 1 + 1 / distance}, reason=reason)
        for entry, distance, reason in _linked(catalog, start.record, depth)
    ]
    if similar and (limit is None or len(hits) < limit):
        hits += _similar(engine, catalog, start.record, [start.record["id"], *(hit.id for hit in hits)])
    return MemoryResult(hits[:limit], len(hits), has_reasons=True)


def _linked(catalog: Catalog, start: Flat, depth: int) -> Iterator[tuple[Entry, int, str]]:
    seen, frontier, distance = {start["id"]}, [start], 0
    while frontier and distance < depth:
        distance += 1
        sources, frontier = frontier, []
        for source in sources:
            for id, reason in _neighbours(catalog, source):
                entry = catalog.entry(id)
                if entry and entry.record["id"] not in seen:
                    seen.add(entry.record["id"])
                    frontier.append(entry.record)
                    yield entry, distance, reason.format(source["id"])


def _neighbours(catalog: Catalog, record: Flat) -> Iterator[tuple[str, str]]:
    entries = [*record["evidence"], *record["pendingEvidence"]] if record["type"] != "episode" else []
    against = {entry.get("episode") for entry in entries if entry["support"] == "negative"}
    for id, field in links_of(record):
        yield id, _LINKED_TO.get(field) or ("evidence against {}" if id in against else "evidence for {}")
    for id, field in catalog.backlinks([record["id"], *(record["duplicates"] if record["type"] == "episode" else ())]):
        yield id, _LINKED_FROM[field]


def _similar(engine: Engine, catalog: Catalog, record: Flat, listed: list[str]) -> Iterator[Hit]:
    columns = engine.indexes.columns(catalog)
    allowed = columns.active & ~columns.mask([key for id in listed for key in catalog.keys_of(id)])
    if not allowed.any():
        return
    match = engine.match(
        " ".join([passages_of(record, 128)[0] or title_of(record), *record["tags"]]), "hybrid", allowed
    )
    assert match.keywords
    cosine = np.nan_to_num(match.cosine) if match.cosine is not None else np.zeros(columns.count)
    close = np.flatnonzero(allowed & ((cosine >= _MIN_COSINE) | (match.keywords.coverage >= _MIN_COVERAGE)))
    scores = match.scores.keyword + match.scores.meaning
    for position in close[np.argsort(-scores[close], kind="stable")][:_MAX_SIMILAR]:
        entry = columns.entry(position)
        if entry:
            reason = f"similar meaning ({cosine[position]:.2f})" if cosine[position] >= _MIN_COSINE else "similar words"
            shared = [tag for tag in entry.record["tags"] if tag in record["tags"]]
            if shared:
                reason += f", shares {', '.join(shared[:3])}"
            parts = {"similarity": round(float(scores[position]), 6)}
            yield Hit(engine.present(entry.record), Store.shown(entry.path), parts, reason=reason)
