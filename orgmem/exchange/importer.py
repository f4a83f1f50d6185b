"""Importing records from files and folders. It can be repeated, and one bad record costs only itself."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from orgmem.curation.editor import Editor
from orgmem.errors import AmbiguousIdError, ConflictError, InvalidRecordError, OrgmemError, Problem
from orgmem.exchange.report import ImportReport, Skipped
from orgmem.exchange.structured import JSON_SUFFIXES, YAML_SUFFIXES, Item, read_structured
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
_SUFFIXES = (*YAML_SUFFIXES, *JSON_SUFFIXES)


class Importer:
    def __init__(self, editor: Editor, reporter: Reporter) -> None:
        self._editor, self._reporter = editor, reporter
        self._report = ImportReport()
        self._origins: dict[str, str] = {}  # where each id of this import came from
        self._alike: dict[tuple[object, ...], dict[tuple[object, ...], deque[str]]] = {}

    def run(self, paths: Iterable[str | os.PathLike[str]]) -> ImportReport:
        files = [file for path in paths for file in _files_in(Path(path))]
        items = [(file.as_posix(), item) for file in files for item in _items_in(file)]
        with self._editor.session():
            for done, (path, item) in enumerate(items, 1):
                if isinstance(item, Document):
                    self._try(item)
                else:
                    self._skip(item.problems, Document(None, path))
                self._reporter.progress("Importing", done, len(items))
        return self._report

    def _try(self, document: Document) -> None:
        try:
            self._take(document)
        except InvalidRecordError as error:
            self._skip(error.problems, document)
        except (ConflictError, AmbiguousIdError) as error:
            self._skip([document.problem(str(error))], document)

    def _skip(self, problems: list[Problem], document: Document) -> None:
        """A fault in the stored file that a record would update is named with that file."""
        own = [problem for problem in problems if problem.path in (document.path, "")]
        reason = "; ".join(str(problem._replace(path="") if problem in own else problem) for problem in problems)
        line = (own[0].line if own else None) or document.line_of(())
        self._report.skipped.append(Skipped(document.path, reason, line))

    def _take(self, document: Document) -> None:
        parsed = self._editor.parse(document)
        record = parsed.record
        id = record["id"] or self._same_record(self._editor.scrubbed(record))
        if id in self._origins:
            raise InvalidRecordError([document.problem(f"duplicate id: {id} is also at {self._origins[id]}", ("id",))])
        if not id or not self._editor.paths_of(id):
            id = self._editor.add(record)
            self._report.added += 1
        elif record["id"] and self._update(id, self._editor.scrubbed(parsed.stated), document):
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
        fields = tuple(field for field in DATE_FIELDS[record["type"]] if field in record)
        ids = self._ids_by_date(text_key(read_as([record], [])), fields).get(tuple(record[field] for field in fields))
        while ids:
            if (id := ids.popleft()) not in self._origins:
                return id
        return ""

    def _ids_by_date(self, key: int, fields: tuple[str, ...]) -> dict[tuple[object, ...], deque[str]]:
        """The stored records with one text. They are read once, since a log may repeat a text thousands of times."""
        if (key, fields) not in self._alike:
            ids = self._alike[key, fields] = {}
            alike = (entry.record for entry in self._editor.catalog.entries("text_key = ?", key))
            # Newest first: an undated record was stamped when it was imported, and must not claim a dated twin.
            for stored in sorted(alike, key=lambda stored: stored["id"], reverse=True):
                ids.setdefault(tuple(map(stored.get, fields)), deque()).append(stored["id"])
        return self._alike[key, fields]


def _items_in(file: Path) -> list[Item]:
    shown, suffix = file.as_posix(), file.suffix.lower()
    if suffix not in _SUFFIXES:
        return [InvalidRecordError([Problem(f"is not named as a file of records ({', '.join(_SUFFIXES)})", shown)])]
    try:
        text = decode(read_bounded(file, shown, MAX_FILE_BYTES), shown)
    except InvalidRecordError as error:
        return [error]
    except OSError as error:
        return [InvalidRecordError([Problem(f"cannot be read: {error.strerror}", shown)])]
    return list(read_structured(text, shown, suffix)) or [InvalidRecordError([Problem("holds no records", shown)])]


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
            if name.lower().endswith(_SUFFIXES) and name != "index.json":
                yield Path(folder, name)
