"""Every version of one record: its commits, the copies that the editor kept, and the file as it is."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.editing.copies import Copy, copied_ids, copies_of
from orgmem.errors import AmbiguousIdError, InvalidRecordError, Problem, RecordNotFoundError
from orgmem.record_history.commits import StoreHistory, Touch
from orgmem.records.document import TOO_BIG
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.records.text import title_of
from orgmem.store.file_text import decode_file
from orgmem.store.files import Store
from orgmem.store.layout import SIGNALS, STORE
from orgmem.store.loading import parse_file
from orgmem.text.lines import storable

UNCOMMITTED = "uncommitted"


class Version(NamedTuple):
    """`data` is None where the record was deleted."""

    name: str
    path: str
    data: bytes | None
    date: str = ""
    touch: Touch | None = None

    def parse(self) -> Flat:
        """Return this version's record. Raises InvalidRecordError."""
        if len(self.data or b"") > MAX_RECORD_BYTES:
            raise InvalidRecordError([Problem(f"is {TOO_BIG}", Store.shown(self.path), 1)])
        return parse_file(self.path, decode_file(self.data or b"", Store.shown(self.path))).record

    def record(self) -> Flat | None:
        with suppress(InvalidRecordError):
            return self.parse()
        return None

    def same_text(self, other: Version) -> bool:
        """Tell whether two versions have the same text. Git may convert line ends on checkout."""
        return (self.data and self.data.replace(b"\r\n", b"\n")) == (other.data and other.data.replace(b"\r\n", b"\n"))


class Timeline:
    """`versions` are oldest first, and end with the state of the work tree. `path` is None if there is no file."""

    def __init__(self, store: Store, catalog: Catalog, name: str, *, private: bool) -> None:
        self.history, self._store, self._private = StoreHistory(store), store, private
        self.repository = self.history.repository
        self.id, self.path = self._identify(catalog, storable(name.strip()))
        self._stems = {self.id, PurePosixPath(self.path or f"{self.id}.yaml").stem}
        self.commits = self.committed() or self._committed_under_another_name()
        self.versions = self._with_copies(self.commits)
        if not self.versions and not self.path:
            raise RecordNotFoundError(name)
        self._add_work_tree()

    def committed(self, start: str = "") -> list[Version]:
        """Return the versions that lead up to a commit, by default HEAD."""
        trail = self.history.trail(self._stems, self._same_record, start)
        blobs = self.repository.blobs(touch.blob for touch in trail)
        return [Version(touch.commit[:10], touch.path, blobs.get(touch.blob), touch.date, touch) for touch in trail][
            ::-1
        ]

    def _identify(self, catalog: Catalog, name: str) -> tuple[str, str | None]:
        """Return the id of the record that a name means, and the path of its file if it still has one.

        As elsewhere an exact id wins over the start of one, but deleted records and broken files count too.
        """
        broken_files = _broken_files(catalog)
        if not name or not name.isprintable() or "/" in name:
            raise RecordNotFoundError(name)
        is_exact = bool(catalog.paths_of(name)) or name in broken_files
        ids = [name] if is_exact else self._ids_starting(catalog, name, broken_files)
        if len(ids) > 1:
            raise AmbiguousIdError(name, ids)
        id = ids[0] if ids else catalog.resolve(name)

        paths = catalog.paths_of(id)
        if len(paths) > 1:  # several files claim the id, which the catalog lists among its problems
            shown_paths = [Store.shown(path) for path in paths]
            raise InvalidRecordError(problem for problem in catalog.problems() if problem.path in shown_paths)
        path = paths[0] if paths else broken_files.get(id)
        return id, path

    def _ids_starting(self, catalog: Catalog, name: str, broken: dict[str, str]) -> list[str]:
        copied = copied_ids(self._store, private=self._private)
        known = {*catalog.ids_starting(name), *broken, *copied, *self.history.stems_starting(name)}
        ids = {id for id in known if id.startswith(name)} or set(self._files_by_id(name))
        return [name] if name in ids else sorted(ids)

    def _files_by_id(self, prefix: str) -> dict[str, str]:
        """Return a slower search, by content, for a record whose file is not named after its id."""
        touches = self.history.mentioning(prefix)[::-1]
        blobs = self.repository.blobs(touch.blob for touch in touches)
        records = ((Version("", touch.path, blobs.get(touch.blob)).record(), touch.path) for touch in touches)
        return {record["id"]: path for record, path in records if record and record["id"].startswith(prefix)}

    def _committed_under_another_name(self) -> list[Version]:
        path = self._files_by_id(self.id).get(self.id)
        if not path:
            return []
        self._stems.add(PurePosixPath(path).stem)
        return self.committed()

    def _same_record(self, removed: Touch, added: Touch) -> bool:
        if PurePosixPath(removed.path).stem == PurePosixPath(added.path).stem:
            return True
        blobs = self.repository.blobs([removed.parent_blobs[0], added.blob])
        old = Version("", removed.path, blobs.get(removed.parent_blobs[0])).record()
        new = Version("", added.path, blobs.get(added.blob)).record()
        return bool(old and new and (old["id"] == new["id"] or title_of(old) == title_of(new)))

    def _with_copies(self, commits: list[Version]) -> list[Version]:
        """Insert the kept copies among the versions. Each copy goes before the first commit that was made after it."""
        copies = copies_of(self._store, self.id, private=self._private)
        places = {key: self._place_of(copy, commits) for key, copy in {(c.head, c.branch): c for c in copies}.items()}
        versions: list[Version] = []
        for place, commit in enumerate([*commits, None]):
            for copy in (copy for copy in copies if places[copy.head, copy.branch] == place):
                version = Version(copy.name, copy.path, copy.data, _time(copy.written))
                if not (versions and versions[-1].same_text(version)):
                    versions.append(version)
            if commit:
                if versions and not versions[-1].touch and versions[-1].same_text(commit):
                    versions.pop()
                versions.append(commit)
        return versions

    def _place_of(self, copy: Copy, commits: list[Version]) -> int | None:
        """Return a copy's place among the versions, or none for a copy that belongs to another branch's line of
        changes.
        """
        if not commits or not copy.head:
            return 0
        head = self.history.head
        if copy.branch != head.ref and not self.repository.is_ancestor(copy.head, head.commit):
            return None
        later = self.history.commits_since(copy.head)
        places = (
            n for n, version in enumerate(commits) if later is None or (version.touch and version.touch.commit in later)
        )
        return next(places, len(commits))

    def _add_work_tree(self) -> None:
        if self.path:
            data = self._store.read(self.path)
            now = Version(UNCOMMITTED, self.path, data, _time((self._store.folder / self.path).stat().st_mtime))
        else:
            now = Version(UNCOMMITTED, self.versions[-1].path, None)
        if not (self.versions and self.versions[-1].same_text(now) and self.versions[-1].path == now.path):
            self.versions.append(now)
        elif not self.versions[-1].touch:
            self.versions[-1] = now


def _broken_files(catalog: Catalog) -> dict[str, str]:
    """Return the paths of the files with errors, other than signals, by the id that each file's name suggests."""
    paths = {}
    for problem in catalog.problems():
        path = problem.path.removeprefix(f"{STORE}/")
        if problem.severity == "error" and not path.startswith(f"{SIGNALS}/"):
            paths[PurePosixPath(path).stem] = path
    return paths


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="seconds")
