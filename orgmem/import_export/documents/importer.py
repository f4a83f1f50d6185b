"""Importing Markdown: decision records, postmortems, runbooks, agents' rule files and any other page."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from orgmem.editing.editor import Editor
from orgmem.editing.import_report import ImportReport
from orgmem.import_export.documents.batch import Batch
from orgmem.import_export.encodings import Decoder
from orgmem.reporting import Reporter


def import_documents(
    editor: Editor,
    files: Sequence[Path],
    report: ImportReport,
    reporter: Reporter,
    decoder: Decoder,
    *,
    kind: str | None,
    dry_run: bool,
) -> None:
    """Add or update the records of these files, and count them in `report`. Call it inside a session.

    `kind` overrides recognition, and is remembered. A file that is left out is listed with the reason.
    """
    if files:
        batch = Batch(editor, report, reporter, dry_run=dry_run)
        batch.read(files, kind, decoder)
        batch.write()
