"""One file of the store to a record or a signal. Bad data is a value here, never an exception."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import NamedTuple

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import Document
from orgmem.records.kinds import KINDS, Flat
from orgmem.records.shapes import Parsed, kind_in, parse_record, parse_signal
from orgmem.store.decoding import decode
from orgmem.store.files import OWN_FOLDERS, Store
from orgmem.store.layout import SIGNALS
from orgmem.store.yaml_reader import read_document


class Loaded(NamedTuple):
    record: Flat | None = None
    signal: Flat | None = None
    problems: tuple[Problem, ...] = ()


def load(path: str, data: bytes) -> Loaded:
    """What the file at a store path holds. Outside orgmem's folders, what is not a record is another tool's."""
    shown, folder = Store.shown(path), path.partition("/")[0]
    ours = folder in OWN_FOLDERS
    try:
        text = decode(data, shown)
        if folder == SIGNALS and not kind_in((document := read_document(text, shown)).data):
            return Loaded(signal=parse_signal(document))
        ours = ours or kind_in(read_document(text, shown).data) is not None
        if ours:
            parsed = parse_file(path, text)
            return Loaded(record=parsed.record, problems=tuple(parsed.warnings))
    except InvalidRecordError as error:
        if ours:
            return Loaded(problems=tuple(error.problems))
    return Loaded()


def parse_file(path: str, text: str) -> Parsed:
    """The record in a file's text. Its folder and name stand in for a missing kind and id."""
    kind = next((kind for kind in KINDS if path.startswith(kind.folder + "/")), None)
    return parse_record(read_document(text, Store.shown(path)), kind=kind, id=PurePosixPath(path).stem)


def locate(store: Store, path: str) -> Document:
    """A record file's fields with their lines, for pointing at one. Without lines if it no longer reads."""
    try:
        return parse_file(path, decode(store.read(path))).fields
    except (FileNotFoundError, InvalidRecordError):
        return Document(None, store.shown(path))
