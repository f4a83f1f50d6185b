"""Importing records from files and folders. It can be repeated, and one bad record costs only itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from orgmem.curation.editor import Editor
from orgmem.errors import AmbiguousIdError, ConflictError, InvalidRecordError, OrgmemError, Problem
from orgmem.exchange.report import ImportReport, Skipped
from orgmem.exchange.structured import JSON_SUFFIXES, YAML_SUFFIXES, read_structured
from orgmem.records.dates import DATE_FIELDS
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record
from orgmem.records.view import read_as
from orgmem.reporting import Reporter
from orgmem.search.sync import text_key
from orgmem.store.decoding import decode
from orgmem.store.files import read_bounded

MAX_FILE_BYTES = 200_000_000


class Importer:
    def __init__(self, editor: Editor, reporter: Reporter) -> None:
        self._editor, self._reporter = editor, reporter
        self._report = ImportReport()
        self._origins: dict[str, str] = {}  # where each id of this import came from

    def run(self, paths: Iterable[str | os.PathLike[str]]) -> ImportReport:
        files = [file for path in paths for file in _files_in(Path(path))]
        documents = [document for file in files for document in self._documents_in(file)]
        with self._editor.session():
            for done, document in enumerate(documents, 1):
                try:
                    self._take(document)
                except InvalidRecordError as error:
                    self._skip(error.problems, document)
                except (ConflictError, AmbiguousIdError) as error:
                    self._skip([document.problem(str(error))], document)
                self._reporter.progress("Importing", done, len(documents))
        return self._report

    def _documents_in(self, file: Path) -> Iterator[Document]:
        shown, suffix = file.as_posix(), file.suffix.lower()
        try:
            if suffix not in (*YAML_SUFFIXES, *JSON_SUFFIXES):
                raise InvalidRecordError([Problem("is not a YAML, JSON or JSON Lines file", shown)])
            items = list(read_structured(decode(read_bounded(file, shown, MAX_FILE_BYTES), shown), shown, suffix))
        except InvalidRecordError as error:
            items = [error]
        for item in items or [InvalidRecordError([Problem("holds no records", shown)])]:
            if isinstance(item, Document):
                yield item
            else:
                self._skip(item.problems, Document(None, shown))

    def _skip(self, problems: list[Problem], document: Document) -> None:
        reason = "; ".join(str(problem._replace(path="")) for problem in problems)
        line = problems[0].line if problems[0].path == document.path else document.line_of(())
        self._report.skipped.append(Skipped(document.path, reason, line))

    def _take(self, document: Document) -> None:
        parsed = self._editor.parse(document)
        record = parsed.record
        id = record["id"] or self._same_record(record)
        if id in self._origins:
            raise InvalidRecordError([document.problem(f"duplicate id: {id} is also at {self._origins[id]}", ("id",))])
        if not id or not self._editor.paths_of(id):
            id = self._editor.add(record)
            self._report.added += 1
        elif record["id"] and self._update(id, parsed.stated, document):
            self._report.updated += 1
        else:
            self._report.unchanged += 1
        self._origins[id] = f"{document.path}:{document.line_of(())}"

    def _update(self, id: str, stated: Flat, document: Document) -> bool:
        """What the import states wins; what only the stored record has stays."""
        catalog = self._editor.catalog
        stored = catalog.stored(catalog.paths_of(id)[0])
        if stored["type"] != stated["type"]:
            raise InvalidRecordError([document.problem(f"{id} is taken by a record of another kind", ("id",))])
        if _merged(stored, stated) == stored:
            return False
        opened = self._editor.open(id, exact=True)
        return self._editor.save(opened, parse_record(Document(_merged(opened.record, stated))).record)

    def _same_record(self, record: Flat) -> str:
        """The id that an earlier import gave this record, which came without one."""
        catalog = self._editor.catalog
        dated = {key: record[key] for key in DATE_FIELDS[record["type"]] if key in record}
        for stored, _ in catalog.entries("text_key = ?", text_key(read_as([record], []))):
            if stored["id"] not in self._origins and all(stored.get(key) == value for key, value in dated.items()):
                return str(stored["id"])
        return ""


def _merged(stored: Flat, stated: Flat) -> Flat:
    merged = dict(stored)
    for key, value in stated.items():
        both_mappings = isinstance(value, dict) and isinstance(stored.get(key), dict)
        merged[key] = _merged(stored[key], value) if both_mappings else value
    return merged


def _files_in(path: Path) -> Iterator[Path]:
    """A file that is named is always tried; in a folder, only files that may hold records are."""
    if not path.exists():
        raise OrgmemError(f"{path} does not exist.")
    if not path.is_dir():
        yield path.resolve() if path.is_symlink() else path
        return
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name == ".claude" or not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith((*YAML_SUFFIXES, *JSON_SUFFIXES)) and name != "index.json":
                yield Path(folder, name)
