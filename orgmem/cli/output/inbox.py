"""How inbox items and their proposals look."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from orgmem.cli.output.canvas import Canvas, print_table, text
from orgmem.cli.output.records import labelled_fields
from orgmem.cli.output.times import age, ago
from orgmem.inbox.inbox import InboxItem
from orgmem.records.kinds import kind_of, subtype_of
from orgmem.records.text import title_of
from orgmem.text.lines import one_line

_LABEL_WIDTH = 18
_BRIEF_LINES = 8
_IN_HEADING = ("type", "episodeType", "category", "source")
_USUAL = {"confidence": 0.8, "status": "active", "pinned": False, "version": "1.0"}


def print_items(items: Sequence[InboxItem]) -> None:
    rows = [
        (
            text(item.id, "cyan"),
            age(item.created_at),
            one_line(item.origin.get("by") or item.origin.get("session", "-"), 14),
            text("failed", "red") if item.error else text("proposed" if item.proposals else "raw"),
            one_line(item.text),
        )
        for item in items
    ]
    print_table(("ID", "AGE", "SOURCE", "STATE", "TEXT"), rows, right=(1,))


def print_item(item: InboxItem, proposals: Sequence[Mapping[str, Any]], *, place: str = "") -> None:
    """Print an inbox item. With its `place` in a review, the raw text is cut short; what would be written never is."""
    canvas, facts = Canvas(), [ago(item.created_at)]
    facts += [f"{key} {one_line(value, 60)}" for key, value in item.origin.items() if key != "fingerprint"]
    if item.seen > 1:
        facts.append(f"offered {item.seen} times")
    lead = [text(place, "bold")] if place else []
    canvas.row([*lead, text(item.id, "cyan"), *(text(fact, "dim") for fact in facts)])
    canvas.paragraph(text(item.text), "  ", max_lines=_BRIEF_LINES if place else None)
    if item.error:
        canvas.paragraph(text(f"Extraction failed: {item.error}", "red"))
    canvas.line()
    canvas.line(text(f"Proposed by {item.proposed_by or 'rules'}:", "dim"))
    for proposal in proposals:
        heading, fields = _described(proposal)
        canvas.paragraph(text(heading, "bold"), "  ")
        for label, value in fields:
            canvas.field(f"    {label}", value, _LABEL_WIDTH)
    canvas.print()


def _described(proposal: Mapping[str, Any]) -> tuple[str, list[tuple[str, str]]]:
    if proposal["action"] == "feedback":
        side = "for" if proposal["verdict"] == "helped" else "against"
        details = [("reason", proposal["reason"])] if proposal["reason"] else []
        return f"evidence {side} {proposal['id']}", details
    if proposal["action"] == "update":
        changes = proposal["changes"].items()
        lines = [(field, f"- {_shown(proposal['before'][field])}\n+ {_shown(value)}") for field, value in changes]
        return f"change {proposal['id']}", lines
    record = proposal["record"]
    kind, title = "/".join(filter(None, (kind_of(record).name, subtype_of(record)))), title_of(record)
    data = {key: value for key, value in record.items() if key not in _IN_HEADING and value != _USUAL.get(key)}
    usual = (("trigger type", "manual"), ("trigger priority", "medium"))
    fields = [
        field for field in labelled_fields(data, "") if field[1].strip() not in ("", title) and field not in usual
    ]
    return f"{kind}: {title}", fields


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else "(nothing)"
