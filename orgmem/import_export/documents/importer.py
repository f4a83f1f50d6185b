"""Importing Markdown: decision records, postmortems, runbooks, agents' rule files and any other page."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from orgmem.editing.editor import Editor
from orgmem.editing.import_report import ImportReport
from orgmem.import_export.documents.batch import Batch
from orgmem.import_export.encodings import Decoder
from orgmem.reporting import Reporter


def import_documents(
    editor: Editor,
    files: Mapping[Path, str | None],
    report: ImportReport,
    reporter: Reporter,
    decoder: Decoder,
    *,
    dry_run: bool,
) -> None:
    """Add or update the records of these files, and count them in `report`. Call it inside a session.

    A file's kind overrides recognition, and is remembered. A file that is left out is listed with the reason.
    """
    if files:
        batch = Batch(editor, report, reporter, dry_run=dry_run)
        batch.read(files, decoder)
        batch.write()
