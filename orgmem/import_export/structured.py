"""YAML, JSON and JSON Lines text to one document a record."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from orgmem.errors import InvalidRecordError
from orgmem.import_export.json_reader import read_json, repeated_keys
from orgmem.records.cut_text import cut_texts
from orgmem.records.document import Document
from orgmem.records.kinds import find_kind, fold
from orgmem.store.yaml.reader import check_no_conflict, read_documents

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *JSON_LINES_SUFFIXES)
YAML_SUFFIXES = (".yaml", ".yml")

Item = Document | InvalidRecordError
"""A record's data, or what is wrong where one should be."""

_FENCED = re.compile(r"(\s*)```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)
_OPENS_AS_JSON = re.compile(r'(?:\s|//.*+)*+\[?(?:\s|//.*+)*+\{(?:\s|//.*+)*+"')
_NEXT_DOCUMENT = re.compile(r"(?<=\n)(?=---\s)")
_BLANK_LINES = r"(?:[ \t]*(?:#.*|---[ \t]*)?\n)*+"
_LIST_OPENING = re.compile(rf"{_BLANK_LINES}(?:(?P<key>\w+):{_BLANK_LINES})?(?=(?P<dash> *-)\s)")


def read_structured(text: str, path: str, suffix: str = "") -> Iterator[Item]:
    """Yield each record in the text. One that is broken costs only itself, wherever the others can be told apart."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    fenced = _FENCED.fullmatch(text)
    if fenced:  # as copied from a chat or a wiki
        text = fenced[1] + fenced[2]
    try:
        check_no_conflict(text, path)
    except InvalidRecordError as error:
        yield error
        return
    if suffix in JSON_SUFFIXES or (suffix not in YAML_SUFFIXES and _OPENS_AS_JSON.match(text)):
        items = read_json(text, path, by_line=suffix in JSON_LINES_SUFFIXES)
    else:
        items = _read_yaml(text, path)
    for item in items:
        yield from _records_in(item) if isinstance(item, Document) else [item]


def _records_in(document: Document) -> Iterator[Item]:
    """Yield a record, a list of them, a search result, or lists under `episodes:` and the like."""
    data, records = document.data, [document]
    if isinstance(data, list):
        records = document.items()
    elif isinstance(data, Mapping) and (keys := [k for k in data if _holds_records(k) and isinstance(data[k], list)]):
        repeated = [problem for problem in repeated_keys(document) if problem.field in keys]
        if repeated:
            yield InvalidRecordError(repeated)
            return
        records = [item._replace(kind=find_kind(key)) for key in keys for item in document.child(key).items()]
    for record in records:
        repeated = repeated_keys(record)
        yield InvalidRecordError(repeated) if repeated else record


def _holds_records(key: str) -> bool:
    return fold(key) in ("memories", "records") or find_kind(key) is not None


def _read_yaml(text: str, path: str, offset: int = 0) -> Iterator[Item]:
    """Yield the documents of a text that starts `offset` lines into its file. If it is broken, its parts are tried."""
    try:
        documents = list(read_documents(text, path))
    except InvalidRecordError as error:
        parts = _parts(text)
        if len(parts) < 2:
            yield InvalidRecordError(problem._replace(line=(problem.line or 1) + offset) for problem in error.problems)
            return
        for lines_before, part in parts:
            yield from _read_yaml(part, path, offset + lines_before)
        return
    for document in documents:
        _restore_cut_texts(document.data)
        yield document._replace(lines={place: line + offset for place, line in document.lines.items()})


def _restore_cut_texts(data: Any) -> None:
    """Put back what YAML took for a comment in `PR #412 broke login`. The record's own file would not have it."""
    for (*steps, last), cut in list(cut_texts(data)) if isinstance(data, Mapping | list) else ():
        reduce(getitem, steps, data)[last] = f"{cut}{cut.rest}".strip()


def _parts(text: str) -> list[tuple[int, str]]:
    """Return YAML cut into its documents, else into the items of its list of records, each with its line offset."""
    pieces, heading = _NEXT_DOCUMENT.split(text), ""
    opening = _LIST_OPENING.match(text)
    if len(pieces) == 1 and opening and _holds_records(opening["key"] or "records"):
        items = text[opening.end() :]
        if opening["key"] and re.search(r"^\w+:", items, re.MULTILINE):
            return []  # under a second key, items would be of another kind
        pieces = re.split(rf"(?<=\n)(?={opening['dash']}\s)", items)
        heading = f"{opening['key']}:\n" if opening["key"] else ""
        line = text.count("\n", 0, opening.end()) - heading.count("\n")
    else:
        line = 0
    parts = []
    for piece in pieces:
        parts.append((line, heading + piece))
        line += piece.count("\n")
    return parts
