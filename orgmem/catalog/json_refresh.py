"""Keeps the store's `index.json` files in step with the catalog."""

from __future__ import annotations

from datetime import datetime, timedelta

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.database import writing
from orgmem.errors import StoreError
from orgmem.records.kinds import KINDS
from orgmem.reporting import Reporter
from orgmem.store import json_indexes
from orgmem.store.files import Store

_TEAM = "id NOT IN (SELECT id FROM labels WHERE field = 'flag' AND value = 'private')"


def refresh_json_indexes(
    catalog: Catalog, store: Store, reporter: Reporter, now: datetime, *, everywhere: bool
) -> None:
    """Rewrite the `index.json` files that are out of date. Those that git tracks are written only if `everywhere`."""

    def state() -> str:
        return f"{catalog.generation} {now.date()} {json_indexes.stamp(store)}"

    done, present = catalog._tables.meta("json_indexes"), state()
    if done == f"{present} everywhere" or (done == present and not everywhere):
        return
    paths = list(json_indexes.INDEXES) if everywhere else json_indexes.refreshable(store)
    # Under the catalog's lock, so that a slow process cannot write an older index over a newer one.
    with writing(catalog._tables.db):
        if paths:
            try:
                json_indexes.write(store, paths, _entries(catalog), _added_last_week(catalog, now), now)
            except StoreError as error:
                reporter.notice(str(error))
        wrote_all = len(paths) == len(json_indexes.INDEXES)
        catalog._tables.set_meta("json_indexes", f"{state()} everywhere" if wrote_all else state())


def _entries(catalog: Catalog) -> dict[str, list[str]]:
    sql = f"SELECT entry FROM records WHERE type = ? AND {_TEAM} ORDER BY id"
    return {kind.type: catalog._tables.column(sql, kind.type) for kind in KINDS}


def _added_last_week(catalog: Catalog, now: datetime) -> dict[str, int]:
    sql = f"SELECT type, count(*) FROM records WHERE date >= ? AND {_TEAM} GROUP BY type"
    return {kind.type: 0 for kind in KINDS} | dict(catalog._tables.rows(sql, (now - timedelta(days=7)).timestamp()))
