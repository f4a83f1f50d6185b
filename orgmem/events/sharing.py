"""Sharing a private record. A captured failure first loses what only concerns the machine that it ran on."""

from __future__ import annotations

from orgmem.editing.sharing import share
from orgmem.events.local_traces import LocalTraces
from orgmem.records.kinds import Flat
from orgmem.records.shapes import without_blanks
from orgmem.services import Services
from orgmem.store.layout import is_private
from orgmem.store.loading import load
from orgmem.store.yaml.writer import render


def share_record(services: Services, name: str) -> str:
    """Move a private record and its signals into the team's store, and return its path there."""
    editor, traces = services.editor, LocalTraces(services.store.project)
    with editor.session():
        opened = editor.open(name, exact=True)
        if is_private(opened.path):
            if _is_from_run(opened.record):
                editor.save(opened, traces.removed_from(opened.record))
            for file in editor.catalog.files.signals_for(opened.record["id"]):
                if is_private(file.path):
                    _clean_signal(services, traces, file.path)
        return share(editor, name)


def _is_from_run(fields: Flat) -> bool:
    source = fields.get("source")
    return isinstance(source, dict) and "run" in source


def _clean_signal(services: Services, traces: LocalTraces, path: str) -> None:
    signal = load(path, services.store.read(path)).signal
    if not signal or not _is_from_run(signal):
        return
    cleaned = traces.removed_from(signal)
    if cleaned != signal:
        del cleaned["private"]  # reading adds it
        services.store.replace(path, render({"signal": without_blanks(cleaned)}))
