"""An item's proposals as YAML, for a person to correct."""

from __future__ import annotations

from collections.abc import Sequence

from orgmem.errors import InvalidRecordError, Problem
from orgmem.import_export.structured import read_structured
from orgmem.inbox.promotion import Proposal, validated
from orgmem.services import Services
from orgmem.store.yaml.reader import read_document
from orgmem.store.yaml.writer import render, render_record


def draft_of(proposals: Sequence[Proposal]) -> str:
    """Return the new records, or else the changes or the verdict on an existing one."""
    first = proposals[0]
    if first["action"] == "update":
        return render(first["changes"])
    if first["action"] == "feedback":
        return render({"verdict": first["verdict"], "reason": first["reason"]})
    return "---\n".join(render_record(proposal["record"]) for proposal in proposals)


def revised(services: Services, first: Proposal, text: str, name: str) -> list[Proposal]:
    """Return the proposals in a corrected draft. `first` is the first one that it was made from."""
    if first["action"] == "add":
        return _records_in(services, text, name)
    fields = read_document(text, name).data
    if not (isinstance(fields, dict) and fields):
        raise InvalidRecordError([Problem("must be lines of `name: value`; to drop the item, reject it", name)])
    if first["action"] == "feedback":
        if fields.keys() != {"verdict", "reason"} or fields["verdict"] not in ("helped", "wrong"):
            raise InvalidRecordError([Problem("must hold `verdict`, which is helped or wrong, and `reason`", name)])
        return [validated(services, {**first, "verdict": fields["verdict"], "reason": str(fields["reason"] or "")})]
    update = validated(services, {**first, "changes": fields})
    # What the record said when the change was proposed still tells whether someone has changed it since.
    before = {field: first["before"].get(field, value) for field, value in update["before"].items()}
    return [{**update, "before": before}]


def _records_in(services: Services, text: str, name: str) -> list[Proposal]:
    proposals: list[Proposal] = []
    for document in read_structured(text, name):
        if isinstance(document, InvalidRecordError):
            raise document
        proposals.append({"action": "add", "record": services.editor.parse(document).record})
    if not proposals:
        raise InvalidRecordError([Problem("holds no record; to drop the item, reject it", name)])
    return proposals
