"""Whether a green run has any business with the memory, told from the files' bytes when no catalog exists yet.

Most green runs have none, and in CI each starts with an empty cache. The sieve may say yes in vain, and then the
catalog is built and decides. A file's name plays no part, since people rename files.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from typing import Any

from orgmem.config.events import InstinctSettings
from orgmem.events.occurrence import Occurrence
from orgmem.events.triggers import triggered_by
from orgmem.failures.known import Unmerged
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.records.runs import branch_of, unanswered
from orgmem.store import folded
from orgmem.store.files import Store
from orgmem.store.forking import mapped_in_batches
from orgmem.store.layout import SIGNALS
from orgmem.store.loading import Loaded, load
from orgmem.store.plain_signals import plain_signal, plain_source
from orgmem.store.scanning import file_paths, read_file
from orgmem.store.yaml.plain import NotPlainError, read_plain

_NO_PROCEDURE = (b"signal:\n ", b"episode:\n ", b"knowledge:\n ")
_SECOND_KEY = re.compile(rb"\n[^ \n]")
_SPELLING_ESCAPE = re.compile(rb'\\[^nt"\\]')
_OTHER_BREAKS = ("\x85".encode(), "\u2028".encode(), "\u2029".encode())
_RETURN, _NUL, _BACKSLASH = b"\r\0\\"  # a single byte is found quicker as a number
_ONE_WORD = re.compile(r"[\w./-]+", re.ASCII)


def concerns_memory(store: Store, occurrence: Occurrence, settings: InstinctSettings, waiting: Unmerged) -> bool:
    """Tell whether a green run may have work to do.

    It is false only if the run's branch has no open sighting, and the event brings up no procedure.
    """
    branch = occurrence.event.branch
    name = branch.encode() if _ONE_WORD.fullmatch(branch) else b""  # YAML can spell other text in many ways
    paths = list(file_paths(store.folder))
    sifted = [loaded for loaded in mapped_in_batches(partial(_sift, str(store.folder), name), paths) if loaded]
    records = [loaded.record for loaded in sifted if loaded.record]
    signals = [loaded.signal for loaded in sifted if loaded.signal]
    in_folds = {path: signal for loaded in sifted for path, signal in loaded.folded.items()}
    if not in_folds.keys().isdisjoint(paths):
        return True  # the catalog knows which of the two counts
    of_branch = [item for item in [*records, *signals, *in_folds.values()] if branch_of(item) == branch]
    procedures = (record | {"disputed": False} for record in records if record["type"] == "procedural")
    return bool(
        unanswered([*of_branch, *waiting.records, *waiting.signals], branch)
        or triggered_by(procedures, occurrence, settings)
    )


def _sift(folder: str, branch: bytes, path: str) -> Loaded | None:
    """Return what a file holds, unless its bytes show that it is neither of this branch nor a procedure."""
    try:
        data = read_file(f"{folder}/{path}", MAX_RECORD_BYTES)
    except OSError:
        return None
    if len(data) > MAX_RECORD_BYTES or (branch not in data and _is_no_procedure(data)):
        return None
    return _look_at(path, data, branch)


def _is_no_procedure(data: bytes) -> bool:
    """Tell whether a file is plainly no procedure: it has no key beside its wrapper, and nothing spelt in disguise."""
    data = data.replace(b"\r\n", b"\n")
    return data.startswith(_NO_PROCEDURE) and not _SECOND_KEY.search(data) and _is_literal(data)


def _is_literal(data: bytes) -> bool:
    """Tell whether its words and lines are those that its bytes show."""
    if _RETURN in data or _NUL in data or (_BACKSLASH in data and _SPELLING_ESCAPE.search(data)):
        return False
    return data.isascii() or not any(end in data for end in _OTHER_BREAKS)


def _look_at(path: str, data: bytes, name: bytes) -> Loaded:
    """Read a file. Of a record, only what the sieve asks, which spares loading pydantic."""
    with suppress(NotPlainError):
        if data.startswith(b"{") and path.startswith(f"{SIGNALS}/"):
            entries = folded.plain_entries(data, name if _is_literal(data.replace(b"\r\n", b"\n")) else b"")
            return Loaded(folded={own: plain_signal(fields) for own, fields in entries.items()})
        if not data.startswith(b"signal:"):
            return Loaded(_outline(read_plain(data)))
    return load(path, data)


def _outline(document: dict[str, Any]) -> Flat | None:
    """Return the few fields of a record that the sieve needs.

    Raises NotPlainError unless each field that matters is there, in its usual form.
    """
    match document:
        case {"knowledge": dict()} if len(document) == 1:
            return None
        case {"episode": {"id": str(id), "source": source}} if len(document) == 1 and _ONE_WORD.fullmatch(id):
            keys = {key.lower() for key in document["episode"]}
            captured = {"fingerprint": ""} if "fingerprint" in keys else {}
            return {"type": "episode", "id": id, "source": plain_source(source)} | captured
        case {"procedure": {"id": str(id), "name": str(name), "trigger": {"type": str(kind)} as trigger} as fields}:
            tags, condition = fields.get("tags", []), trigger.get("condition", "")
            known = {"tags": "tags", "condition": "condition"}
            if (
                len(document) == 1
                and all(known.get(key.lower(), key) == key for key in [*fields, *trigger])
                and isinstance(tags, list)
                and all(isinstance(word, str) and _ONE_WORD.fullmatch(word) for word in [id, *tags])
                and isinstance(condition, str)
            ):
                trigger = {"type": kind, "condition": condition, "priority": "medium"}
                named = {"id": id, "name": name, "tags": tags}
                return {"type": "procedural", "trigger": trigger, "confidence": 1.0} | named
    raise NotPlainError
