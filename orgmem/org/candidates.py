"""Choosing the few hundred records, of all in scope, that could lead a ranking."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from statistics import median

import numpy as np
from pgvector import HalfVector

from orgmem.org.database import label
from orgmem.org.scope import Scope
from orgmem.search.exact import possible_ids
from orgmem.search.query import Search
from orgmem.search.vectors import Matrix
from orgmem.text.terms import normalise

_LEAST_BREADTH, _MOST_BREADTH = 200, 1000  # of an HNSW search
_MAX_NAMED = 200
_SAMPLE = 64

_EXACTLY = """
SELECT number FROM passages WHERE {} GROUP BY number ORDER BY min(embedding <#> %(vector)b), number LIMIT %(wanted)s
"""
# OFFSET keeps the filter a test of each passage that the index yields, so that the scan goes on until enough pass.
_BY_INDEX = """
SELECT number FROM passages WHERE EXISTS (SELECT FROM records WHERE number = passages.number AND {where} OFFSET 0)
ORDER BY embedding <#> %(vector)b
"""
_SCAN = """
SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', %s, true),
    set_config('hnsw.scan_mem_multiplier', '4', true), set_config('enable_sort', 'off', true)
"""
_COSINES = (
    "SELECT -min(embedding <#> %(vector)b) FROM passages WHERE number = ANY(%(sample)b::bigint[]) GROUP BY number"
)
_NAMED = """
SELECT number FROM unnest(%(firsts)b::text[], %(lasts)b::text[]) AS name (first, last), LATERAL (
    SELECT number FROM labels WHERE field = 'id' AND value BETWEEN first AND last
    AND EXISTS (SELECT FROM records WHERE number = labels.number AND {where} OFFSET 0) LIMIT %(wanted)s) AS found
"""
_TAGS_HELD = "(SELECT count(*) FROM labels WHERE number = records.number AND field = 'tags' AND value = ANY(%(tags)b))"
_FRESHNESS = "exp(greatest(least(date - %(now)s, 0) / (365 * 86400), -50))"


def by_keywords(scope: Scope, terms: Mapping[str, float], wanted: int) -> list[int]:
    """Return the best candidates by keywords.

    It walks down the ranking of every record that holds a term, until enough have passed the filters.
    """
    numbers, scores = scope.postings.scores(terms, scope.census.records, scope.listed)
    if scope.listed is not None:
        return list(numbers[np.argsort(-scores, kind="stable")[:wanted]].tolist())
    passed: list[int] = []
    size = 2 * wanted
    while len(passed) < wanted and len(numbers):
        order = np.argpartition(-scores, min(size, len(scores)) - 1)
        best = numbers[order[:size][np.argsort(-scores[order[:size]], kind="stable")]].tolist()
        sql = "SELECT number FROM records WHERE number = ANY(%(best)b::bigint[]) AND {where}"
        allowed = set(scope.select(sql, best=best))
        passed += [number for number in best if number in allowed]
        numbers, scores, size = numbers[order[size:]], scores[order[size:]], 3 * size
    return passed[:wanted]


def by_meaning(scope: Scope, vector: Matrix, wanted: int) -> list[int]:
    values = {"vector": HalfVector(vector), "wanted": wanted}
    if scope.listed is not None:
        return scope.select(_EXACTLY.format("number = ANY(%(all)b::bigint[])"), all=scope.listed.tolist(), **values)
    scope.db.execute(_SCAN, (str(min(max(2 * wanted, _LEAST_BREADTH), _MOST_BREADTH)),))
    found: set[int] = set()
    with scope.cursor(_BY_INDEX, **values) as passages:
        while len(found) < wanted and (rows := passages.fetchmany(wanted)):
            found.update(number for (number,) in rows)
    scope.db.execute("SET LOCAL enable_sort TO DEFAULT")
    if len(found) < wanted:  # the scan gave up, as it does when all that is close is filtered out or hidden
        return scope.select(_EXACTLY.format("number IN (SELECT number FROM records WHERE {where})"), **values)
    return list(found)


def by_name(scope: Scope, text: str) -> list[int]:
    """Return the records whose id is in the text."""
    ranges = [
        (label(start), label(start) + end)
        for name, prefix in possible_ids(normalise(text))
        for start, end in ((name, ""), (prefix, "\U0010ffff"))
        if start
    ]
    firsts, lasts = map(list, zip(*ranges, strict=True))
    return scope.select(_NAMED, firsts=firsts, lasts=lasts, wanted=_MAX_NAMED)


def by_order(scope: Scope, search: Search, now: datetime, wanted: int) -> list[int]:
    """Return the first of a listing, which has no text to rank by."""
    tags = f"{_TAGS_HELD} DESC, " if len(search.tags) > 1 else ""
    order = {
        "recency": 'date DESC, id COLLATE "C" DESC',
        "confidence": f"confidence DESC, {tags}date DESC",
    }.get(search.sort_by, f"{tags}2 * confidence + {_FRESHNESS} DESC")
    sql = f'SELECT number FROM records WHERE {{where}} ORDER BY {order}, id COLLATE "C" LIMIT %(wanted)s'
    return scope.select(sql, tags=list(map(label, search.tags)), now=now.timestamp(), wanted=wanted)


def typical_cosine(scope: Scope, vector: Matrix) -> float:
    """Return the median over the records of the census, from a sample. The order of digests is as good as random."""
    if scope.listed is None:
        sql = (
            "SELECT number FROM records WHERE repository + 0 = ANY(%(among)b::integer[]) ORDER BY digest LIMIT %(size)s"
        )
        sample = scope.select(sql, among=list(scope.names), size=_SAMPLE)
    else:
        sample = scope.listed[:: max(1, len(scope.listed) // _SAMPLE)].tolist()
    cosines = scope.select(_COSINES, vector=HalfVector(vector), sample=sample)
    return float(median(cosines or [0.0]))
