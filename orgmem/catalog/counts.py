"""The catalog in numbers."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from orgmem.catalog.catalog import Catalog

_TOP_TAGS = 10


class Counts(NamedTuple):
    """Episode types, categories and tags come with the most frequent first."""

    types: Counter[str]
    episode_types: dict[str, int]
    categories: dict[str, int]
    statuses: dict[str, int]
    top_tags: dict[str, int]
    tags: int
    recent: int
    mean_confidence: float | None
    signals: int


def counts_of(catalog: Catalog, recent_since: datetime) -> Counts:
    rows, column = catalog._tables.rows, catalog._tables.column
    subtypes = "SELECT subtype, count(*) FROM records WHERE type = ? GROUP BY subtype ORDER BY 2 DESC, 1"
    tags = "SELECT value, count(*) FROM labels WHERE field = 'tags' GROUP BY value ORDER BY 2 DESC, 1 LIMIT ?"
    slips = "SELECT id FROM views EXCEPT SELECT id FROM records"
    return Counts(
        types=Counter(dict(rows("SELECT type, count(*) FROM records GROUP BY type"))),
        episode_types=dict(rows(subtypes, "episode")),
        categories=dict(rows(subtypes, "semantic")),
        statuses=dict(rows("SELECT status, count(*) FROM records GROUP BY status")),
        top_tags=dict(rows(tags, _TOP_TAGS)),
        tags=column("SELECT count(DISTINCT value) FROM labels WHERE field = 'tags'")[0],
        recent=column("SELECT count(*) FROM records WHERE date >= ?", recent_since.timestamp())[0],
        mean_confidence=column("SELECT round(avg(confidence), 4) FROM records")[0],
        signals=column(
            f"SELECT count(*) FROM (SELECT DISTINCT record, name FROM signals WHERE record NOT IN ({slips}))"
        )[0],
    )
