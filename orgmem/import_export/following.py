"""Keeping imported records in step with files that were deleted, and with spreadsheets that were renamed."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from orgmem.editing.editor import Editor
from orgmem.editing.import_report import Gone, ImportReport, Skipped
from orgmem.errors import ConflictError, InvalidRecordError
from orgmem.import_export.departures import TABLE_SUFFIXES, imported_from, lost_files, missing_files
from orgmem.import_export.structured import Item
from orgmem.records.document import Document
from orgmem.records.kinds import Flat


class Follower:
    """Make it inside a session, before anything is written."""

    def __init__(self, editor: Editor, report: ImportReport, *, dry_run: bool) -> None:
        self._editor, self._report, self._dry_run, self._project = editor, report, dry_run, editor.store.project
        self._records: dict[str, list[Flat]] = {}
        for _, record in editor.catalog.files.records():
            path = imported_from(record)
            if path:
                self._records.setdefault(path, []).append(record)

    def sources_under(self, path: Path) -> list[str]:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self._project):
            return []
        top = unicodedata.normalize("NFC", real.relative_to(self._project).as_posix())
        return [source for source in self._records if PurePosixPath(source).is_relative_to(top)]

    def report_gone(self, paths: Iterable[Path], *, prune: bool) -> None:
        sources = {source for path in paths for source in self.sources_under(path)} - set(self._report.renamed)
        for source in sorted(lost_files(self._project, sources)):
            ids = [record["id"] for record in self._records[source] if record["status"] == "active"]
            if ids:
                self._report.gone.append(Gone(source, ids))
                if prune:
                    self._report.archived += sum(self._set(id, {"removed": True}, status="archived") for id in ids)

    def rows(self, source: str, read: Callable[[str], Iterable[Item]]) -> Iterator[Item]:
        """Yield a spreadsheet's rows. Their ids come from its first path, which `read` is given."""
        known = self._records.get(source, [])
        if not known and (old := self._former_path(source, read)):
            known, self._report.renamed[old] = self._records[old], source
            for record in known:
                self._set(record["id"], {"path": source, "firstPath": record["source"].get("firstPath", old)})
        first = str(known[0]["source"].get("firstPath", imported_from(known[0]))) if known else source
        for item in read(first):
            row = _fields(item)
            if first != source and imported_from(row) == first:
                row["source"] |= {"path": source, "firstPath": first}
            yield item

    def _former_path(self, source: str, read: Callable[[str], Iterable[Item]]) -> str:
        """Return the missing spreadsheet of whose rows this one has at least half."""
        tables = (path for path in self._records if path.lower().endswith(TABLE_SUFFIXES))
        missing = missing_files(self._project, tables) - set(self._report.renamed)
        if not missing:
            return ""
        rows = map(_fields, read(source))
        digests = {row["source"]["digest"] for row in rows if imported_from(row)}
        share, path = max(
            (
                sum(str(record["source"]["digest"]) in digests for record in self._records[path])
                / len(self._records[path]),
                path,
            )
            for path in missing
        )
        return path if share >= 0.5 else ""

    def _set(self, id: str, source: Flat, **fields: str) -> bool:
        try:
            opened = self._editor.open(id, exact=True)
            record = opened.record | fields | {"source": opened.record["source"] | source}
            return self._dry_run or self._editor.save(opened, record)
        except (InvalidRecordError, ConflictError) as error:
            self._report.skipped.append(Skipped(id, str(error)))
            return False


def _fields(item: Item) -> Flat:
    return item.data if isinstance(item, Document) and isinstance(item.data, dict) else {}
