"""One file of the store to a record or a signal. Bad data is a value here, never an exception."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import Document
from orgmem.records.kinds import KINDS, Flat
from orgmem.store import folded
from orgmem.store.file_text import decode_file, read_file_text
from orgmem.store.files import OWN_FOLDERS, Store
from orgmem.store.layout import SIGNALS, inner_path, is_private
from orgmem.store.plain_signals import plain_signal
from orgmem.store.yaml.plain import NotPlainError, read_plain

if TYPE_CHECKING:
    from orgmem.records.shapes import Parsed


class Loaded(NamedTuple):
    record: Flat | None = None
    signal: Flat | None = None
    problems: tuple[Problem, ...] = ()
    folded: Mapping[str, Flat] = {}  # signals, each by the path that its own file had


def load(path: str, data: bytes) -> Loaded:
    """Return what the file at a store path holds. Outside orgmem's folders, what is not a record is another tool's."""
    try:
        return load_plain(path, data)
    except NotPlainError:
        return load_fully(path, data)


def load_plain(path: str, data: bytes) -> Loaded:
    """Return a faultless file as orgmem writes it. Raises NotPlainError for any other."""
    folder = inner_path(path).partition("/")[0]
    if folder == SIGNALS and data.startswith(b"{") and not is_private(path):
        return Loaded(folded={name: plain_signal(one) for name, one in folded.plain_entries(data).items()})
    if folder not in OWN_FOLDERS:
        raise NotPlainError
    document = read_plain(data)
    if folder != SIGNALS:
        with suppress(InvalidRecordError):
            parsed = _parse(path, Document(document))
            if not parsed.warnings:
                return Loaded(parsed.record)
    elif len(document) == 1:
        signal = plain_signal(document.get("signal"))
        return Loaded(None, signal | {"private": True} if is_private(path) else signal)
    raise NotPlainError


def load_fully(path: str, data: bytes) -> Loaded:
    from orgmem.records.shapes import kind_in, parse_signal
    from orgmem.store.yaml.reader import read_document

    shown, folder = Store.shown(path), inner_path(path).partition("/")[0]
    ours = folder in OWN_FOLDERS
    try:
        decoded = read_file_text(data, shown)
        guessed = (
            (Problem(f"{decoded.notice}; save it as UTF-8", shown, 1, severity="warning"),) if decoded.notice else ()
        )
        document = read_document(decoded.text, shown)
        if folder == SIGNALS and not kind_in(document.data):
            if isinstance(document.data, Mapping) and folded.KEY in document.data and not is_private(path):
                return _unfold(document, document.data)
            return Loaded(
                signal=parse_signal(document) | ({"private": True} if is_private(path) else {}), problems=guessed
            )
        ours = ours or kind_in(document.data) is not None
        if ours:
            parsed = _parse(path, document)
            return Loaded(record=parsed.record, problems=(*guessed, *parsed.warnings))
    except InvalidRecordError as error:
        if ours:
            return Loaded(problems=tuple(error.problems))
    return Loaded()


def _unfold(document: Document, fields: Mapping[str, Any]) -> Loaded:
    """Read a file of folded signals. One bad signal does not take the others with it."""
    from orgmem.records.shapes import parse_signal

    if str(fields[folded.KEY]) != str(folded.VERSION):
        message = f"is not version {folded.VERSION}, the only one that this orgmem reads; upgrade orgmem"
        return Loaded(problems=(document.problem(message, (folded.KEY,)),))
    if not isinstance(fields.get("signals"), Mapping):
        return Loaded(problems=(document.problem("expected a mapping of signals by name", ("signals",)),))
    signals, problems = {}, []
    for name, signal in fields["signals"].items():
        try:
            signals[name] = parse_signal(
                Document(signal, document.path, {(): document.line_of(("signals", name)) or 1})
            )
        except InvalidRecordError as error:
            problems += error.problems
    return Loaded(problems=tuple(problems), folded=signals)


def parse_file(path: str, text: str) -> Parsed:
    """Return the record in a file's text. Its folder and name stand in for a missing kind and id."""
    from orgmem.store.yaml.reader import read_document

    return _parse(path, read_document(text, Store.shown(path)))


def _parse(path: str, document: Document) -> Parsed:
    from orgmem.records.shapes import parse_record

    kind = next((kind for kind in KINDS if inner_path(path).startswith(kind.folder + "/")), None)
    parsed = parse_record(document, kind=kind, id=PurePosixPath(path).stem)
    # Where a file lies makes it private, not what it says.
    if is_private(path):
        parsed.record["private"] = True
    elif parsed.record.pop("private", False):
        message = "has no effect in the team's store, which everyone reads; use `orgmem add --private`"
        parsed.warnings.append(parsed.fields.problem(message, ("private",), "warning"))
    return parsed


def locate(store: Store, path: str) -> Document:
    """Return a record file's fields with their lines, for pointing at one. Without lines if it no longer reads."""
    try:
        return parse_file(path, decode_file(store.read(path))).fields
    except (FileNotFoundError, InvalidRecordError):
        return Document(None, store.shown(path))
