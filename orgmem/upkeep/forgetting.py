"""Keeping the team's active records within a limit, by archiving those least worth keeping."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.config.team import FORGET_POLICIES
from orgmem.errors import InvalidQueryError
from orgmem.personal.arguments import check_count
from orgmem.records.dates import date_of, format_time
from orgmem.records.kinds import Flat, choose
from orgmem.records.text import is_unexplained, title_of
from orgmem.records.trust import Standing
from orgmem.services import Services


class Forgotten(NamedTuple):
    """A record to archive. `date` is when it last happened, or was last validated, run or supported."""

    id: str
    title: str
    date: datetime | None
    confidence: float
    uses: int

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"date": format_time(self.date) if self.date else None}


class Forgetting(NamedTuple):
    """What `forget` did or would do. `active` counts the records before, and `spared` those it may not touch."""

    records: tuple[Forgotten, ...]
    active: int
    spared: int
    max_records: int | None
    policy: str
    applied: bool

    @property
    def remaining(self) -> int:
        return self.active - len(self.records)

    @property
    def within_limit(self) -> bool:
        """False if the spared records alone are too many."""
        return self.max_records is None or self.remaining <= self.max_records

    def to_dict(self) -> dict[str, Any]:
        return {
            "records": [record.to_dict() for record in self.records],
            "active": self.active,
            "spared": self.spared,
            "remaining": self.remaining,
            "maxRecords": self.max_records,
            "withinLimit": self.within_limit,
            "policy": self.policy,
            "applied": self.applied,
        }


def _time(record: Forgotten) -> float:
    return record.date.timestamp() if record.date else math.inf  # undated is not known to be old


_ORDERS: dict[str, Callable[[Forgotten], tuple[float, ...]]] = {
    "oldest": lambda record: (_time(record), record.uses, record.confidence),
    "least-used": lambda record: (record.uses, _time(record), record.confidence),
    "lowest-confidence": lambda record: (record.confidence, record.uses, _time(record)),
}


def forget(
    services: Services, own_uses: Mapping[str, int], max_records: int | None, policy: str | None, *, apply: bool
) -> Forgetting:
    """Choose the active records that are over the limit, and archive them if `apply` is set.

    The team's settings stand in for a `max_records` or `policy` of None. A limit of 0 means no limit.
    """
    config = services.config.read()
    limit = config.max_records if max_records is None else max_records
    check_count("max-records", limit)
    try:
        policy_name = choose(policy or config.forget_policy, FORGET_POLICIES)
    except ValueError as error:
        raise InvalidQueryError(f"policy: {error}.") from None
    policy_order = _ORDERS[policy_name]
    cited_privately = _cited_privately(services)

    def plan(catalog: Catalog) -> Forgetting:
        active = list(catalog.records.active())
        cited = catalog.labels.cited_ids() | cited_privately
        candidates = [
            _weighed(catalog, record, own_uses) for record in active if not _is_spared(catalog, record, cited)
        ]
        excess = max(0, len(active) - limit) if limit else 0
        # Whatever the policy, a failure that nobody explained goes before anything that someone wrote.
        unexplained = {record["id"] for record in active if is_unexplained(record)}
        candidates.sort(key=lambda record: (record.id not in unexplained, *policy_order(record)))
        return Forgetting(
            records=tuple(candidates[:excess]),
            active=len(active),
            spared=len(active) - len(candidates),
            max_records=limit or None,
            policy=policy_name,
            applied=apply,
        )

    if not apply:
        return services.cache.read(plan)
    with services.editor.session():
        planned = plan(services.editor.catalog)
        for done, record in enumerate(planned.records, 1):
            services.editor.update(record.id, {"status": "archived"})
            services.reporter.progress("Archiving", done, len(planned.records))
        return planned


def _cited_privately(services: Services) -> set[str]:
    """Return the ids that are cited once the user's private records count too, or none if there are no such records."""
    with_private = services.with_private()
    if with_private is services:
        return set()
    return with_private.cache.read(lambda catalog: catalog.labels.cited_ids(), quiet=True)


def _ids(record: Flat) -> list[str]:
    """Return all the ids that a record goes by.

    Episodes of one fingerprint read as one, so what holds for any of them holds for it.
    """
    return [record["id"], *record.get("duplicates", ())]


def _is_spared(catalog: Catalog, record: Flat, cited: set[str]) -> bool:
    ids = _ids(record)
    if record.get("pinned") or cited.intersection(ids):
        return True
    if len(catalog.paths_of(record["id"])) > 1:
        return True  # two files claim the id, so neither can be changed
    return any(catalog.stored(path).get("pinned") for twin in ids[1:] for path in catalog.paths_of(twin))


def _weighed(catalog: Catalog, record: Flat, own_uses: Mapping[str, int]) -> Forgotten:
    ids = _ids(record)
    if record["type"] == "episode":
        date = datetime.fromisoformat(record["lastSeen"]) if record.get("lastSeen") else date_of(record)
    else:
        date = Standing.of(record).renewed
    # A `lastExecuted` written by hand tells of one run that left no signal.
    team = max(len(catalog.signals(ids)), int(bool(record.get("lastExecuted")))) + len(ids) - 1
    uses = team + sum(own_uses.get(id, 0) for id in ids)
    return Forgotten(record["id"], title_of(record), date, record["confidence"], uses)
