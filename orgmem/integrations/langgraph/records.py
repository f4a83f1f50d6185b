"""The team's records, seen as items."""

from __future__ import annotations

from copy import deepcopy
from datetime import UTC, datetime

from langgraph.store.base import SearchItem, SearchOp

from orgmem.integrations.langgraph.filters import value_test
from orgmem.records.dates import date_of
from orgmem.records.kinds import Flat
from orgmem.services import Services

RECORDS = ("orgmem", "records")
_UNDATED = datetime.fromtimestamp(0, UTC)


def get_record(services: Services, id: str) -> SearchItem | None:
    """Return a record by its whole id: a key never stands for a longer one."""
    entry = services.cache.read(lambda catalog: catalog.entry(id)) if id.isprintable() else None
    return _item(services.present(entry.record)) if entry else None


def search_records(services: Services, search: SearchOp) -> list[SearchItem]:
    """Search the records: active ones, unless the filter tests `status`."""
    wanted, end = search.filter or {}, search.offset + search.limit
    test, status = value_test(wanted), "all" if "status" in wanted else "active"
    result = services.cache.read(
        lambda catalog: services.search(catalog, search.query, status=status, limit=None if wanted else end)
    )
    hits = [hit for hit in result.hits if test(hit.data)][search.offset : end]
    return [_item(hit.data, hit.score if search.query else None) for hit in hits]


def _item(record: Flat, score: float | None = None) -> SearchItem:
    date = date_of(record) or _UNDATED
    return SearchItem(RECORDS, record["id"], deepcopy(record), date, date, score)
