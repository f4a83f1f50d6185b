"""Folding duplicates into one record. Each duplicate keeps its file, marked as superseded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from orgmem.editing.merge.fields import merge_fields
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record, without_blanks
from orgmem.records.trust import Standing, Verdict
from orgmem.records.view import DERIVED, read_as

if TYPE_CHECKING:
    from orgmem.editing.editor import Editor

_OWN = frozenset({"id", "status", "supersededBy", "confidence", "statedConfidence", "evidence", "source", *DERIVED})


def merge(editor: Editor, keep: str, duplicates: Sequence[str]) -> None:
    """Merge duplicates into one record.

    The survivor is written first, so that an interruption hides nothing and the next run finishes the job.
    """
    opened, others = editor.open(keep), [editor.open(id) for id in duplicates]
    record = opened.record
    for other in others:
        view = read_as([other.record], editor.catalog.signals([other.record["id"]]))
        facts = {key: value for key, value in view.items() if key not in _OWN}
        record = record | merge_fields({}, without_blanks(record), without_blanks(facts), _prefer_own)
        if not record.get("source") and view.get("source"):
            record["source"] = view["source"]
        if record["type"] != "episode":
            record = _with_evidence(record, view)
    record["related"] = [id for id in record["related"] if id != keep and id not in duplicates]
    editor.save(opened, parse_record(Document(record)).record)
    for other in others:
        editor.save(other, other.record | {"status": "superseded", "supersededBy": keep})


def _prefer_own(field: str, own: Any, other: Any) -> Any:
    """Settle a field that both records have. Steps that correspond fill each other's gaps, and a pin stays."""
    if field == "steps" and len(own) == len(other):
        return [merge_fields({}, first, second, _prefer_own) for first, second in zip(own, other, strict=True)]
    if field != "steps" and isinstance(own, list) and isinstance(other, list):
        return own + [item for item in other if item not in own]
    return (own or other) if field == "pinned" else own


def _with_evidence(record: Flat, duplicate: Flat) -> Flat:
    """Return a record with its duplicate's evidence.

    A verdict on the duplicate is one on the survivor, and moves its confidence as any other would.
    """
    for entry in [*duplicate["evidence"], *duplicate["pendingEvidence"]]:
        standing, verdict = Standing.of(record), Verdict.of(entry)
        if standing.has_counted(verdict.origin):
            continue
        record = record | {"evidence": [*record["evidence"], entry]}
        if verdict.date:
            record |= {"confidence": standing.after(verdict).confidence, "statedConfidence": standing.stated}
    return record
