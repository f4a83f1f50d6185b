"""How records and results look."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from rich.text import Text

from orgmem import Hit, MemoryResult
from orgmem.cli.canvas import Canvas, text

_KIND_STYLES = {"episode": "magenta", "knowledge": "green", "procedure": "blue"}
_UNITS = ((365 * 2, 365, "y"), (60, 30, "mo"), (1, 1, "d"))
_IN_HEADING = (
    "id",
    "type",
    "episodeType",
    "category",
    "confidence",
    "status",
    "disputed",
    "stale",
    "flaky",
    "pinned",
    "seen",
)
_LAST = ("tags", "related", "paths", "source", "body")
_LABEL_WIDTH = 18


def print_results(result: MemoryResult, *, explain: bool = False) -> None:
    canvas = Canvas()
    digits = len(str(len(result.hits)))
    indent = " " * (digits + 2)
    for number, hit in enumerate(result.hits, 1):
        if number > 1:
            canvas.line()
        canvas.paragraph(
            text(hit.title.text, "bold", hit.title.highlights), text(f"{number:>{digits}}. ", "dim"), max_lines=2
        )
        canvas.paragraph(_facts(hit), indent)
        if hit.reason:
            canvas.paragraph(text(hit.reason, "italic"), indent)
        elif passage := hit.passage:
            label = (
                ""
                if passage.field in ("body", "definition", "event.description", "concept")
                else f"{_label(passage.field)}: "
            )
            canvas.paragraph(text(label, "dim") + text(passage.text, "", passage.highlights), indent, max_lines=2)
        if explain:
            parts = " + ".join(f"{name} {value:.3f}" for name, value in hit.parts.items() if value)
            measures = ", ".join(f"{name} {value:.3f}" for name, value in hit.measures.items())
            canvas.paragraph(text(f"{hit.score:.3f} = {parts or 0}", "dim"), text(f"{indent}score ", "dim"))
            canvas.paragraph(text(measures, "dim"), text(f"{indent}from  ", "dim"))
    canvas.print()


def print_table(result: MemoryResult) -> None:
    canvas = Canvas()
    rows = [
        [
            text(hit.id, "cyan"),
            text(hit.subtype or hit.kind, _KIND_STYLES[hit.kind]),
            text(f"{hit.data['confidence']:.2f}"),
            text(short_age(_days_old(hit))),
            Text(" ").join([*_marks(hit.data), text(hit.title.text)]),
        ]
        for hit in result.hits
    ]
    canvas.table(("ID", "KIND", "CONF", "AGE", "TITLE"), rows, right=(3,))
    canvas.print()


def print_record(hit: Hit, backlinks: list[str]) -> None:
    canvas = Canvas()
    canvas.paragraph(text(hit.title.text, "bold"))
    canvas.paragraph(_facts(hit))
    canvas.line()
    data = {key: value for key, value in hit.data.items() if key not in _IN_HEADING}
    body = data.pop("body", "")
    fields = list(_fields(dict(sorted(data.items(), key=lambda item: item[0] in _LAST)), ""))
    for label, value in [*fields, ("linked from", ", ".join(backlinks)), ("file", hit.path)]:
        if value and value.strip() != hit.title.text:
            lead = text(label, "dim")
            if lead.cell_len >= _LABEL_WIDTH:
                canvas.paragraph(lead)
                lead = Text()
            lead.align("left", _LABEL_WIDTH)
            canvas.paragraph(text(value.strip("\n")), lead)
    if body:
        canvas.line()
        canvas.paragraph(text(body.strip("\n")))
    canvas.print()


def short_age(days: float | None) -> str:
    if days is None:
        return "-"
    return next((f"{int(days / size)}{unit}" for least, size, unit in _UNITS if days >= least), "today")


def _days_old(hit: Hit) -> float | None:
    return (datetime.now(UTC) - hit.date).total_seconds() / 86400 if hit.date else None


def _facts(hit: Hit) -> Text:
    age = short_age(_days_old(hit))
    facts = [
        text(hit.id, "cyan"),
        text(f"{hit.kind}/{hit.subtype}" if hit.subtype else hit.kind, _KIND_STYLES[hit.kind]),
        text(f"confidence {hit.data['confidence']:.2f}", "dim"),
        text({"-": "undated", "today": age}.get(age, f"{age} ago"), "dim"),
    ]
    return Text("  ").join([*facts, *_marks(hit.data)])


def _marks(record: Mapping[str, Any]) -> list[Text]:
    marks = [(record["status"], "red")] if record["status"] != "active" else []
    flags = (("disputed", "bold red"), ("stale", "yellow"), ("flaky", "yellow"), ("pinned", "green"))
    marks += [(flag, style) for flag, style in flags if record.get(flag) is True]
    if record["type"] == "episode" and record["seen"] > 1:
        marks.append((f"seen {record['seen']} times", "yellow"))
    return [text(f"[{mark}]", style) for mark, style in marks]


def _label(field: str) -> str:
    """`learning.rootCause` reads as `root cause`."""
    parent, _, name = field.rpartition(".")
    if name in ("action", "condition", "pattern") and parent:
        name = (
            "step" if parent == "steps" else parent if (parent, name) != ("rollback", "condition") else "roll back if"
        )
    elif parent not in ("", "context", "event", "learning"):
        name = f"{parent} {name}"
    return re.sub(r"(?<=[a-z])([A-Z])", lambda match: f" {match[1].lower()}", name)


def _fields(data: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        field = prefix + key
        if field == "steps":
            for step in value:
                details = [
                    f"{_label(name)}: {detail}"
                    for name, detail in step.items()
                    if detail and name not in ("step", "action")
                ]
                yield f"step {step['step']}", "\n  ".join([step["action"], *details])
        elif field in ("evidence", "pendingEvidence") and isinstance(value, list):
            yield "evidence" if field == "evidence" else "pending", "\n".join(map(_verdict, value))
        elif isinstance(value, Mapping):
            yield from _fields(value, f"{field}.")
        elif isinstance(value, list):
            is_prose = key in ("applications", "prerequisites") and len(value) > 1
            yield (_label(field), "\n".join(f"- {item}" for item in value) if is_prose else ", ".join(map(str, value)))
        elif value is not None:
            yield "author stated" if field == "statedConfidence" else _label(field), str(value)


def _verdict(entry: Any) -> str:
    if not isinstance(entry, Mapping) or "support" not in entry:
        return str(entry)
    side = "for    " if entry["support"] == "positive" else "against"
    return f"{side} {entry.get('episode') or entry.get('run')}  relevance {entry.get('relevance')}  {str(entry.get('date', ''))[:10]}"
