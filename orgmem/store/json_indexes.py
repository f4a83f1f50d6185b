"""The four `index.json` files. They are derived, and exist for other programs to read.

Committed, they would make any two branches conflict, so the store's `.gitignore` lists them. A read refreshes
only those that git ignores (or all, outside git); a person's write refreshes the rest too. A file of another
shape belongs to another tool, and is neither written nor ignored.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from orgmem.errors import InvalidRecordError
from orgmem.records.dates import format_time
from orgmem.records.kinds import KINDS, Flat
from orgmem.store.files import Store

INDEXES = {"index.json": KINDS} | {f"{kind.folder}/index.json": (kind,) for kind in KINDS}

_ENTRY_FIELDS = {
    "episode": ("episodeType", "timestamp", "tags", "confidence"),
    "semantic": ("category", "concept", "confidence"),
    "procedural": ("name", "version", "confidence"),
}
_TOTALS = {"episode": "totalEpisodes", "semantic": "totalSemantic", "procedural": "totalProcedural"}
_KEYS = {"version", "lastUpdated", "statistics", *(kind.folder for kind in KINDS)}
_OUR_OPENING = re.compile(r'\{\n  "version": "1\.0",\n  "lastUpdated": "[^"]*",\n(?=  "statistics": \{"total)')
_MAX_BYTES = 500_000_000


def entry_of(record: Flat) -> str:
    """Return a record's line in an index. The catalog keeps it, so that rewriting an index is only a join."""
    fields = {("type" if key == "episodeType" else key): record.get(key) for key in _ENTRY_FIELDS[record["type"]]}
    return f"{json.dumps(record['id'], ensure_ascii=False)}: {json.dumps(fields, ensure_ascii=False)}"


def stamp(store: Store) -> str:
    """Return a stamp that changes when anything else touches an index."""
    stamps = []
    for path in INDEXES:
        try:
            status = os.lstat(store.folder / path)
            stamps.append((status.st_size, status.st_mtime_ns, status.st_ino))
        except OSError:
            stamps.append((0, 0, 0))
    return str(stamps)


def refreshable(store: Store) -> list[str]:
    """Return the indexes that a read or an automatic writer may write without showing in `git status`."""
    from orgmem.git.repository import Repository

    if not store.writable:
        return []
    repository = Repository(store.folder)
    if not repository.in_git:
        return list(INDEXES)
    quiet = repository.ignored(INDEXES)
    return [path for path in INDEXES if path in quiet]


def write(
    store: Store, paths: Sequence[str], entries: Mapping[str, Sequence[str]], recent: Mapping[str, int], now: datetime
) -> None:
    """Bring these indexes in line with `entries`; `recent` counts last week's records. Both are by type."""
    present = {path: text for path in paths if (text := _own_text(store, path)) is not None}
    if not any(entries.values()) and not any(present.values()):
        return  # nothing here is ours yet, and the folder may be another tool's
    for path, old in present.items():
        body = _body(path, entries, recent)
        if _OUR_OPENING.sub("", old, count=1) != body:
            store.replace(path, _opening(now) + body, durable=False)


def create_missing(store: Store, now: datetime) -> None:
    """Start empty indexes where there is no file, for the next refresh to fill."""
    nothing: dict[str, list[str]] = {kind.type: [] for kind in KINDS}
    for path in INDEXES:
        if _own_text(store, path) == "":
            store.replace(path, _opening(now) + _body(path, nothing, dict.fromkeys(nothing, 0)), durable=False)


def keep_out_of_git(store: Store) -> None:
    """List our indexes in the store's `.gitignore`, keeping whatever else it says."""
    try:
        text = store.read(".gitignore").decode()
    except FileNotFoundError:
        text = ""
    except (InvalidRecordError, UnicodeError):
        return
    listed = {line.strip().lstrip("!/") for line in text.splitlines()}
    missing = [f"/{path}\n" for path in INDEXES if path not in listed and _own_text(store, path) is not None]
    if missing:
        gap = "\n" if text and not text.endswith("\n") else ""
        comment = "# Derived from the records. Committed, they would make branches conflict.\n"
        store.replace(".gitignore", text + gap + comment + "".join(missing))


def tracked_indexes(store: Store) -> list[str]:
    """Return our indexes that git tracks, relative to the project."""
    from orgmem.git.repository import Repository

    paths = Repository(store.folder).tracked(list(INDEXES))
    return [store.shown(path) for path in paths if _own_text(store, path) is not None]


def _opening(now: datetime) -> str:
    return f'{{\n  "version": "1.0",\n  "lastUpdated": "{format_time(now)}",\n'


def _body(path: str, entries: Mapping[str, Sequence[str]], recent: Mapping[str, int]) -> str:
    kinds = INDEXES[path]
    statistics = {_TOTALS[kind.type]: len(entries[kind.type]) for kind in kinds}
    statistics["lastWeekAdded"] = sum(recent[kind.type] for kind in kinds)
    sections = [f'  "{kind.folder}": {_section(entries[kind.type])}' for kind in kinds]
    return ",\n".join([f'  "statistics": {json.dumps(statistics)}', *sections]) + "\n}\n"


def _section(entries: Sequence[str]) -> str:
    return "{\n    " + ",\n    ".join(entries) + "\n  }" if entries else "{}"


def _own_text(store: Store, path: str) -> str | None:
    """Return an index's text, empty if there is none yet, or None if the file is not ours to write."""
    if (store.folder / path).parent.is_symlink():
        return None
    try:
        text = store.read(path, _MAX_BYTES).decode("utf-8-sig").replace("\r\n", "\n")
    except FileNotFoundError:
        return ""
    except (InvalidRecordError, UnicodeError):
        return None
    if not text.strip() or _OUR_OPENING.match(text):
        return text
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        # Cut short or full of conflict markers: ours only if what is left has our shape.
        return text if re.search(r'"total(Episodes|Semantic|Procedural)"', text) else None
    if not isinstance(data, dict) or data.get("version") != "1.0" or not data.keys() <= _KEYS:
        return None
    sections = [data[kind.folder] for kind in KINDS if kind.folder in data]
    return text if sections and all(isinstance(section, dict) for section in sections) else None
