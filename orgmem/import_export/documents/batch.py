"""One import of Markdown files: read them all, link them, then write what changed.

Each record is merged three ways, from the documents as the store last saw them and as they are now. A document that
is not in the batch can so gain a link, or a successor, and the order of imports does not matter.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from orgmem.editing.editor import Editor
from orgmem.editing.import_report import ImportReport, Skipped
from orgmem.editing.merge.fields import merge_fields
from orgmem.errors import AmbiguousIdError, ConflictError, InvalidRecordError
from orgmem.import_export.documents.code_paths import ProjectFiles, mentioned_paths
from orgmem.import_export.documents.drafts import Draft
from orgmem.import_export.documents.identity import PAGE_PREFIX, RULE_PREFIX, digest, source_path
from orgmem.import_export.documents.library import Library
from orgmem.import_export.documents.reading import drafts_of, read_text, refusal
from orgmem.import_export.documents.recognition import is_rule_file
from orgmem.import_export.documents.renaming import former_paths
from orgmem.import_export.encodings import Decoder
from orgmem.import_export.field_digests import as_last_imported, with_digests
from orgmem.records.document import TOO_BIG, Document
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.records.models import BaseRecord
from orgmem.records.shapes import parse_record, without_blanks
from orgmem.reporting import Reporter
from orgmem.store.layout import home_of
from orgmem.store.yaml.writer import render_record

# What a record's `source` says of how it was read. Each import writes these anew.
_STAMPS = ("reader", "fields")


class Batch:
    def __init__(self, editor: Editor, report: ImportReport, reporter: Reporter, *, dry_run: bool) -> None:
        self._editor, self._report, self._reporter, self._dry_run = editor, report, reporter, dry_run
        self._project = editor.store.project
        self._code = ProjectFiles(self._project)
        catalog = editor.catalog
        ids = [*catalog.ids_starting(PAGE_PREFIX), *catalog.ids_starting(RULE_PREFIX)]
        self._stored = {id: catalog.stored(catalog.paths_of(id)[0]) for id in ids}
        self._before = {id: draft for id, record in self._stored.items() if (draft := Draft.behind(record))}
        self._broken = {PurePosixPath(fault.path).stem for fault in catalog.problems() if fault.severity == "error"}
        self._read: dict[str, Draft] = {}
        self._files: dict[str, Path] = {}  # by source path

    def read(self, files: Mapping[Path, str | None], decoder: Decoder) -> None:
        earlier: dict[str, list[Draft]] = {}
        for draft in self._before.values():
            earlier.setdefault(draft.path, []).append(draft)
        texts: dict[str, str] = {}
        for file in files:
            path = source_path(file, self._project)
            with self._skipping(file):
                if self._files.setdefault(path, file) != file:
                    raise refusal(f"would share its record with {self._shown(self._files[path])}; rename one")
                texts[path] = read_text(file, self._shown(file), decoder)
        former = former_paths(self._project, earlier, texts)
        earlier |= {path: [replace(draft, path=path) for draft in earlier[old]] for path, old in former.items()}
        for done, (path, text) in enumerate(texts.items(), 1):
            with self._skipping(self._files[path]):
                own = earlier.get(path, [])
                drafts = self._with_free_ids(drafts_of(path, text, files[self._files[path]], own, self._scrubbed), own)
                for draft in drafts:
                    self._check(draft)
                self._read |= {draft.id: draft for draft in drafts}
                if path in former:
                    self._report.renamed[former[path]] = path
            self._reporter.progress("Reading documents", done, len(texts))

    def _with_free_ids(self, drafts: list[Draft], earlier: list[Draft]) -> list[Draft]:
        """Return the drafts with ids that no other page has.

        A renamed page takes its ids along, so a new page at its old path needs others.
        """
        own = {draft.id for draft in earlier}
        for draft in drafts:
            while draft.id in self._before and draft.id not in own:
                draft.id = f"{draft.id.rpartition('-')[0]}-{digest(draft.id)}"
        return drafts

    def write(self) -> None:
        if all(draft is self._before.get(id) for id, draft in self._read.items()):
            self._report.unchanged += sum(not draft.removed for draft in self._read.values())
            return
        # Stored records come first: were the import cut short after the new ones, their links would never be made.
        drafts = self._before | self._read
        before, after = Library(self._before), Library(drafts)
        for done, (id, draft) in enumerate(drafts.items(), 1):
            with self._skipping(self._files.get(draft.path, Path(draft.path))):
                if id not in self._before:
                    self._add(self._record(draft, after))
                elif self._update(self._before[id], before, draft, after):
                    self._report.updated += 1
                elif id in self._read and not draft.removed:
                    self._report.unchanged += 1
            self._reporter.progress("Importing documents", done, len(drafts))

    def _check(self, draft: Draft) -> None:
        """Refuse now what could not be written, before anything links to it."""
        if draft is self._before.get(draft.id):
            return
        if draft.id in self._broken:
            raise refusal(f"its record {draft.id} is broken; run `orgmem check`")
        if draft.id in self._stored and draft.id not in self._before:
            raise refusal(f"the id {draft.id} is taken by a record whose `source` is not this file")
        record = _valid(draft.fields)
        if len(draft.text) > MAX_RECORD_BYTES / 20 and len(render_record(record).encode()) > MAX_RECORD_BYTES * 0.98:
            raise refusal(f"its record would be {TOO_BIG}")
        for note in draft.page.notes:
            self._reporter.notice(f"{draft.path}: {note}.")

    def _record(self, draft: Draft, library: Library) -> Flat:
        paths = [path for path in mentioned_paths(draft.page) if self._code.has(path)]
        folder = str(draft.page.path.parent)
        # A rule file in a subfolder governs that folder.
        if not paths and is_rule_file(draft.page.path) and not folder.startswith(".") and self._code.has(folder):
            paths = [f"{folder}/**"]
        return with_digests(_valid(draft.fields | library.links(draft) | {"paths": paths}))

    def _add(self, record: Flat) -> None:
        if not self._dry_run:
            folder = PurePosixPath(record["source"]["path"]).parent.name
            self._editor.add(record, dated=False, area=folder or None)
        self._report.added += 1

    def _update(self, old: Draft, before: Library, draft: Draft, after: Library) -> bool:
        """Merge what a document says now into its stored record. Return whether that changed it."""
        if old is draft and before.links(old) == after.links(draft):
            return False
        stored, new = self._stored[draft.id], self._record(draft, after)
        derived_again = self._record(old, before)
        if old is not draft:  # a path that the old text named and that has gone since was the import's, too
            gone = [path for path in mentioned_paths(old.page) if path in stored["paths"]]
            derived_again["paths"] = list(dict.fromkeys([*derived_again["paths"], *gone]))
        base = as_last_imported(stored, new, derived_again)
        if old.removed:
            base["status"] = "archived"  # `--prune` did that, and no person
        base["source"] |= {key: stored["source"].get(key) for key in _STAMPS}
        if stored["type"] != new["type"]:
            return self._change_kind(base, stored, new)
        record = _valid(_merged(base, stored, new))
        if record == stored or self._dry_run:
            return record != stored
        return self._editor.save(self._editor.open(draft.id, exact=True), record)

    def _change_kind(self, base: Flat, stored: Flat, new: Flat) -> bool:
        """Change a record's kind. What people wrote in the old kind's own fields is kept too, as unknown keys."""
        shared = BaseRecord.keys_by_fold().values()
        common = _merged(*({key: record[key] for key in shared if key in record} for record in (base, stored, new)))
        added = {key: value for key, value in stored.items() if key not in shared and value != base.get(key)}
        record = _valid(new | added | common)
        if not self._dry_run:
            opened = self._editor.open(new["id"], exact=True)
            self._editor.replace_text(opened.path, render_record(record))
            self._editor.store.move(opened.path, home_of(record, PurePosixPath(new["source"]["path"]).parent.name))
        return True

    def _scrubbed(self, text: str) -> str:
        return str(self._editor.scrubbed({"body": text})["body"])

    def _shown(self, file: Path) -> str:
        return (file.relative_to(self._project) if file.is_relative_to(self._project) else file).as_posix()

    @contextmanager
    def _skipping(self, file: Path) -> Iterator[None]:
        try:
            yield
        except InvalidRecordError as error:
            reason = "; ".join(str(fault) if fault.path else str(fault._replace(line=None)) for fault in error.problems)
            line = next((fault.line for fault in error.problems if not fault.path), None)
            self._report.skipped.append(Skipped(self._shown(file), reason, line))
        except (ConflictError, AmbiguousIdError) as error:
            self._report.skipped.append(Skipped(self._shown(file), str(error)))


def _merged(base: Flat, stored: Flat, new: Flat) -> Flat:
    """Bring a document's changes into its record. Where a person has changed the same, that stays, but for the body."""
    if base.get("body") != new.get("body"):
        base = base | {"body": stored.get("body")}
    return merge_fields(without_blanks(base), without_blanks(new), without_blanks(stored), _prefer_stored)


def _prefer_stored(field: str, new: Any, stored: Any) -> Any:
    both_added_steps = field == "steps" and new and stored and not any(step in stored for step in new)
    return stored + new if both_added_steps else stored


def _valid(fields: Flat) -> Flat:
    """Return the record as it would be read back from its file, which leaves out what is empty."""
    return parse_record(Document(without_blanks(parse_record(Document(fields)).record))).record
