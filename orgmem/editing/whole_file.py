"""A record's file as text, for people who edit it whole."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.errors import ConflictError, InvalidRecordError, Problem
from orgmem.records.document import TOO_BIG
from orgmem.records.kinds import MAX_RECORD_BYTES, parse_kind
from orgmem.store.file_text import decode_file
from orgmem.store.files import Store, version_of
from orgmem.store.layout import STORE
from orgmem.store.templates import read_template

if TYPE_CHECKING:
    from orgmem.editing.editor import Editor


class RecordFile(NamedTuple):
    """`path` is relative to the project; `version` changes whenever the content does."""

    path: str
    text: str
    version: str


def template(word: str) -> str:
    return read_template(f"{parse_kind(word).name}.yaml")


def read_file(catalog: Catalog, store: Store, name: str) -> RecordFile:
    try:
        entry = catalog.entry(catalog.resolve(name))
        assert entry
        path = entry.path
    except InvalidRecordError as error:
        path = error.problems[0].path.removeprefix(f"{STORE}/")  # editing is how a broken file is mended
    data = store.read(path)
    return RecordFile(store.shown(path), decode_file(data, store.shown(path)), version_of(data))


def write_file(editor: Editor, file: RecordFile, text: str | bytes) -> None:
    from orgmem.store.loading import parse_file
    from orgmem.store.yaml.writer import rewrite_record

    path = file.path.removeprefix(f"{STORE}/")
    text = decode_file(text, file.path) if isinstance(text, bytes) else text
    if len(text.encode(errors="replace")) > MAX_RECORD_BYTES:
        raise InvalidRecordError([Problem(f"is {TOO_BIG}", file.path, 1)])
    parsed = parse_file(path, text)
    record = parsed.record
    editor.warn(parsed.warnings)
    old = {}
    with suppress(InvalidRecordError):
        old = parse_file(path, file.text).record
        kept_stated = "statedConfidence" in record and old.get("statedConfidence") == record["statedConfidence"]
        if kept_stated and old["confidence"] != record["confidence"]:
            # As with `update`, a number that a person types becomes the author's.
            text = rewrite_record(text, record, record | {"statedConfidence": record["confidence"]}, file.path)
    with editor.session():
        if not (editor.store.folder / path).exists() or version_of(editor.store.read(path)) != file.version:
            raise ConflictError(f"{file.path} has changed since it was read. Read it again and repeat the change.")
        others = [other for other in editor.paths_of(record["id"]) if other != path]
        if others:
            message = f"{record['id']} is taken, by {editor.store.shown(others[0])}"
            raise InvalidRecordError([parsed.fields.problem(message, ("id",))])
        editor.check_edit(old, record)
        editor.replace_text(path, text)
