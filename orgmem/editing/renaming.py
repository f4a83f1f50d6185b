"""What else must change when an edit gives a record another id."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgmem.errors import InvalidRecordError
from orgmem.records.kinds import Flat
from orgmem.store.layout import STORE
from orgmem.store.loading import parse_file

if TYPE_CHECKING:
    from orgmem.editing.editor import Editor, Opened
    from orgmem.editing.whole_file import RecordFile
    from orgmem.records.shapes import Parsed


def relinking(editor: Editor, file: RecordFile, edited: Parsed) -> list[tuple[Opened, Flat]]:
    """Return the records that name the old id, each as it should become.

    Raises InvalidRecordError if signals name it.
    """
    path = file.path.removeprefix(f"{STORE}/")
    try:
        old, new = parse_file(path, file.text).record["id"], edited.record["id"]
    except InvalidRecordError:
        return []
    if old == new or editor.paths_of(old) != [path]:  # of two files with one id, the other keeps the links
        return []
    sources = sorted(dict(editor.catalog.backlinks([old])).keys() - {old})
    if any(old in (signal["record"], signal.get("episode")) for signal in editor.catalog.signals([old, *sources])):
        message = f"must stay {old}: sightings or verdicts name it, and their files are never edited"
        raise InvalidRecordError([edited.fields.problem(message, ("id",))])
    files = (editor.open(source, exact=True) for source in sources)
    return [(opened, _relinked(opened.record, old, new)) for opened in files]


def _relinked(record: Flat, old: str, new: str) -> Flat:
    record = record | {"related": [new if id == old else id for id in record["related"]]}
    if record.get("supersededBy") == old:
        record["supersededBy"] = new
    if record["type"] != "episode":
        record["evidence"] = [
            item | {"episode": new} if item.get("episode") == old else item for item in record["evidence"]
        ]
    return record
