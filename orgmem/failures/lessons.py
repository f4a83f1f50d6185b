"""The records that bear on a failure: by a real link, or merely by their words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from orgmem.catalog.catalog import Catalog
from orgmem.failures.known import FailureHistory, KnownFailure
from orgmem.records.kinds import Flat
from orgmem.records.symptoms import KEY
from orgmem.records.text import is_captured
from orgmem.records.view import links_of, read_as

_MAX_SIMILAR = 3
_MIN_COVERAGE, _MIN_TITLE_SHARE = 0.45, 0.35


def lessons_of(history: FailureHistory, failure: KnownFailure) -> list[Flat]:
    """Return knowledge and procedures that somebody tied to this failure. The links orgmem guessed do not count."""
    catalog, guessed, fingerprint = history.catalog, guessed_links(failure), failure.record.get("fingerprint", "")
    ids = [id for id, _ in catalog.backlinks(failure.ids)]
    ids += [id for episode in failure.episodes for id in episode["related"] if id not in guessed]
    ids += catalog.labels.ids_with("fingerprint", fingerprint)
    found = present_forms(catalog, ids)
    for id, record in history.unmerged.items():
        if record["status"] == "active" and not catalog.has(id):
            names_it = any(other in failure.ids for other, _ in links_of(record))
            if names_it or id in ids or record.get("fingerprint") == fingerprint:
                found.append(read_as([record], []))
    return [record for record in found if record["type"] != "episode"]


def runbooks_of(catalog: Catalog, lessons: Sequence[Flat]) -> list[Flat]:
    """Return procedures one link away from a lesson."""
    ids = [id for lesson in lessons for id in lesson["related"]]
    ids += [id for id, _ in catalog.backlinks([lesson["id"] for lesson in lessons])]
    return [record for record in present_forms(catalog, ids) if record["type"] == "procedural"]


def guessed_links(failure: KnownFailure) -> list[str]:
    sources = [episode.get("source") for episode in failure.episodes]
    listed = [source.get("similar") for source in sources if isinstance(source, Mapping)]
    return [id for ids in listed if isinstance(ids, list) for id in ids if isinstance(id, str)]


def present_forms(catalog: Catalog, ids: Sequence[str]) -> list[Flat]:
    """Return the active records among these, each superseded one replaced by its successor."""
    found: dict[str, Flat] = {}
    for id in ids:
        followed = set()
        while id not in followed and (entry := catalog.entry(id)):
            followed.add(id)
            if entry.record["status"] == "active":
                found.setdefault(entry.record["id"], entry.record)
            elif entry.record["status"] == "superseded":
                id = entry.record.get("supersededBy", id)
    return list(found.values())


def similar_to(catalog: Catalog, error: str) -> list[Flat]:
    """Return the records that resemble an error, by words alone: a job has no model, and an error's own words are what
    a lesson quotes.

    The matcher has already judged the captured failures that have symptoms.
    """
    from orgmem.catalog.openings import neighbours

    close = (
        neighbour.record
        for neighbour in neighbours(catalog, error)
        if neighbour.coverage >= _MIN_COVERAGE
        or (neighbour.title_share >= _MIN_TITLE_SHARE and not is_captured(neighbour.record))
    )
    return list(filter(is_worth_showing, close))[:_MAX_SIMILAR]


def is_worth_showing(record: Flat) -> bool:
    """Tell whether a record is worth showing as a record that is merely similar."""
    return not is_captured(record) or (KEY not in record and any(record["learning"].values()))
