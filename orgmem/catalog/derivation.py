"""The catalog's tables of records, derived from its copies of the files."""

from __future__ import annotations

import json
import math
import time
from array import array
from pathlib import PurePosixPath
from typing import NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.database import digest_of
from orgmem.catalog.openings import opening_of
from orgmem.catalog.tables import Rows, encode_path
from orgmem.errors import Problem
from orgmem.records.dates import date_of
from orgmem.records.globs import as_labels
from orgmem.records.kinds import Flat, subtype_of
from orgmem.records.runs import open_tests
from orgmem.records.symptoms import clues_in
from orgmem.records.text import is_unexplained, text_fields
from orgmem.records.view import links_of, read_as, was_a_slip
from orgmem.reporting import Reporter
from orgmem.store.files import Store
from orgmem.store.forking import mapped_in_batches
from orgmem.store.json_indexes import entry_of

_AT_ONCE = 2_000
_OPENINGS = "openings (rowid, title, rest)"


class _Group(NamedTuple):
    """The files that read as one record, their signals, and the failures that were merged into it, with theirs."""

    paths: dict[str, str]  # by id
    files: list[Flat]
    signals: list[Flat]
    merged: list[Flat]
    merged_signals: list[Flat]


def derive_records(catalog: Catalog, ids: set[str], fingerprints: set[str], reporter: Reporter) -> None:
    """Read these records again, along with every episode that shares a fingerprint with one."""
    ids = _with_repeats(catalog, ids, fingerprints)
    catalog._tables.db.executemany(
        "DELETE FROM openings WHERE rowid = (SELECT key FROM records WHERE id = ?)", zip(ids)
    )
    for table in ("names", "records", "views", "labels", "open_tests"):
        catalog._tables.db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
    groups: dict[tuple[str, str], dict[str, str]] = {}
    for id in sorted(ids):
        path = _file_of(catalog, id)
        if path:
            fingerprint = catalog._tables.column("SELECT fingerprint FROM files WHERE path = ?", encode_path(path))[0]
            groups.setdefault((fingerprint, "" if fingerprint else id), {})[id] = path
        else:
            # Its episode may be on another branch.
            catalog._tables.insert({"open_tests": list(set(open_tests(catalog.signals([id]))))})
    successors = set(catalog._tables.column("SELECT merged_into FROM files WHERE merged_into NOT NULL"))
    pending = list(groups.values())
    for start in range(0, len(pending), _AT_ONCE):
        loaded = [_load_group(catalog, paths, successors) for paths in pending[start : start + _AT_ONCE]]
        for done, rows in enumerate(mapped_in_batches(_rows_of, loaded), start + 1):
            catalog._tables.insert(rows)
            reporter.progress("Cataloguing", done, len(pending))


def summarise(catalog: Catalog, store: Store) -> None:
    """Store what every query needs about every record, packed so that it loads in one read."""
    rows = catalog._tables.rows("SELECT key, confidence, date, status = 'active' FROM records ORDER BY id")
    keys, confidences, dates, active = zip(*rows, strict=True) if rows else ((), (), (), ())
    dates = tuple(-math.inf if date is None else date for date in dates)
    packed = b"".join(map(bytes, (array("q", keys), array("d", confidences), array("d", dates), bytes(active))))
    catalog._tables.set_meta("columns", packed)
    catalog._tables.set_meta("count", len(rows))
    catalog._tables.set_meta("generation", time.time_ns())
    problems = [
        Problem(*fields)
        for listed in catalog._tables.column("SELECT problems FROM files WHERE problems NOT NULL")
        for fields in json.loads(listed)
    ]
    catalog._tables.set_meta("problems", json.dumps(problems + _duplicate_ids(catalog, store)))


def text_key(record: Flat) -> int:
    """Return a number that is the same for records that say the same, whatever their ids."""
    return _number(json.dumps([record["type"], subtype_of(record), text_fields(record)]))


def _number(text: str) -> int:
    return int.from_bytes(digest_of(text.encode())[:8], signed=True)


