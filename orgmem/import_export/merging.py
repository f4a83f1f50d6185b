"""Taking one imported record or signal into the store, so that doing it again changes nothing."""

from __future__ import annotations

import json
from collections import Counter, deque
from functools import cached_property

from orgmem.catalog.derivation import text_key
from orgmem.editing.editor import Editor
from orgmem.editing.import_report import ImportReport
from orgmem.editing.merge.fields import merge_fields, prefer_theirs
from orgmem.errors import InvalidRecordError
from orgmem.git.repository import GitError, Repository
from orgmem.import_export.departures import missing_files
from orgmem.import_export.field_digests import KEY, changed_since, digests_of, without_withdrawn
from orgmem.import_export.preparing import Invalid, Prepared, PreparedSignal, source_field
from orgmem.records.dates import DATE_FIELDS
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record
from orgmem.records.view import read_as
from orgmem.store.loading import load


class Merger:
    def __init__(self, editor: Editor, report: ImportReport, *, dry_run: bool) -> None:
        self._editor, self._report, self._dry_run = editor, report, dry_run
        self._origins: dict[str, str] = {}  # where each id of this import came from
        self._alike: dict[tuple[object, ...], dict[tuple[object, ...], deque[str]]] = {}
        self._signals: dict[str, Counter[str]] = {}

    def take(self, document: Document, prepared: Prepared) -> None:
        """Add or update the record of a document, or add its signal. Raises InvalidRecordError."""
        if isinstance(prepared, Invalid):
            raise InvalidRecordError(prepared.problems)
        if isinstance(prepared, PreparedSignal):
            self._take_signal(prepared.signal)
            return
        self._editor.warn(prepared.warnings)
        self._editor.note_redacted(prepared.redacted)
        record, stated = prepared.record, prepared.stated
        id = record["id"] or self._imported_before(prepared.stamp) or self._same_record(self._editor.scrubbed(record))
        if id in self._origins:
            raise InvalidRecordError([document.problem(f"duplicate id: {id} is also at {self._origins[id]}", ("id",))])
        if not id or not self._editor.paths_of(id):
            if not self._dry_run:
                # With an id of its own a record gets no date of ours, so two branches write the same bytes.
                id = self._editor.add(record, area=prepared.area, dated=not id, drafted=prepared.drafted)
            self._report.added += 1
        elif (record["id"] or id in self._stamped_ids) and self._update(id, stated | {"id": id}, document):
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
        """Update a stored record with what has changed in its source since the last import. All else stays."""
        catalog = self._editor.catalog
        if not catalog.paths_of(id):
            raise InvalidRecordError([document.problem(f"duplicate id: {id} is also a document's", ("id",))])
        stored = catalog.stored(catalog.paths_of(id)[0])
        if stored["type"] != stated["type"]:
            raise InvalidRecordError([document.problem(f"{id} is taken by a record of another kind", ("id",))])
        if source_field(stated, "digest"):
            origin = source_field(stored, "path")
            if self._report.renamed.get(str(origin), origin) != source_field(stated, "path"):
                raise InvalidRecordError([document.problem(f"{id} is taken by a record from elsewhere", ("id",))])
            if source_field(stored, "digest") == source_field(stated, "digest"):
                return False  # the row is as it was, so any difference is a person's correction
        # An export says what a record is to be, and is no source that a record is derived from.
        digests = _digests_in(stated) and (_digests_in(stored) or self._digests_in_git(id, stored))
        if not digests and _merged(stored, stated | {"imported": stored.get("imported")}, "") == stored:
            return False
        if _merged(stored, stated, digests) == stored:
            return False
        opened = self._editor.open(id, exact=True)
        return self._dry_run or self._editor.save(opened, _merged(opened.record, stated, digests))

    def _digests_in_git(self, id: str, stored: Flat) -> str:
        """Return the digests of a row that was imported without them, from its record as it was first committed."""
        row_digest = source_field(stored, "digest")
        inner = self._editor.catalog.paths_of(id)[0]
        path, repository = self._editor.store.shown(inner), Repository(self._editor.store.project)
        try:
            commits = repository.log("HEAD", paths=[path], mentioning=str(row_digest), limit=1) if row_digest else []
        except GitError:
            return ""
        content = repository.file_at(commits[0].id, path) if commits else None
        first = load(inner, content).record if content else None
        # Only what the row gave counts, and not the defaults that reading fills in.
        return digests_of({key: value for key, value in first.items() if key != "confidence"}) if first else ""

    def _imported_before(self, stamp: Flat) -> str:
        """Return the id that an import of this file, under any of its names, gave a record with this title and date."""
        new = stamp.get("imported", {})
        earlier = [record for record in self._stamped.get(new.get("key"), ()) if record["id"] not in self._origins]
        unchanged = [record for record in earlier if record["imported"].get("fields") == new["fields"]]
        paths = {str(record["imported"].get("path")) for record in earlier} - {new.get("path")}
        own_paths = {new.get("path"), *(missing_files(self._editor.store.project, paths) if paths else ())}
        of_this_file = [record for record in earlier if record["imported"].get("path") in own_paths]
        return next((record["id"] for record in [*unchanged, *of_this_file]), "")

    @cached_property
    def _stamped(self) -> dict[str | None, list[Flat]]:
        """The stored records that came from YAML or JSON without an id, by their key."""
        found: dict[str | None, list[Flat]] = {}
        for record in self._editor.catalog.files.imported():
            found.setdefault(str(record["imported"]["key"]), []).append(record)
        return found

    @cached_property
    def _stamped_ids(self) -> set[str]:
        return {record["id"] for records in self._stamped.values() for record in records}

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


def _digests_in(record: Flat) -> str:
    imported = record.get("imported")
    return str((imported.get(KEY) if isinstance(imported, dict) else source_field(record, KEY)) or "")


def _merged(stored: Flat, stated: Flat, digests: str) -> Flat:
    """Return the stored record with what the import states anew. Tags, links, paths and evidence are only added to.

    Without the `digests` of the last import, all that it states is new.
    """
    changed = {key: value for key, value in changed_since(digests, stated).items() if value is not None}
    replaced = {key: value for key, value in changed.items() if key in ("prerequisites", "applications")}
    merged = merge_fields({}, without_withdrawn(digests, stored, stated), changed, prefer_theirs) | replaced
    return parse_record(Document(merged)).record
