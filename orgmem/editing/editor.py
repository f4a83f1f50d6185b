"""Every change to the store: under its lock, with secrets redacted, files first and indexes second."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog
from orgmem.config.team import Config
from orgmem.editing.copies import CopyKeeper
from orgmem.editing.ids import Names
from orgmem.editing.succession import refuse_circle, refuse_unsound_successor
from orgmem.editing.whole_file import read_file
from orgmem.errors import ConflictError, InvalidRecordError, Problem, RecordNotFoundError, StoreError
from orgmem.records.changes import apply_changes
from orgmem.records.dates import DATE_FIELDS, date_of, format_time
from orgmem.records.document import Document
from orgmem.records.fields import Model
from orgmem.records.kinds import PROCEDURE, Flat, kind_of
from orgmem.records.shapes import Parsed, parse_record, parse_signal, without_blanks
from orgmem.records.view import links_of
from orgmem.store.file_text import decode_file
from orgmem.store.files import version_of
from orgmem.store.layout import STORE, home_of, is_private, signal_path
from orgmem.store.loading import parse_file
from orgmem.store.scrubbing import scrub_file, scrub_record
from orgmem.store.yaml.writer import render, render_record, rewrite_record
from orgmem.text.secrets.redaction import Redactor


class Opened(NamedTuple):
    """A record's file as it is on disk now."""

    path: str
    text: str
    record: Flat
    fields: Document


class Drafted(NamedTuple):
    """A new record without its secrets, and its file's text."""

    record: Flat
    text: str


