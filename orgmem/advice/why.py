"""`Memory.why`: the commits behind a place in the code, and the records that apply to it."""

from __future__ import annotations

from orgmem.advice.by_path import following_code, matching_paths
from orgmem.advice.guards import guarded_records
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.explaining import explain
from orgmem.code_history.results import Why
from orgmem.records.text import is_unexplained
from orgmem.search.results import Hit
from orgmem.services import Services

_MAX_RECORDS = 5


def why(services: Services, text: str) -> Why:
    """Explain `PATH[:LINE[-LINE]]`. The episodes of its commits come before the records about its file."""
    services.cache.read(lambda _: None)
    history = services.history()
    place, found = explain(history, services.store.project, text)
    former = history.former_places([place.path])

    def records(catalog: Catalog) -> list[Hit]:
        reasons = {fix.record: f"fixed by {fix.commit[:7]}" for fix in found.commits if fix.record}
        guarded = guarded_records(catalog)
        matches = matching_paths(catalog, guarded, [place.path], advisable=True)
        for match in [*matches, *following_code(catalog, guarded, former)]:
            reasons.setdefault(match.id, f"concerns {match.glob}")
        entries = ((catalog.entry(id), reason) for id, reason in reasons.items())
        return [services.hit(entry, reason) for entry, reason in entries if entry and not is_unexplained(entry.record)]

    found.records = services.cache.read_again(records)[:_MAX_RECORDS]
    return found
