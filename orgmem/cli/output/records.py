"""How records and results look."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.text import Text

from orgmem import Hit, MemoryResult
from orgmem.cli.output.canvas import Canvas, print_table, text
from orgmem.cli.output.fixes import add_fix
from orgmem.cli.output.times import age, ago
from orgmem.records.lesson import cause_of, outdated_note
from orgmem.records.view import shown_commit
from orgmem.text.lines import one_line

if TYPE_CHECKING:
    from orgmem import Fix

_KIND_STYLES = {"episode": "magenta", "knowledge": "green", "procedure": "blue"}
_FLAG_STYLES = {"disputed": "bold red", "stale": "yellow", "flaky": "yellow", "pinned": "green", "private": "cyan"}
_IN_HEADING = ("id", "type", "episodeType", "category", "confidence", "status", "seen", *_FLAG_STYLES)
_NEEDS_NO_LABEL = ("body", "definition", "event.description", "concept")
_LABELS = {
    "steps.action": "step",
    "trigger.condition": "trigger",
    "rollback.action": "rollback",
    "rollback.condition": "roll back if",
    "guard.pattern": "guard",
    "statedConfidence": "author stated",
    "pendingEvidence": "pending",
}
_LAST = ("tags", "related", "paths", "source", "body")
_LABEL_WIDTH = 18
_MAX_LISTED = 10
_FOR_MATCHING = ("fields", "changes", "untracked", "ran", "skips", "runner", "similar")


def print_results(results: Sequence[Hit | Fix], *, explain: bool = False) -> None:
    """Print records and commits as one numbered list."""
    canvas = Canvas()
    digits = len(str(len(results)))
    for number, result in enumerate(results, 1):
        if number > 1:
            canvas.line()
        lead = f"{number:>{digits}}. "
        if isinstance(result, Hit):
            add_hit(canvas, result, lead, explain=explain)
        else:
            add_fix(canvas, result, lead)
    canvas.print()


def add_hit(canvas: Canvas, hit: Hit, lead: str, *, explain: bool = False) -> None:
    """Add a record as an entry of a list, after its number."""
    indent = " " * len(lead)
    canvas.paragraph(text(hit.title.text, "bold", hit.title.highlights), text(lead, "dim"), max_lines=2)
    canvas.row(_facts(hit), indent)
    if hit.reason:
        canvas.paragraph(text(hit.reason, "italic"), indent)
    elif passage := hit.passage:
        label = "" if passage.field in _NEEDS_NO_LABEL else f"{_label(passage.field)}: "
        content = text(label, "dim") + text(passage.text, "", passage.highlights)
        canvas.paragraph(content, indent, max_lines=2)
    if "causeFromFix" in hit.data:
        canvas.paragraph(text("cause: ", "dim") + text(one_line(cause_of(hit.data), 400)), indent, max_lines=2)
    if hit.data.get("outdated"):
        canvas.paragraph(text(outdated_note(hit.data), "yellow"), indent)
    if explain:
        _explain(canvas, hit, indent)


def print_list(result: MemoryResult) -> None:
    rows = [
        (
            text(hit.id, "cyan"),
            text(hit.subtype or hit.kind, _KIND_STYLES[hit.kind]),
            f"{hit.data['confidence']:.2f}",
            age(hit.date),
            Text(" ").join([*_marks(hit.data), text(hit.title.text)]),
        )
        for hit in result.hits
    ]
    print_table(("ID", "TYPE", "CONF", "AGE", "TITLE"), rows, right=(3,))


def print_record(hit: Hit, backlinks: list[str]) -> None:
    canvas = Canvas()
    canvas.paragraph(text(hit.title.text, "bold"))
    canvas.row(_facts(hit))
    canvas.line()
    data = {key: value for key, value in hit.data.items() if key not in _IN_HEADING}
    body = data.pop("body", "")
    source = data.get("source")
    if body and isinstance(source, Mapping) and source.get("digest"):
        from orgmem.import_export.documents.front_matter import split_front_matter

        # An imported runbook's body says again what its steps say.
        whole = "The whole page is in the record's file, and in the output of --json."
        body = whole if data.get("steps") else body[split_front_matter(body)[1] :]
    if hit.kind == "episode":
        _shorten_history(data)
    data.pop("outdated", None)
    data.pop("imported", None)
    data = {"outdated": outdated_note(hit.data) or None} | data
    fields = list(labelled_fields(dict(sorted(data.items(), key=lambda item: item[0] in _LAST)), ""))
    for label, value in [*fields, ("linked from", ", ".join(backlinks)), ("file", hit.path)]:
        if value.split() not in ([], hit.title.text.split()):
            canvas.field(label, value.strip("\n"), _LABEL_WIDTH)
    if body:
        canvas.line()
        # A recorded failure's body is a log, whose lines are read and copied whole.
        (canvas.line if hit.data.get("fingerprint") else canvas.paragraph)(text(body.strip("\n")))
    canvas.print()


def _shorten_history(data: dict[str, Any]) -> None:
    """Shorten an episode's lists in place.

    A failure that keeps returning must still fit on a screen. `--json` has all of it.
    """
    data.pop("recognisedBy", None)
    if "causeFromFix" in data:
        data["learning"] = {"rootCause": cause_of(data)} | data["learning"]
        del data["causeFromFix"]
    fixes, earlier = data.pop("lastFixes", []), len(data["fixedBy"])
    lines = [f"{fix['date'][:10]}  {shown_commit(fix)[:7]}  {fix['subject']}".rstrip() for fix in fixes]
    if earlier > len(fixes):
        lines.append(f"and {earlier - len(fixes):,} earlier")
    data["fixedBy"] = "\n".join(lines)
    for key in ("failedTests", "duplicates", "paths"):
        more = len(data[key]) - _MAX_LISTED
        if more > 0:
            data[key] = [*data[key][:_MAX_LISTED], f"and {more:,} more"]
    if isinstance(data.get("source"), Mapping):
        data["source"] = {key: value for key, value in data["source"].items() if key not in _FOR_MATCHING}


def _explain(canvas: Canvas, hit: Hit, indent: str) -> None:
    parts = " + ".join(f"{name} {value:.3f}" for name, value in hit.parts.items() if value)
    measures = ", ".join(f"{name} {value:.3f}" for name, value in hit.measures.items())
    canvas.paragraph(text(f"{hit.score:.3f} = {parts or 0}", "dim"), text(f"{indent}score ", "dim"))
    canvas.paragraph(text(measures, "dim"), text(f"{indent}from  ", "dim"))


def _facts(hit: Hit) -> list[Text]:
    return [
        *([text(hit.repository, "bold cyan")] if hit.repository else []),
        text(hit.id, "cyan"),
        text(f"{hit.kind}/{hit.subtype}" if hit.subtype else hit.kind, _KIND_STYLES[hit.kind]),
        text(f"confidence {hit.data['confidence']:.2f}", "dim"),
        text(ago(hit.date), "dim"),
        *_marks(hit.data),
    ]


def _marks(record: Mapping[str, Any]) -> list[Text]:
    marks = [(record["status"], "red")] if record["status"] != "active" else []
    marks += [(flag, style) for flag, style in _FLAG_STYLES.items() if record.get(flag) is True]
    if record.get("outdated"):
        marks.append(("outdated", "yellow"))
    if record["type"] == "episode" and record["seen"] > 1:
        marks.append((f"seen {record['seen']} times", "yellow"))
    return [text(f"[{mark}]", style) for mark, style in marks]


def _label(field: str) -> str:
    """Return a field's label. `learning.rootCause` reads as `root cause`."""
    if field in _LABELS:
        return _LABELS[field]
    parent, _, name = field.rpartition(".")
    if parent not in ("", "context", "event", "learning"):
        name = f"{parent} {name}"
    return re.sub(r"(?<=[a-z])([A-Z])", lambda match: f" {match[1].lower()}", name)


def labelled_fields(data: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        field = prefix + key
        if field == "steps":
            yield from ((f"step {step['step']}", _step(step)) for step in value)
        elif field in ("evidence", "pendingEvidence") and isinstance(value, list):
            yield _label(field), "\n".join(map(_verdict, value))
        elif isinstance(value, Mapping):
            yield from labelled_fields(value, f"{field}.")
        elif isinstance(value, list):
            is_prose = key in ("applications", "prerequisites") and len(value) > 1
            yield (_label(field), "\n".join(f"- {item}" for item in value) if is_prose else ", ".join(map(str, value)))
        elif value is not None:
            yield _label(field), str(value)


def _step(step: Mapping[str, Any]) -> str:
    details = (f"{_label(name)}: {value}" for name, value in step.items() if value and name not in ("step", "action"))
    return "\n  ".join([step["action"], *details])


def _verdict(entry: Any) -> str:
    if not isinstance(entry, Mapping) or "support" not in entry:
        return str(entry)
    side = "for    " if entry["support"] == "positive" else "against"
    source, day = entry.get("episode") or entry.get("run"), str(entry.get("date", ""))[:10]
    return f"{side} {source}  relevance {entry.get('relevance')}  {day}"
