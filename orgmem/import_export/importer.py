"""Importing files and folders. It can be repeated, and one bad file or record costs only itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from orgmem.editing.editor import Editor
from orgmem.editing.import_report import ImportReport, Skipped
from orgmem.errors import AmbiguousIdError, ConflictError, InvalidQueryError, InvalidRecordError, OrgmemError, Problem
from orgmem.import_export.departures import TABLE_SUFFIXES
from orgmem.import_export.encodings import Decoder
from orgmem.import_export.following import Follower
from orgmem.import_export.merging import Merger
from orgmem.import_export.notion import NotionExport
from orgmem.import_export.preparing import Invalid, Prepared, prepare
from orgmem.import_export.sources import SUFFIXES, files_to_import, is_page
from orgmem.import_export.structured import Item, read_structured
from orgmem.import_export.tables import read_table
from orgmem.records.document import Document
from orgmem.records.kinds import EPISODE, EPISODE_TYPES, KNOWLEDGE, Kind, choose, find_kind, fold
from orgmem.reporting import Reporter
from orgmem.store.files import read_bounded
from orgmem.store.forking import mapped_in_batches
from orgmem.text.secrets.redaction import Redactor

MAX_FILE_BYTES = 200_000_000

_AS = (*EPISODE_TYPES, "knowledge", "procedure", "rules")
_AS_SYNONYMS = {"adr": "decision", "postmortem": "failure", "incident": "failure", "runbook": "procedure"}
_AS_SYNONYMS |= {"episode": "learning", "semantic": "knowledge", "procedural": "procedure"}


class Importer:
    def __init__(
        self,
        editor: Editor,
        reporter: Reporter,
        *,
        kind: str | None = None,
        dry_run: bool = False,
        encoding: str | None = None,
    ) -> None:
        self._editor, self._reporter, self._dry_run = editor, reporter, dry_run
        try:
            self._as = kind and (_AS_SYNONYMS.get(fold(kind).removesuffix("s")) or choose(kind, _AS))
        except ValueError as error:
            raise InvalidQueryError(f"type: {error}.") from None
        self._decoder = Decoder(encoding, reporter)
        self._report = ImportReport()

    def run(self, paths: Iterable[str | os.PathLike[str]], *, prune: bool = False) -> ImportReport:
        named = [Path(path) for path in paths]
        found = files_to_import(filter(os.path.lexists, named), self._editor.store, self._reporter)
        self._report.skipped += [item for item in found if isinstance(item, Skipped)]
        files = [item for item in found if isinstance(item, Path)]
        notion = NotionExport(files)
        pages = dict.fromkeys(filter(is_page, files))
        others = [file for file in files if file not in pages and not notion.is_repeated(file)]
        with self._editor.session():
            follower = Follower(self._editor, self._report, dry_run=self._dry_run)
            for name in named:
                if not os.path.lexists(name) and not follower.sources_under(name):
                    raise OrgmemError(f"{name} does not exist.")
            items = [
                (file, item) for file in others for item in notion.without_pages(file, self._items_in(file, follower))
            ]
            if pages:
                from orgmem.import_export.documents.importer import import_documents

                real = {Path(os.path.realpath(page)): self._as or notion.kinds.get(page) for page in pages}
                import_documents(
                    self._editor,
                    real,
                    self._report,
                    self._reporter,
                    self._decoder,
                    dry_run=self._dry_run,
                )
            self._take_all(items, {file: self._source_of(file) for file in others})
            follower.report_gone(named, prune=prune)
        return self._report

    def _source_of(self, file: Path) -> str:
        """Return a file's lasting name: its path in the project, or else its bare name."""
        real, project = Path(os.path.realpath(file)), self._editor.store.project
        return real.relative_to(project).as_posix() if real.is_relative_to(project) else real.name

    def _take_all(self, items: list[tuple[Path, Item]], sources: dict[Path, str]) -> None:
        merger = Merger(self._editor, self._report, dry_run=self._dry_run)
        redactor, stored_ids = Redactor(), set(self._editor.catalog.ids_starting(""))

        def prepare_item(entry: tuple[Path, Item]) -> Prepared:
            file, item = entry
            if isinstance(item, Document):
                return prepare(item, sources[file], redactor, stored_ids)
            return Invalid(item.problems)

        with self._editor.store.batch():
            for index, prepared in enumerate(mapped_in_batches(prepare_item, items)):
                file, item = items[index]
                document = item if isinstance(item, Document) else Document(None, file.as_posix())
                try:
                    merger.take(document, prepared)
                except InvalidRecordError as error:
                    self._skip(error.problems, document)
                except (ConflictError, AmbiguousIdError) as error:
                    self._skip([document.problem(str(error))], document)
                self._reporter.progress("Importing", index + 1, len(items))

    def _skip(self, problems: list[Problem], document: Document) -> None:
        """Report a record as skipped. A fault in the stored file that a record would update is named with that file."""
        own = [problem for problem in problems if problem.path in (document.path, "")]
        reason = "; ".join(str(problem._replace(path="") if problem in own else problem) for problem in problems)
        line = (own[0].line if own else None) or document.line_of(())
        self._report.skipped.append(Skipped(document.path, reason, line))

    def _items_in(self, file: Path, follower: Follower) -> list[Item]:
        shown = file.as_posix()
        try:
            if file.suffix.lower() not in SUFFIXES:
                raise InvalidRecordError([Problem(f"is not a kind of file to import ({', '.join(SUFFIXES)})", shown)])
            data = read_bounded(Path(os.path.realpath(file)), shown, MAX_FILE_BYTES)
            text = self._decoder.text(data, shown, path=shown)
        except InvalidRecordError as error:
            return [error]
        except OSError as error:
            return [InvalidRecordError([Problem(f"cannot be read: {error.strerror}", shown)])]
        return list(self._read(file, text, follower)) or [InvalidRecordError([Problem("holds no records", shown)])]

    def _read(self, file: Path, text: str, follower: Follower) -> Iterator[Item]:
        kind: Kind | None = (
            EPISODE if self._as in EPISODE_TYPES else KNOWLEDGE if self._as == "rules" else find_kind(self._as)
        )
        if file.suffix.lower() in TABLE_SUFFIXES:
            episode_type = self._as if kind is EPISODE and self._as else "failure"
            notices: dict[str, None] = {}  # a renamed sheet is read twice
            yield from follower.rows(
                self._source_of(file),
                lambda first: read_table(text, file.as_posix(), first, kind, episode_type, notices.setdefault),
            )
            for notice in notices:
                self._reporter.notice(notice)
            return
        for item in read_structured(text, file.as_posix(), file.suffix.lower()):
            yield item._replace(kind=item.kind or kind) if isinstance(item, Document) else item
