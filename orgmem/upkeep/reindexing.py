"""Completing the indexes now, so that no later search has to."""

from __future__ import annotations

from typing import NamedTuple

from orgmem.services import Services

# A query embeds fewer new records than this without a noticeable wait.
_WORTH_REINDEXING = 50


class Reindexed(NamedTuple):
    records: int
    embedded: int
    commits: int = 0  # that can be found by meaning


def reindex(team: Services, *, rebuild: bool, approve_model: bool) -> Reindexed:
    if approve_model:
        team.model().approve()
    if rebuild:
        team.cache.reset()
        team.with_private().cache.reset()
    services = team.with_private()
    count = services.cache.read(lambda catalog: services.indexes.columns(catalog).count)
    if count and services.store.writable:
        services.cache.write_json_indexes()
    embedded = services.cache.read(services.indexes.complete)
    if services is not team:  # hooks and servers read the cache that has no private records
        team.cache.read(team.indexes.complete if embedded else team.indexes.complete_keywords, quiet=True)
    return Reindexed(count, embedded, services.history().embed())


def index_imported(services: Services, records: int) -> None:
    """Index the imported records. Keywords only: embedding may take minutes, so that is left to the user."""
    services.cache.read(services.indexes.complete_keywords, quiet=True)
    if records > _WORTH_REINDEXING and services.model().enabled:
        services.reporter.notice("Run `orgmem reindex` so that the new records are found by meaning too.")
