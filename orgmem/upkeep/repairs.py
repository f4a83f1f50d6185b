"""The repairs that lose nothing. A broken file is never touched, no link dropped, and a signal only redacted."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from orgmem.errors import InvalidRecordError
from orgmem.records.cut_text import cut_texts
from orgmem.records.document import Document, Place
from orgmem.records.ids import highest_counter, make_id
from orgmem.records.plain import plain
from orgmem.records.shapes import parse_record
from orgmem.services import Services
from orgmem.store.file_text import decode_file
from orgmem.store.layout import SIGNALS
from orgmem.store.loading import load, parse_file
from orgmem.store.scrubbing import scrub_signal_file, secrets_in_file
from orgmem.store.yaml.reader import mend_slips, read_document
from orgmem.store.yaml.writer import rewrite_record
from orgmem.text.secrets.redaction import Redactor
from orgmem.upkeep.code_paths import lost_globs
from orgmem.upkeep.lineage import Lineage
from orgmem.upkeep.outdated import is_repairable, renamed_fields, with_dead_names
from orgmem.upkeep.record_files import StoredRecord, by_id, completions, record_files

_COUNTED_ID = re.compile(r"((?:ep|kn|pr)-\d{8}-)\d+(?:-\w+)?")
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
_REDACTED_ONE = "redacted a secret; revoke it if it was ever committed"
_MAX_STEM = 140  # bytes; leaves room for a number within the limit on ids


class Repair(NamedTuple):
    """One change to one file. `left` says what it could not settle, for a person to look at."""

    action: str
    path: str
    message: str
    left: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n  ".join([f"{self.path}: {self.message}", *self.left])

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def repair(services: Services) -> list[Repair]:
    repairs: list[Repair] = []
    for step in _STEPS:
        # A session each, so that a step sees what the one before it did.
        with services.editor.session(quiet=True):
            repairs += step(_Workshop(services))
    if repairs:
        services.cache.write_json_indexes()
    return repairs


class _Workshop:
    def __init__(self, services: Services) -> None:
        self.services, self.store, self.editor, self.catalog = (
            services,
            services.store,
            services.editor,
            services.editor.catalog,
        )
        self.files = record_files(self.catalog)
        self.by_id = by_id(self.files)
        self.redactor = Redactor()

    def text(self, path: str) -> str:
        return decode_file(self.store.read(path), self.store.shown(path))

    def set(self, path: str, values: Mapping[Place, str]) -> None:
        text = self.text(path)
        old = parse_file(path, text).record
        new = copy.deepcopy(old)
        for (*steps, last), value in values.items():
            parent: Any = new
            for step in steps:
                parent = parent[step]
            parent[last] = value
        new = parse_record(Document(new)).record
        self.editor.replace_text(path, rewrite_record(text, old, new, self.store.shown(path)))

    def done(self, action: str, path: str, message: str, left: tuple[str, ...] = ()) -> Repair:
        return Repair(action, self.store.shown(path), self.redactor.text(message), left)

    @contextmanager
    def attempt(self, path: str) -> Iterator[None]:
        """Try a repair. A file that cannot be repaired is named, and stops no other."""
        try:
            yield
        except (InvalidRecordError, FileNotFoundError) as error:
            self.services.reporter.notice(self.redactor.text(f"Could not repair {self.store.shown(path)}: {error}"))


def _redact_secrets(shop: _Workshop) -> Iterator[Repair]:
    for path, _ in shop.files:
        with shop.attempt(path):
            text = shop.text(path)
            if secrets_in_file(shop.redactor, path, text):
                shop.editor.replace_text(path, text)
                if shop.text(path) != text:
                    yield shop.done("redact", path, _REDACTED_ONE)


def _redact_signals(shop: _Workshop) -> Iterator[Repair]:
    for path in sorted(shop.catalog.files.own_paths()):
        if not path.startswith(f"{SIGNALS}/"):
            continue
        with shop.attempt(path):
            text = shop.text(path)
            if not secrets_in_file(shop.redactor, path, text):
                continue
            loaded = load(path, text.encode())
            if loaded.problems or loaded.record:
                continue
            redacted = scrub_signal_file(shop.redactor, path, text)
            if redacted != text:
                shop.store.replace(path, redacted)
                yield shop.done("redact", path, _REDACTED_ONE)


def _quote_cut_texts(shop: _Workshop) -> Iterator[Repair]:
    for path, _ in shop.files:
        with shop.attempt(path):
            text = shop.text(path)
            if " #" not in text:
                continue
            cuts = {cut.span: cut for _, cut in cut_texts(parse_file(path, text).fields.data)}
            text = mend_slips(text)
            for (start, end), cut in sorted(cuts.items(), reverse=True):
                text = text[:start] + json.dumps(f"{cut}{cut.rest}".strip(), ensure_ascii=False) + text[end:]
            if cuts:
                shop.editor.replace_text(path, text)
                yield shop.done("quote", path, "put quotes around text that a # had cut short")


def _separate_twins(shop: _Workshop) -> Iterator[Repair]:
    duplicated = [twins for twins in shop.by_id.values() if len(twins) > 1]
    used = _used_names(shop) if duplicated else set()
    for twins in duplicated:
        lineage = Lineage(shop.store, twins)
        keeper, *others = lineage.oldest_first()
        kept = [keeper]
        for twin in others:
            with shop.attempt(twin.path):
                original = next((item for item in kept if _is_copy(shop, twin, item)), None)
                if original:
                    shop.store.remove(twin.path)
                    yield shop.done("remove", twin.path, f"removed, a copy of {shop.store.shown(original.path)}")
                else:
                    kept.append(twin)
        for twin in kept[1:]:
            with shop.attempt(twin.path):
                yield from _renumber(shop, twin, _free_id(shop, twin.id, used), lineage)


def _is_copy(shop: _Workshop, twin: StoredRecord, original: StoredRecord) -> bool:
    """Tell whether removing `twin` loses nothing, not even a comment."""
    text, kept = shop.text(twin.path), shop.text(original.path)
    same = twin.record == original.record and read_document(text).data == read_document(kept).data
    return same and set(_COMMENT.findall(text)) <= set(_COMMENT.findall(kept))


def _used_names(shop: _Workshop) -> set[str]:
    """Return the names that are taken.

    A new id must not pick up a deleted record's links or signals, or take a broken file's name.
    """
    catalog = shop.catalog
    stems = (PurePosixPath(path).stem for path in catalog.files.paths())
    return {*shop.by_id, *stems, *catalog.labels.linked_ids(), *catalog.files.signalled_ids()}


def _free_id(shop: _Workshop, id: str, used: set[str]) -> str:
    counted = _COUNTED_ID.fullmatch(id)
    if counted:
        sequential = shop.services.config.read(quiet=True).ids == "sequential"
        new = make_id(counted[1], highest_counter(counted[1], used) + 1, sequential=sequential)
    else:
        stem = id.encode()[:_MAX_STEM].decode(errors="ignore")
        names = (f"{stem}-{number}" for number in count(2))
        new = next(name for name in names if name not in used)
    used.add(new)
    return new


def _renumber(shop: _Workshop, twin: StoredRecord, id: str, lineage: Lineage) -> Iterator[Repair]:
    """Give a record a new id.

    The file keeps its name for now, so that git still knows it when a later link is traced.
    """
    shop.set(twin.path, {("id",): id})
    left: list[str] = []
    followers = [*_redirect_links(shop, twin, id, lineage, left), *_copy_signals(shop, twin, id, lineage, left)]
    yield shop.done("renumber", twin.path, f"the duplicate id {twin.id} is now {id}", tuple(left))
    yield from followers


def _redirect_links(
    shop: _Workshop, twin: StoredRecord, id: str, lineage: Lineage, left: list[str]
) -> Iterator[Repair]:
    for file in shop.files:
        places = [place for target, place in file.links() if target == twin.id]
        if not places or file.id == twin.id:
            continue
        meant = lineage.meant_by(file.path)
        if meant is None:
            left.append(f"cannot tell which one {shop.store.shown(file.path)} means; it still links to {twin.id}")
        elif meant == twin.path:
            with shop.attempt(file.path):
                shop.set(file.path, dict.fromkeys(places, id))
                yield shop.done("relink", file.path, f"its link to {twin.id} now goes to {id}")


def _copy_signals(shop: _Workshop, twin: StoredRecord, id: str, lineage: Lineage, left: list[str]) -> Iterator[Repair]:
    for path, signal in shop.catalog.files.signals_naming(twin.id):
        if twin.id not in (signal["record"], signal.get("episode")):
            continue
        meant, shown = lineage.meant_by(path), shop.store.shown(path)
        if meant is None:
            left.append(f"cannot tell which one {shown} means; it still names {twin.id}")
        elif meant == twin.path and signal["record"] == twin.id:
            copied = shop.editor.add_signal(signal | {"record": id})
            yield shop.done("signal", copied, f"copied for {id} from {shown}, which still counts for {twin.id} too")
        elif meant == twin.path:  # a copy would count this verdict twice
            left.append(f"{shown} means {id}, but still names {twin.id}: signals are never edited")


def _complete_links(shop: _Workshop) -> Iterator[Repair]:
    for file in shop.files:
        for target, place in reversed(list(file.links())):  # from the end, since two links may become one
            longer = [] if target in shop.by_id else completions(shop.catalog, target, file.id)
            if len(longer) == 1:
                with shop.attempt(file.path):
                    shop.set(file.path, {place: longer[0]})
                    yield shop.done("complete", file.path, f"completed the link {target} to {longer[0]}")


def _follow_renames(shop: _Workshop) -> Iterator[Repair]:
    lost = lost_globs(shop.store.project, (glob for file in shop.files for glob, _ in file.globs()))
    renamed = {glob: rename.glob for glob, rename in lost.items() if rename and rename.certain}
    for file in shop.files:
        stale = {place: glob for glob, place in file.globs() if glob in renamed}
        if stale:
            with shop.attempt(file.path):
                shop.set(file.path, {place: renamed[glob] for place, glob in stale.items()})
                for glob in dict.fromkeys(stale.values()):
                    yield shop.done("rename", file.path, f"followed the rename of {glob} to {renamed[glob]}")


def _follow_renamed_code(shop: _Workshop) -> Iterator[Repair]:
    for file, dead in with_dead_names(shop.services.history(), shop.files):
        renames = {name.mention.name: name.successor for name in dead if is_repairable(name)}
        if renames:
            with shop.attempt(file.path):
                shop.set(file.path, renamed_fields(parse_file(file.path, shop.text(file.path)).record, dead))
                for old, new in renames.items():
                    yield shop.done("rename", file.path, f"followed the rename of {old} to {new}")


def _move_misplaced(shop: _Workshop) -> Iterator[Repair]:
    waiting = [file for file in shop.files if len(shop.by_id[file.id]) == 1 and file.proper_path() != file.path]
    # One move can free the name that another needs.
    while moved := {file.path: file for file in waiting if shop.store.move(file.path, file.proper_path())}:
        for path, file in moved.items():
            yield shop.done("move", path, f"moved to {shop.store.shown(file.proper_path())}")
        waiting = [file for file in waiting if file.path not in moved]


_STEPS: tuple[Callable[[_Workshop], Iterator[Repair]], ...] = (
    _quote_cut_texts,
    _redact_secrets,
    _redact_signals,
    _separate_twins,
    _complete_links,
    _follow_renames,
    _follow_renamed_code,
    _move_misplaced,
)
