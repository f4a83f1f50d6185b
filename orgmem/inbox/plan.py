"""What promoting an item would write, worked out by the code that writes it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.inbox.promotion import Promotion, Proposal, left_out, news_in, twin_of, value_at
from orgmem.records.kinds import Flat, kind_of, parse_kind
from orgmem.records.plain import plain
from orgmem.search.duplicates import Profile, are_duplicates
from orgmem.services import Services
from orgmem.store.files import version_of
from orgmem.store.scrubbing import scrub_record
from orgmem.text.secrets.redaction import Redactor


class Plan(NamedTuple):
    """`writes` are shaped as proposals, with their secrets redacted.

    One that adds a record has its proposal's `position`, which is None if it is made of the item's text. If it
    `repeats` a record, that one gains evidence and the fields in `news`; "" stands for an earlier one of the writes.
    Feedback that a record was wrong has the `episode` that it writes.
    """

    writes: list[dict[str, Any]]
    staying: int  # proposals of other kinds, which the item keeps
    version: str

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def plan_of(
    services: Services,
    promotion: Promotion,
    chosen: dict[int, Proposal],
    kind: str | None,
    tags: Iterable[str],
    private: bool,
) -> Plan:
    """Return what a promotion would write. `chosen` are the proposals by their positions."""
    proposals = list(chosen.values())
    records = [scrub_record(Redactor(), record) for record in promotion.records(proposals, kind, tags, private)]
    if not records:
        return _planned([_about_existing(services.with_private(), promotion, proposals[0])], 0)
    # A record made of the item's text is of a kind that no proposal has.
    taken: list[int | None] = [
        position for position, one in chosen.items() if not kind or kind_of(one["record"]) is parse_kind(kind)
    ]
    writes = [
        _addition(services, record, records[:index]) | {"position": position}
        for index, (record, position) in enumerate(zip(records, taken or [None], strict=True))
    ]
    return _planned(writes, len(left_out(proposals, kind)))


def _planned(writes: list[dict[str, Any]], staying: int) -> Plan:
    return Plan(writes, staying, version_of(json.dumps([writes, staying], sort_keys=True).encode()))


def _addition(services: Services, record: Flat, earlier: list[Flat]) -> dict[str, Any]:
    def repeated(catalog: Catalog) -> dict[str, Any]:
        alike = (
            item for item in earlier if (item["type"], item.get("private")) == (record["type"], record.get("private"))
        )
        twin = twin_of(catalog, record) or next(
            (item for item in alike if are_duplicates(Profile(item), Profile(record))), None
        )
        if twin:
            return {"repeats": twin["id"], "news": news_in(record, twin)}
        # This one is written whole, and then reads as the earlier episode.
        same = catalog.labels.ids_with("fingerprint", record["fingerprint"]) if record.get("fingerprint") else []
        return {"repeats": same[0]} if same else {}

    cache = (services.with_private() if record.get("private") else services).cache
    return {"action": "add", "record": record, **cache.read(repeated, quiet=True)}


def _about_existing(services: Services, promotion: Promotion, proposal: Proposal) -> dict[str, Any]:
    if proposal["action"] == "update":
        with services.editor.session():
            opened = services.editor.open(proposal["id"])
            promotion.refuse_stale(opened, proposal)
        proposal = {**proposal, "before": {field: value_at(opened.record, field) for field in proposal["changes"]}}
    elif proposal["verdict"] == "wrong":
        proposal = {**proposal, "episode": promotion.episode_against(proposal["id"], proposal["reason"])}
    return dict(Redactor().data(dict(proposal)))
