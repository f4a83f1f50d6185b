"""Everything that is wrong with a store, all at once."""

from __future__ import annotations

from collections.abc import Iterator

from orgmem.errors import Problem
from orgmem.records.document import Place
from orgmem.records.kinds import Flat
from orgmem.search.catalog import LINK_FIELDS, Catalog
from orgmem.store.files import Store


def check_store(catalog: Catalog, store: Store) -> list[Problem]:
    return [problem for rule in _RULES for problem in rule(catalog, store)]


def _broken_files(catalog: Catalog, store: Store) -> Iterator[Problem]:
    yield from catalog.problems()


def _dangling_links(catalog: Catalog, store: Store) -> Iterator[Problem]:
    """Only a warning: the other record may be on a branch that is not merged yet."""
    sql = "SELECT DISTINCT id FROM labels WHERE field IN (?, ?, ?) AND value NOT IN (SELECT id FROM names)"
    for id in catalog.column(sql, *LINK_FIELDS):
        from orgmem.store.loading import locate

        for twin in catalog.column("SELECT id FROM names WHERE reads_as = ?", id):
            for path in catalog.paths_of(twin):
                fields = locate(store, path)
                for target, place in _links_with_places(catalog.stored(path)):
                    if not catalog.has(target):
                        yield fields.problem(f"links to {target}, which does not exist", place, "warning")


def _links_with_places(record: Flat) -> Iterator[tuple[str, Place]]:
    for position, id in enumerate(record["related"]):
        yield id, ("related", position)
    if record.get("supersededBy"):
        yield record["supersededBy"], ("supersededBy",)
    for position, entry in enumerate(record["evidence"] if record["type"] != "episode" else ()):
        if entry.get("episode"):
            yield entry["episode"], ("evidence", position, "episode")


_RULES = (_broken_files, _dangling_links)
