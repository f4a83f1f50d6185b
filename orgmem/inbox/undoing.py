"""Undoing a promotion: its files go back to what they were, and the item returns to the inbox."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from orgmem.errors import ConflictError, NotFoundError
from orgmem.services import Services
from orgmem.store.file_text import decode_file
from orgmem.store.files import Store, version_of
from orgmem.store.layout import is_private

_KEPT = 50
_COLUMNS = ("position", "id", "identity", "text", "origin", "created_at", "seen", "proposals", "proposed_by", "error")


@contextmanager
def undoable(services: Services, id: str) -> Iterator[None]:
    """Remember an item as it is, and what the promotion inside does to the files."""
    store = services.store
    with services.state.reading() as db:
        row = db.execute(f"SELECT {', '.join(_COLUMNS)} FROM inbox_items WHERE id = ?", (id,)).fetchone()
    with store.journal() as originals:
        yield
    files = [
        (path, None if original is None else decode_file(original, path), _present_version(store, path))
        for path, original in originals.items()
    ]
    with services.state.writing() as db:
        values = (id, str(store.project), json.dumps(list(row)), json.dumps(files))
        db.execute("INSERT INTO promotions (item, project, row, files) VALUES (?, ?, ?, ?)", values)
        db.execute("DELETE FROM promotions WHERE position <= last_insert_rowid() - ?", (_KEPT,))


def undo_promotion(services: Services, id: str) -> None:
    """Undo an item's latest promotion. Raises NotFoundError, or ConflictError if one of its files has changed."""
    store = services.store
    with services.state.reading() as db:
        sql = "SELECT position, row, files FROM promotions WHERE item = ? AND project = ? ORDER BY position DESC"
        latest = db.execute(sql, (id, str(store.project))).fetchone()
    files = json.loads(latest[2]) if latest else []
    if not latest or (not services.allows_private and any(is_private(path) for path, _, _ in files)):
        raise NotFoundError(f"No recent promotion of {id!r} is known here.")
    for path, _, version in files:
        if _present_version(store, path) != version:
            raise ConflictError(f"{store.shown(path)} has changed since the promotion, so nothing was undone.")

    item = dict(zip(_COLUMNS, json.loads(latest[1]), strict=True))
    with services.state.writing() as db:
        db.execute("DELETE FROM inbox_items WHERE id = ? OR identity = ?", (id, item["identity"]))
        if db.execute("SELECT 1 FROM inbox_items WHERE position = ?", (item["position"],)).fetchone():
            item["position"] = None
        marks = ", ".join("?" for _ in _COLUMNS)
        db.execute(f"INSERT INTO inbox_items ({', '.join(_COLUMNS)}) VALUES ({marks})", list(item.values()))
        db.execute("DELETE FROM promotions WHERE position = ?", (latest[0],))
    services.with_private().editor.put_back({path: text for path, text, _ in files})


def _present_version(store: Store, path: str) -> str | None:
    content = store.content_of(path)
    return None if content is None else version_of(content)