class Editor:
    def __init__(self, cache: Cache, config: Callable[[], Config], *, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._cache, self.store, self._config = cache, cache.store, config
        self._forget_session()

    def _forget_session(self) -> None:
        self._session_names: Names | None = None
        self._written = False
        self._copies = CopyKeeper(self.store)
        self._redactor = Redactor()

    @property
    def _names(self) -> Names:
        assert self._session_names, "only inside a session"
        return self._session_names

    @property
    def catalog(self) -> Catalog:
        """The catalog as the session began."""
        return self._names.catalog

    @property
    def now(self) -> datetime:
        return self._cache.clock()

    @contextmanager
    def session(self, *, automatic: bool = False, quiet: bool = False) -> Iterator[None]:
        """Hold the lock for one read, change and write.

        An `automatic` writer only adds files, and leaves tracked indexes alone.

        Broken files are named through the reporter, unless `quiet`.
        """
        with self._cache.lock, self.store.locked():
            if self._session_names:
                yield
                return
            try:
                self._session_names, self._redactor = Names(self._cache.read(_probed, quiet=quiet)), Redactor()
                yield
                self._report()
            except sqlite3.DatabaseError as error:
                self._cache.reset()
                raise StoreError("The cache was damaged and has been cleared. Run the command again.") from error
            finally:
                written = self._written
                self._forget_session()
            if written:
                self._refresh_indexes(automatic=automatic)

    def parse(self, data: Model | Mapping[str, Any] | Document) -> Parsed:
        """Validate a record for `add`, and warn of keys that look misspelt."""
        if isinstance(data, Model):
            data = data.to_dict()
        parsed = parse_record(data if isinstance(data, Document) else Document(data))
        self.warn(parsed.warnings)
        return parsed

    def warn(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._cache.reporter.notice(str(problem))

    def scrubbed(self, fields: Flat) -> Flat:
        """Return some or all of a record's fields as a write would store them, for comparing with what is stored."""
        return dict(self._redactor.data(fields))

    def note_redacted(self, kinds: Iterable[str]) -> None:
        """Have the session's notice name secrets that were taken out elsewhere."""
        self._redactor.kinds.update(dict.fromkeys(kinds))

    def add(
        self,
        record: Flat,
        *,
        area: str | None = None,
        dated: bool = True,
        like: Opened | None = None,
        drafted: Drafted | None = None,
    ) -> str:
        """Write a new record, never over another, and return its id. Undated, it gets today's date.

        `like` is the text it came from, whose comments and layout are kept. `drafted` saves working out its file.
        """
        with self.session():
            if record.get("private") and not self._allow_private:
                raise InvalidRecordError([Problem("records cannot be added here", field="private")])
            record = drafted.record if drafted else scrub_record(self._redactor, record)
            if dated and not date_of(record):
                record = parse_record(Document(record | {DATE_FIELDS[record["type"]][0]: format_time(self.now)})).record
            id = record["id"] or self._names.new_id(record, self.now, sequential=self._config().ids == "sequential")
            record = self._names.with_full_links(record | {"id": id})
            self._names.refuse_taken(id)
            refuse_circle(self._names, record)
            path = self.home_of(record, area and self._redactor.text(area))
            if like:
                text = rewrite_record(like.text, like.record, record, like.path)
                self.store.create(path, scrub_file(self._redactor, path, text, record))
            else:
                self.store.create(path, drafted.text if drafted and drafted.record == record else render_record(record))
            self._names.created[id], self._written = path, True
            return str(id)

    def add_signal(self, signal: Mapping[str, Any], *, private: bool = False) -> str:
        """Write a signal, and return its path. One for a private record is private in any case."""
        with self.session(automatic=True):
            fields = parse_signal(Document({"timestamp": self._next_moment(signal["record"]), **signal}))
            clean = self.scrubbed(fields)
            if clean != fields:
                fields = parse_signal(Document(clean))
            path = signal_path(fields)
            if private or self.is_private(fields["record"]):
                path = self.store.private_path(path)
            elif fields.get("episode"):
                self._names.refuse_private([fields["episode"]])
            self.store.create(path, render({"signal": without_blanks(fields)}))
            self._written = True
            return path

    def open(self, name: str, *, version: str | None = None, exact: bool = False) -> Opened:
        """Return the file that `name` reads as; with `exact`, a repeated episode's own file and not the earliest."""
        id = name if name in self._names.created else self.catalog.resolve(name)
        entry = None if exact else self.catalog.entry(id)
        paths = self.paths_of(entry.record["id"] if entry else id)
        if len(paths) > 1:
            raise InvalidRecordError(
                problem for problem in self.catalog.problems() if problem.path in map(self.store.shown, paths)
            )
        try:
            data = self.store.read(paths[0])
        except FileNotFoundError:
            raise RecordNotFoundError(name) from None
        if version and version != version_of(data):
            raise ConflictError(f"{id} has changed since it was read. Read it again and repeat the change.")
        text = decode_file(data, self.store.shown(paths[0]))
        parsed = parse_file(paths[0], text)
        return Opened(paths[0], text, parsed.record, parsed.fields)

    def save(self, opened: Opened, record: Flat) -> bool:
        """Write the fields that differ from the file's. Returns whether any did."""
        record = scrub_record(self._redactor, record)
        record = self._names.with_full_links(record, {id for id, _ in links_of(opened.record)})
        if bool(record.get("private")) != is_private(opened.path):
            message = "is chosen by `orgmem add --private`, and ends with `orgmem share`"
            raise InvalidRecordError([Problem(message, field="private")])
        if record == opened.record:
            return False
        text = rewrite_record(opened.text, opened.record, record, self.store.shown(opened.path))
        self.replace_text(opened.path, text)
        home = self.home_of(record)
        moves = kind_of(record) is not PROCEDURE and home != self.home_of(opened.record)
        if moves and self.store.move(opened.path, home):
            self._names.created[record["id"]] = home
        return True

    def update(self, name: str, changes: Mapping[str, Any], version: str | None = None) -> bool:
        """Apply a person's changes to a record. Return whether any field differs."""
        with self.session():
            opened = self.open(name, version=version)
            record = changed(opened.record, changes, opened.fields)
            self.check_edit(opened.record, record)
            return self.save(opened, record)

    def check_edit(self, old: Flat, new: Flat) -> None:
        """Raise InvalidRecordError if a person's edit breaks a rule that concerns other records."""
        refuse_unsound_successor(self._names, old, new)
        if new.get("supersededBy") != old.get("supersededBy"):
            refuse_circle(self._names, self._names.with_full_links(new, {id for id, _ in links_of(old)}))

    def replace_text(self, path: str, text: str) -> None:
        """Write text that is known to be a valid record over a file."""
        with self.session():
            typed = parse_file(path, text).record
            if not is_private(path):
                self._names.refuse_private(id for id, _ in links_of(typed))
            if typed["status"] == "superseded":
                refuse_circle(self._names, typed)
            record = scrub_record(self._redactor, typed)
            if record != typed:
                text = rewrite_record(text, typed, record, self.store.shown(path))
            text = scrub_file(self._redactor, path, text, record)
            self._copies.keep(record["id"], path)
            self.store.replace(path, text)
            self._written = True

    def delete(self, name: str, version: str | None = None) -> None:
        """Remove a record's file, even a broken one, and those of the twins that read as that record.

        A twin's own id names its file alone.
        """
        with self.session():
            try:
                opened = self.open(name, version=version, exact=True)
            except InvalidRecordError:
                self._delete_broken(name, version)
                return
            id = opened.record["id"]
            entry = self.catalog.entry(id)
            twins = entry.record.get("duplicates", ()) if entry and entry.record["id"] == id else ()
            for file in [opened, *(self.open(twin, exact=True) for twin in twins)]:
                self._remove(file.record["id"], file.path)

    def _delete_broken(self, name: str, version: str | None) -> None:
        file = read_file(self.catalog, self.store, name)
        id = PurePosixPath(file.path).stem
        if id != name or self.catalog.has(name):
            self.open(name, exact=True)  # raises why it cannot be told which file is meant
        if version and version != file.version:
            raise ConflictError(f"{id} has changed since it was read. Read it again and repeat the change.")
        self._remove(id, file.path.removeprefix(f"{STORE}/"))

    def _remove(self, id: str, path: str) -> None:
        self._copies.keep(id, path)
        self.store.remove(path)
        self._written = True

    def put_back(self, texts: Mapping[str, str | None]) -> None:
        """Give files the texts that they had before a change, unchecked. None removes a file."""
        with self.session():
            for path, text in texts.items():
                if text is not None:
                    self.store.replace(path, text)
            for path, text in texts.items():
                if text is None:
                    self.store.remove(path)
            self._written = True

    def link(self, first: str, second: str) -> bool:
        """Relate two records. One file names the other; the backlink is found by reading."""
        with self.session():
            opened, target = self._pair(first, second)
            if target["id"] in opened.record["related"] or opened.record["id"] in target["related"]:
                return False
            if target.get("private") and not opened.record.get("private"):
                opened, target = self._pair(second, first)
            return self.save(opened, opened.record | {"related": [*opened.record["related"], target["id"]]})

    def supersede(self, old: str, new: str) -> None:
        with self.session():
            opened, successor = self._pair(old, new)
            self.save(opened, opened.record | {"status": "superseded", "supersededBy": successor["id"]})

    def paths_of(self, id: str) -> list[str]:
        return self._names.paths_of(id)

    def is_private(self, id: str) -> bool:
        return self._names.is_private(id)

    def home_of(self, record: Flat, area: str | None = None) -> str:
        path = home_of(record, area)
        return self.store.private_path(path) if record.get("private") else path

    def _report(self) -> None:
        if self._redactor.kinds:
            self._cache.reporter.notice(f"Redacted: {', '.join(self._redactor.kinds)}.")
        missing = self._names.missing
        if missing:
            more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
            self._cache.reporter.notice(f"Linked to what does not exist: {', '.join(missing[:3])}{more}.")

    def _refresh_indexes(self, *, automatic: bool) -> None:
        """Bring the indexes up to date, and only tell of a fault.

        The change is made by now. An error would have the user make it a second time.
        """
        try:
            if automatic:
                self._cache.read(lambda _: None, quiet=True)
            else:
                self._cache.write_json_indexes()
        except (StoreError, sqlite3.Error) as error:
            self._cache.reporter.notice(f"The change is saved, but not yet indexed. {error}")

    def _next_moment(self, id: str) -> datetime:
        """Return the time for a new signal. Verdicts apply in time order, so two within one second must not tie."""
        now = self.now
        times = (datetime.fromisoformat(signal["timestamp"]) for signal in self.catalog.signals([id]))
        ties = [time for time in times if now <= time < now + timedelta(seconds=1)]
        return max(ties) + timedelta(milliseconds=1) if ties else now

    def _pair(self, first: str, second: str) -> tuple[Opened, Flat]:
        opened, other = self.open(first), self.open(second).record
        if other["id"] == opened.record["id"]:
            raise InvalidRecordError([Problem(f"Both ids name {other['id']}; give two different records.")])
        return opened, other


def changed(record: Flat, changes: Mapping[str, Any], fields: Document) -> Flat:
    """Return a record with a person's changes. A confidence that they set is the author's from now on.

    Naming a successor supersedes the record, unless the changes give a status too. Making it active again drops
    its successor.
    """
    result, sets_confidence = apply_changes(record, changes, fields)
    if sets_confidence:
        result.pop("statedConfidence", None)
    has_new_successor = result.get("supersededBy") not in (None, "", record.get("supersededBy"))
    if has_new_successor and result["status"] == "active" and "status" not in changes:
        result["status"] = "superseded"
    if record["status"] == "superseded" and result["status"] == "active" and not has_new_successor:
        result.pop("supersededBy", None)
    return result


def _probed(catalog: Catalog) -> Catalog:
    catalog.probe()
    return catalog
