"""The whole store as JSON Lines, CSV or Markdown."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from orgmem.catalog.catalog import Catalog
from orgmem.errors import InvalidQueryError
from orgmem.records.kinds import KINDS, PROCEDURE, Flat, choose, kind_of, subtype_of
from orgmem.records.text import title_of
from orgmem.records.view import DERIVED
from orgmem.store.layout import home_of, inner_path
from orgmem.text.markdown import markdown_block, markdown_code, markdown_text

AREA_KEY = "$area"
"""A procedure's folder, which nothing in the record itself states."""

_SHORT_NAMES = {"md": "markdown", "json": "jsonl", "ndjson": "jsonl"}
_FIRST_COLUMNS = ("id", "type", "episodeType", "category", "timestamp", "event.description", "concept", "name")
_WORD_LISTS = ("tags", "related", "context.agents", "context.requirements")
# What a spreadsheet would calculate, also after spaces or in full width. An apostrophe is doubled to read back.
_FORMULA = re.compile(r"^(?='*[\s=+@＝＋－＠-])")
_IN_HEADING = ("id", "type", "episodeType", "category", "body", "pinned", "status", "confidence")


def export(catalog: Catalog, format: str) -> str:
    writers = {"jsonl": _json_lines, "csv": _csv, "markdown": _markdown}
    try:
        return writers[choose(_SHORT_NAMES.get(format.lower(), format), writers)](catalog)
    except ValueError as error:
        raise InvalidQueryError(f"format: {error}.") from None


def _json_lines(catalog: Catalog) -> str:
    """Return what the files say, signals included, so that importing it gives the same store."""
    lines = []
    records = sorted(catalog.files.records(), key=lambda file: file.content["id"])
    for number, (path, item) in enumerate([*records, *catalog.files.signals()]):
        folders = inner_path(path).split("/")[:-1]
        if number >= len(records):
            item = {"signal": item}
        elif (
            kind_of(item) is PROCEDURE
            and folders[:1] == [PROCEDURE.folder]
            and folders[1:] != home_of(item).split("/")[1:-1]
        ):
            item[AREA_KEY] = folders[-1]
        # Some readers split lines at these too.
        lines.append(
            re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", json.dumps(item, ensure_ascii=False))
        )
    return "".join(f"{line}\n" for line in lines)


def _csv(catalog: Catalog) -> str:
    rows = [dict(_cells(record, "")) for record in catalog.records.all()]
    columns = dict.fromkeys([*_FIRST_COLUMNS, *(column for row in rows for column in row)])
    names = [name for name in columns if name in _FIRST_COLUMNS[:2] or any(name in row for row in rows)]
    stream = io.StringIO()
    # Quoted, so that a spreadsheet which splits at semicolons cannot find a formula inside a cell.
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    for cells in [names, *([row.get(name, "") for name in names] for row in rows)]:
        writer.writerow(_FORMULA.sub("'", cell) for cell in cells)
    return stream.getvalue()


def _cells(data: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        field = prefix + key
        if field in ("imported", "source.fields"):
            continue
        if isinstance(value, Mapping):
            yield from _cells(value, f"{field}.")
        elif value in ("", [], None) or value is False or (field in DERIVED and field != "seen"):
            continue
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            yield field, (", " if field in _WORD_LISTS else "\n").join(value)
        elif (field, value) != ("seen", 1):
            yield field, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _markdown(catalog: Catalog) -> str:
    blocks = ["# Team memory"]
    for kind in KINDS:
        records = list(catalog.records.all(kind.type))
        if records:
            blocks.append("## Knowledge" if kind.name == "knowledge" else f"## {kind.name.capitalize()}s")
        blocks += [block for record in records for block in _record_blocks(record)]
    return "\n\n".join(blocks) + "\n"


def _record_blocks(record: Flat) -> Iterator[str]:
    title = title_of(record)
    yield f"### {markdown_text(title)}"
    facts = [markdown_code(record["id"]), subtype_of(record), f"confidence {record['confidence']:.2f}"]
    if record["status"] != "active":
        facts.append(record["status"])
    if record.get("disputed") is True:
        facts.append("disputed")
    yield ", ".join(filter(None, facts))
    steps = record["steps"] if kind_of(record) is PROCEDURE else []
    rest = {key: value for key, value in record.items() if key not in _IN_HEADING and value is not steps}
    lines = [_item(field, text) for field, text in _cells(rest, "") if text != title]
    if lines:
        yield "\n".join(lines)
    for number, step in enumerate(steps, 1):
        details = [_item(field, text) for field, text in _cells(step, "") if field not in ("step", "action")]
        yield "\n    ".join([f"{number}. {markdown_text(' '.join(step['action'].split()))}", *details])
    if record.get("body"):
        yield markdown_block(record["body"])


def _item(field: str, text: str) -> str:
    label = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"^(context|event|learning)\.", "", field)).replace(".", " ")
    return f"- **{markdown_text(label.capitalize())}:** {markdown_text(' '.join(text.split()))}"
