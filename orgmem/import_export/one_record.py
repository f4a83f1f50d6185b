"""Adding one record from its text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from orgmem.editing.editor import Editor, Opened
from orgmem.errors import ConflictError, InvalidRecordError, Problem
from orgmem.import_export.structured import read_structured
from orgmem.records.changes import apply_changes
from orgmem.records.document import TOO_BIG, Document
from orgmem.records.kinds import KNOWLEDGE, MAX_RECORD_BYTES, Flat, Kind, find_kind, fold, kind_of, parse_kind
from orgmem.records.models import MODELS
from orgmem.records.shapes import NAMING_FIELD, wrapper_of
from orgmem.records.view import DERIVED
from orgmem.store.file_text import read_file_text

_COMMENT = re.compile(r"(?:^|\s)#")
_FIRST_KEY = re.compile(
    r"""(?:\s*+(?:#.*|%.*|---.*)\n)*\s*+(?:-\s++)?(?:\[?\s*+\{\s*+)?["']?([\w -]++)["']?\s*+:(\s*\n)?"""
)


def add_text(
    editor: Editor, text: str | bytes, name: str, fields: Mapping[str, Any], kind_word: str | None, area: str | None
) -> str:
    kind = parse_kind(kind_word) if kind_word else None
    if len(text) > MAX_RECORD_BYTES:
        raise InvalidRecordError([Problem(f"is {TOO_BIG}", name, 1)])
    if isinstance(text, bytes):
        decoded = read_file_text(text, name)
        if decoded.notice:
            editor.warn([Problem(f"{decoded.notice}; if it reads wrongly, save it as UTF-8", name, severity="warning")])
        text = decoded.text
    if kind and not _is_structured(text, kind):
        return editor.add(record_from_words(kind.name, text, fields), area=area)
    document = _only_document(text, name)
    parsed = editor.parse(document._replace(kind=document.kind or kind))
    if kind and kind_of(parsed.record) is not kind:
        raise InvalidRecordError([document.problem(f"is of the kind {kind_of(parsed.record).name}, not {kind.name}")])
    record = apply_changes(parsed.record | {"id": fields.get("id") or parsed.record["id"]}, fields, parsed.fields)[0]
    # Text with comments is kept as it was typed; any other is written in the usual layout.
    keep = _COMMENT.search(text) and wrapper_of(document.data) and re.search(r"^\w+:", text, re.MULTILINE)
    try:
        return editor.add(record, area=area, like=Opened(name, text, parsed.record, parsed.fields) if keep else None)
    except ConflictError as error:
        raise ConflictError(str(parsed.fields.problem(str(error), ("id",)))) from None


def record_from_words(kind_word: str, text: str, fields: Mapping[str, Any]) -> Flat:
    """Make a record of plain text. The first line names the record; the rest is its definition or body."""
    kind = parse_kind(kind_word)
    first, _, rest = text.replace("\r\n", "\n").strip().partition("\n")
    naming = ".".join(NAMING_FIELD[kind])
    words = {naming: first.strip(), "definition" if kind is KNOWLEDGE else "body": rest.strip("\n")}
    clash = [field for field, value in words.items() if value and fields.get(field)]
    if clash:
        raise InvalidRecordError([Problem("is given twice, in the text and by a flag", field=clash[0])])
    blank = MODELS[kind.type]().to_dict()
    blank = {key: value for key, value in blank.items() if key not in DERIVED} | {"id": fields.get("id", "")}
    return apply_changes(
        blank, {field: value for field, value in words.items() if value} | dict(fields), Document(None)
    )[0]


def _is_structured(text: str, kind: Kind) -> bool:
    """Tell whether a text is a record's fields.

    YAML or JSON opens with a record's key. `Status: 503 from the gateway` alone on its line is just words.
    """
    opening = _FIRST_KEY.match(text[:5000])
    if not opening:
        return False
    if text.lstrip().startswith(("{", "[")) or (
        find_kind(opening[1]) and (opening[2] or ": {" in text[: opening.end() + 2])
    ):
        return True
    return fold(opening[1]) in MODELS[kind.type].keys_by_fold() and (
        len(re.findall(r"^[^\S\n]*+\w++:", text, re.MULTILINE)) > 1 or fold(opening[1]) in ("concept", "name", "event")
    )


def _only_document(text: str, name: str) -> Document:
    items = list(read_structured(text, name))
    for item in items:
        if isinstance(item, InvalidRecordError):
            raise item
    if len(items) != 1:
        message = f"holds {len(items)} records; use `orgmem import` for several" if items else "is empty"
        raise InvalidRecordError([Problem(message, name)])
    assert isinstance(items[0], Document)
    return items[0]
