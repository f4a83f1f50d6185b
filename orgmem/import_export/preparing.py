"""The part of importing a record that needs no store, and so can be done on several cores."""

from __future__ import annotations

import json
from collections.abc import Container, Mapping
from contextlib import suppress
from typing import NamedTuple

from orgmem.catalog.database import digest_of
from orgmem.editing.editor import Drafted
from orgmem.errors import InvalidRecordError, Problem
from orgmem.import_export.exporter import AREA_KEY
from orgmem.import_export.field_digests import KEY, digests_of
from orgmem.records.dates import DATE_FIELDS
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record, parse_signal
from orgmem.records.text import title_of
from orgmem.store.scrubbing import scrub_record
from orgmem.store.yaml.writer import render_record
from orgmem.text.secrets.redaction import Redactor


class PreparedRecord(NamedTuple):
    """`stated` are the fields that the source gave, without secrets. Both it and `record` have the `stamp`."""

    record: Flat
    stated: Flat
    stamp: Flat
    area: str | None
    drafted: Drafted | None
    warnings: list[Problem]
    redacted: list[str]


class PreparedSignal(NamedTuple):
    signal: Flat


class Invalid(NamedTuple):
    problems: list[Problem]


Prepared = PreparedRecord | PreparedSignal | Invalid


def prepare(document: Document, source: str, redactor: Redactor, stored_ids: Container[str]) -> Prepared:
    """Validate and redact what a document holds. `source` is the lasting name of its file."""
    try:
        if isinstance(document.data, Mapping) and list(document.data) == ["signal"]:
            return PreparedSignal(parse_signal(document))
        return _prepare_record(document, source, redactor, stored_ids)
    except InvalidRecordError as error:
        return Invalid(error.problems)


def source_field(record: Flat, key: str) -> object:
    return record["source"].get(key) if isinstance(record.get("source"), dict) else None


def _prepare_record(document: Document, source: str, redactor: Redactor, stored_ids: Container[str]) -> PreparedRecord:
    data, area = document.data, None
    if isinstance(data, Mapping) and AREA_KEY in data:
        area = str(data[AREA_KEY])
        document = document._replace(data={key: value for key, value in data.items() if key != AREA_KEY})
    parsed = parse_record(document)
    stated = dict(redactor.data(parsed.stated))
    stamp = {} if _is_export(document) else _stamp(parsed.record, stated, source)
    record = parsed.record | stamp
    drafted = None
    if record["id"] and record["id"] not in stored_ids:
        with suppress(InvalidRecordError):  # adding it raises this again
            clean = scrub_record(redactor, record)
            drafted = Drafted(clean, render_record(clean))
    return PreparedRecord(record, stated | stamp, stamp, area, drafted, parsed.warnings, list(redactor.kinds))


def _is_export(document: Document) -> bool:
    """Tell whether a document is a whole record, as `export` and `--json` write one."""
    return isinstance(document.data, Mapping) and {"id", "type", "status", "pinned", "related"} <= document.data.keys()


def _stamp(record: Flat, stated: Flat, source: str) -> Flat:
    """Return the field by which a later import tells what has changed in the source."""
    if source_field(stated, "digest"):
        return {"source": stated["source"] | {KEY: digests_of(stated)}}
    stamp = {"fields": digests_of(stated)}
    if not record["id"]:
        name = [record["type"], title_of(record), *map(record.get, DATE_FIELDS[record["type"]])]
        stamp |= {"path": source, "key": digest_of(json.dumps(name).encode()).hex()[:12]}
    return {"imported": stamp}
