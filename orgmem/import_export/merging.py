"""Taking one imported record or signal into the store, so that doing it again changes nothing."""

from __future__ import annotations

import json
from collections import Counter, deque
from collections.abc import Mapping

from orgmem.catalog.derivation import text_key
from orgmem.editing.editor import Editor
from orgmem.editing.import_report import ImportReport
from orgmem.editing.merge.fields import merge_fields, prefer_theirs
from orgmem.errors import InvalidRecordError
from orgmem.import_export.exporter import AREA_KEY
from orgmem.records.dates import DATE_FIELDS
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record, parse_signal
from orgmem.records.view import read_as


class Merger:
    def __init__(self, editor: Editor, report: ImportReport, *, dry_run: bool) -> None:
        self._editor, self._report, self._dry_run = editor, report, dry_run
        self._origins: dict[str, str] = {}  # where each id of this import came from
        self._alike: dict[tuple[object, ...], dict[tuple[object, ...], deque[str]]] = {}
        self._signals: dict[str, Counter[str]] = {}

    def take(self, document: Document) -> None:
        data, area = document.data, None
        if isinstance(data, Mapping) and list(data) == ["signal"]:
            self._take_signal(parse_signal(document))
            return
        if isinstance(data, Mapping) and AREA_KEY in data:
            area = str(data[AREA_KEY])
            document = document._replace(data={key: value for key, value in data.items() if key != AREA_KEY})
        parsed = self._editor.parse(document)
        record = parsed.record
        id = record["id"] or self._same_record(self._editor.scrubbed(record))
        if id in self._origins:
            raise InvalidRecordError([document.problem(f"duplicate id: {id} is also at {self._origins[id]}", ("id",))])
        if not id or not self._editor.paths_of(id):
            if not self._dry_run:
                # With an id of its own a record gets no date of ours, so two branches write the same bytes.
                id = self._editor.add(record, area=area, dated=not id)
            self._report.added += 1
        elif record["id"] and self._update(id, self._editor.scrubbed(parsed.stated), document):
            self._report.updated += 1
        else:
            self._report.unchanged += 1
        if id:
            self._origins[id] = f"{document.path}:{document.line_of(())}"

    def _take_signal(self, signal: Flat) -> None:
        id, content = signal["record"], json.dumps(self._editor.scrubbed(signal), sort_keys=True)
        if id not in self._signals:
            self._signals[id] = Counter(
                json.dumps(signal, sort_keys=True) for signal in self._editor.catalog.signals([id])
            )
        if self._signals[id][content]:
            self._signals[id][content] -= 1
            return
        if not self._dry_run:
            self._editor.add_signal(signal)
        self._report.signals += 1

    def _update(self, id: str, stated: Flat, document: Document) -> bool:
        """Update a stored record. What the import states wins; what only the stored record has stays."""
        catalog = self._editor.catalog
        if not catalog.paths_of(id):
            raise InvalidRecordError([document.problem(f"duplicate id: {id} is also a document's", ("id",))])
        stored = catalog.stored(catalog.paths_of(id)[0])
        if stored["type"] != stated["type"]:
            raise InvalidRecordError([document.problem(f"{id} is taken by a record of another kind", ("id",))])
        if _source(stated, "digest"):
            origin = _source(stored, "path")
            if self._report.renamed.get(str(origin), origin) != _source(stated, "path"):
                raise InvalidRecordError([document.problem(f"{id} is taken by a record from elsewhere", ("id",))])
            if _source(stored, "digest") == _source(stated, "digest"):
                return False  # the row is as it was, so any difference is a person's correction
        if _merged(stored, stated) == stored:
            return False
        opened = self._editor.open(id, exact=True)
        return self._dry_run or self._editor.save(opened, parse_record(Document(_merged(opened.record, stated))).record)

    def _same_record(self, record: Flat) -> str:
        """Return the id that an earlier import gave this record, which came without one."""
        fields = tuple(field for field in DATE_FIELDS[record["type"]] if field in record)
        ids = self._ids_by_date(text_key(read_as([record], [])), fields).get(tuple(record[field] for field in fields))
        while ids:
            id = ids.popleft()
            if id not in self._origins:
                return id
        return ""

    def _ids_by_date(self, key: int, fields: tuple[str, ...]) -> dict[tuple[object, ...], deque[str]]:
        """Return the stored records with one text.

        They are read once, since a log may repeat a text thousands of times.
        """
        if (key, fields) not in self._alike:
            ids = self._alike[key, fields] = {}
            alike = self._editor.catalog.records.with_text(key)
            # Newest first: an undated record was stamped when it was imported, and must not claim a dated twin.
            for stored in sorted(alike, key=lambda stored: stored["id"], reverse=True):
                ids.setdefault(tuple(map(stored.get, fields)), deque()).append(stored["id"])
        return self._alike[key, fields]


def _source(record: Flat, key: str) -> object:
    return record["source"].get(key) if isinstance(record.get("source"), dict) else None


def _merged(stored: Flat, stated: Flat) -> Flat:
    """Return the stored record with what the import states. Tags, links, paths and evidence are only added to."""
    replaced = {key: value for key, value in stated.items() if key in ("prerequisites", "applications")}
    return merge_fields({}, stored, stated, prefer_theirs) | replaced