def _with_repeats(catalog: Catalog, ids: set[str], fingerprints: set[str]) -> set[str]:
    """Return these ids with all whose reading depends on them: their twins, and those they were merged into.

    Each of those may bring in more, so it goes on until it finds no others.
    """
    found: set[str] = set()
    followed: set[str] = set()
    while ids or fingerprints:
        found |= ids
        fingerprints = (fingerprints | _in_files(catalog, "fingerprint", "id", ids)) - followed
        followed |= fingerprints
        dependants = _in_files(catalog, "id", "fingerprint", fingerprints) | _in_files(
            catalog, "merged_into", "id", ids
        )
        ids, fingerprints = dependants - found, set()
    return found


def _merged_into(catalog: Catalog, own_ids: list[str]) -> list[Flat]:
    """Return the failures that these episodes supersede, directly or through others, each with its twins."""
    found, successors = set(own_ids), set(own_ids)
    while ids := _in_files(catalog, "id", "merged_into", successors):
        ids |= _in_files(catalog, "id", "fingerprint", _in_files(catalog, "fingerprint", "id", ids))
        successors = ids - found
        found |= ids
    return [catalog.files.with_id(id)[0] for id in sorted(found.difference(own_ids))]


def _in_files(catalog: Catalog, wanted: str, given: str, values: set[str]) -> set[str]:
    """Return one column of the files whose other column has any of these values."""
    sql = f"SELECT {wanted} FROM files WHERE {given} IN (SELECT value FROM json_each(?)) AND {wanted} NOT NULL"
    return set(catalog._tables.column(sql, json.dumps(list(values))))


def _file_of(catalog: Catalog, id: str) -> str | None:
    """Return the path of a record's file. Of several files with one id, the one named after it is read."""
    paths = catalog.paths_of(id)
    if len(paths) == 1:
        return paths[0]
    return min(paths, key=lambda path: PurePosixPath(path).stem != id, default=None)


def _load_group(catalog: Catalog, paths: dict[str, str], successors: set[str]) -> _Group:
    files = [catalog.stored(path) for path in paths.values()]
    has_merged = files[0]["type"] == "episode" and not successors.isdisjoint(paths)
    merged = _merged_into(catalog, list(paths)) if has_merged else []
    return _Group(paths, files, catalog.signals(paths), merged, catalog.signals(episode["id"] for episode in merged))


def _rows_of(group: _Group) -> Rows:
    """Return a record's rows. One that is not listed is found only by its id, and by the failure that it records."""
    view = read_as(group.files, group.signals + group.merged_signals, group.merged)
    id, date, text = view["id"], date_of(view), text_key(view)
    key = _number(f"{id} {text}")
    own = [*group.files, *group.signals]
    rows: Rows = {
        "names": [(name, id) for name in group.paths],
        "views": [(key, id, encode_path(group.paths[id]), json.dumps(view, ensure_ascii=False))],
        "open_tests": list(set(open_tests(own))),
    }
    labels = [("clue", clue) for clue in clues_in(own)]
    if group.merged or not was_a_slip(view, group.files, group.signals):
        facts = (view["type"], subtype_of(view), view["status"], view["confidence"], date and date.timestamp())
        rows["records"] = [(id, key, text, *facts, entry_of(view))]
        rows[_OPENINGS] = [(key, *opening_of(view))]
        labels += _labels(view)
    else:
        labels.append(("fingerprint", view["fingerprint"]))
    rows["labels"] = [(*label, id, key) for label in dict.fromkeys(labels)]
    return rows


def _labels(view: Flat) -> list[tuple[str, str]]:
    labels = [("tags", tag.casefold()) for tag in view["tags"]]
    labels += [("paths", label) for label in as_labels(view["paths"])]
    labels += [("flag", flag) for flag in ("pinned", "guard", "private") if view.get(flag)]
    labels += [("flag", "unexplained")] if is_unexplained(view) else []
    labels += [("fingerprint", view["fingerprint"])] if view.get("fingerprint") else []
    labels += [("fixedBy", commit[:7]) for commit in view["fixedBy"]] if view["type"] == "episode" else []
    return labels + [(field, target) for target, field in links_of(view)]


def _duplicate_ids(catalog: Catalog, store: Store) -> list[Problem]:
    problems = []
    for id in catalog._tables.column("SELECT id FROM files WHERE id NOT NULL GROUP BY id HAVING count(*) > 1"):
        from orgmem.store.loading import locate

        first = _file_of(catalog, id)
        message = f"duplicate id: {id} is also in {Store.shown(first or '')}; give one of them a new id"
        problems += [locate(store, path).problem(message, ("id",)) for path in catalog.paths_of(id) if path != first]
    return problems
