"""The store as a whole: who is asking, its figures, and the team's settings."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body

from orgmem import Memory, StateError, __version__
from orgmem.config.updating import Settings
from orgmem.records.plain import plain
from orgmem.web import results
from orgmem.web.parameters import WITH_ETAG, OptionalVersion, Reader, Who, Writer, failures, refusing_outdated
from orgmem.web.replies import Reply, versioned
from orgmem.web.routes.inbox import visible_items

router = APIRouter(tags=["Project"])

_MOST_DOUBTFUL = 100

Changes = Annotated[
    dict[str, Any], Body(description="New values by name; null restores a default.", examples=[{"staleAfterDays": 90}])
]


@router.get("/me", response_model=results.Me)
async def get_me(caller: Who) -> Reply:
    """The project, orgmem's version, and what this token may do."""
    grants = {"canWrite": caller.can_write, "private": caller.private}
    return Reply({"project": caller.memory.root.name, "version": __version__, **grants})


@router.get("/stats", response_model=results.Stats)
def get_stats(caller: Who) -> Reply:
    """Counts, recurring failures, and the records that need attention: the disputed, then the most decayed."""
    stats = caller.memory.stats()
    if caller.can_write and "inbox" not in stats:
        with suppress(StateError):  # the team's figures do not depend on the host's own database
            stats["inbox"] = len(visible_items(caller))
            stats["recentHelp"] = plain(caller.memory.worth.recent())
    return Reply(stats | {"attention": _attention(caller.memory, set(stats["stale"]), set(stats["disputed"]))})


@router.get("/settings", response_model=results.Settings, responses=WITH_ETAG)
def get_settings(memory: Reader) -> Reply:
    """The team's settings, from `.claude/memory/config.yaml`."""
    return _with_problems(memory, memory.settings())


@router.patch("/settings", response_model=results.Settings, responses=WITH_ETAG | failures(412))
def update_settings(memory: Writer, changes: Changes, version: OptionalVersion) -> Reply:
    """Change some of the team's settings. If-Match is optional."""
    with refusing_outdated():
        settings = memory.update_settings(changes, version=version)
    return _with_problems(memory, settings)


def _with_problems(memory: Memory, settings: Settings) -> Reply:
    problems = [problem.to_dict() for problem in memory.settings_problems()]
    return versioned(settings.to_dict() | {"problems": problems}, settings.version)


def _attention(memory: Memory, stale: set[str], disputed: set[str]) -> list[dict[str, Any]]:
    doubtful = stale | disputed
    if not doubtful:
        return []
    procedures = {hit.id for hit in memory.query(type="procedure", limit=None).hits}
    rows = [row for row in memory.decay() if row.id in doubtful]
    rows.sort(key=lambda row: (row.id not in disputed, row.decayed, row.id))
    return [
        {
            "id": row.id,
            "title": row.title,
            "kind": "procedure" if row.id in procedures else "knowledge",
            "confidence": row.confidence,
            "decayed": row.decayed,
            "ageDays": row.age_days,
            "stale": row.id in stale,
            "disputed": row.id in disputed,
        }
        for row in rows[:_MOST_DOUBTFUL]
    ]
