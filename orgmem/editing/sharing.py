"""Moving a private record into the team's store."""

from __future__ import annotations

import os
from contextlib import suppress

from orgmem.editing.copies import set_copies_aside
from orgmem.editing.editor import Editor, Opened
from orgmem.errors import ConflictError, OrgmemError, StoreError
from orgmem.records.view import links_of
from orgmem.store.file_text import decode_file
from orgmem.store.layout import inner_path, is_private
from orgmem.store.yaml.writer import rewrite_record


def share(editor: Editor, name: str) -> str:
    """Move a private record into the team's store.

    The team's files are written before the private ones go, so an interruption loses nothing.
    """
    store = editor.store
    with editor.session():
        opened = editor.open(name, exact=True)
        id = opened.record["id"]
        if not is_private(opened.path):
            raise OrgmemError(f"{id} is the team's already, in {store.shown(opened.path)}.")
        _refuse_private_grounds(editor, opened)
        kept_back = [other for other in opened.record["related"] if editor.is_private(other)]
        for other in map(editor.open, kept_back):
            if id not in other.record["related"]:  # the link lives on, in the record that stays private
                editor.save(other, other.record | {"related": [*other.record["related"], id]})
        record = {key: value for key, value in opened.record.items() if key != "private"}
        record["related"] = [other for other in record["related"] if other not in kept_back]
        path = inner_path(opened.path)
        signals = (file.path for file in editor.catalog.files.signals_for(id))
        text = rewrite_record(opened.text, opened.record, record, store.shown(path))
        _move(editor, opened, text, list(filter(is_private, signals)))
        return path


def _move(editor: Editor, opened: Opened, text: str, signals: list[str]) -> None:
    """Move a record and its signals: all of it or none, also after Ctrl-C or on a full disk."""
    store, path = editor.store, inner_path(opened.path)
    if os.path.lexists(store.folder / path):
        raise ConflictError(f"{store.shown(path)} already exists.")

    def remove_private() -> None:
        for private in (opened.path, *signals):
            store.remove(private)
        set_copies_aside(store, opened.record["id"])

    try:
        for signal in signals:
            store.replace(inner_path(signal), decode_file(store.read(signal), signal))
        editor.replace_text(path, text)
        remove_private()
    except BaseException:
        with suppress(StoreError, OSError):
            if os.path.exists(opened.path):
                for published in (path, *map(inner_path, signals)):
                    store.remove(published)
            else:
                remove_private()
        raise


def _refuse_private_grounds(editor: Editor, opened: Opened) -> None:
    id = opened.record["id"]
    named = [other for other, field in links_of(opened.record) if field != "related"]
    named += [signal["episode"] for signal in editor.catalog.signals([id]) if signal.get("episode")]
    private = sorted(set(filter(editor.is_private, named)))
    if private:
        raise OrgmemError(f"{id} rests on private records. Share them first: {', '.join(private)}.")
