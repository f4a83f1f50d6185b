"""What `push` and `pull` share: the remote, and the files that may travel."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from orgmem.errors import InvalidQueryError
from orgmem.forges.markers import in_ci
from orgmem.git.remote import Remote
from orgmem.records.kinds import Flat, kind_of
from orgmem.records.text import title_of
from orgmem.review_branch.results import Transfer, Transferred
from orgmem.review_branch.summary import Section, summarise
from orgmem.store.file_text import decode_file
from orgmem.store.files import OWN_FOLDERS, Store

if TYPE_CHECKING:
    from orgmem.catalog.catalog import Catalog
    from orgmem.services import Services

_TRANSFER_SECONDS = 600
# No hidden file, no `..`, and nothing that Windows would read as a drive or a separator.
_MEMORY_FILE = re.compile(rf"({'|'.join(OWN_FOLDERS)})(/[^./\\:\0-\x1f][^/\\:\0-\x1f]*)+\.(?i:ya?ml)")


class _File(NamedTuple):
    data: bytes
    text: str
    content: Flat
    is_signal: bool


class Batch:
    """Valid files by their path in the store, and the reason for each that was turned away."""

    def __init__(self) -> None:
        self.files: dict[str, _File] = {}
        self.skipped: dict[str, str] = {}
        self.titles: dict[str, str] = {}

    def add(self, path: str, data: bytes) -> None:
        from orgmem.catalog.redacting import Door
        from orgmem.store.loading import load

        loaded = Door().file(load(path, data))
        content = loaded.record or loaded.signal
        if content:
            self.files[path] = _File(data, decode_file(data), content, not loaded.record)
        elif loaded.folded:
            self.skip(path, "holds folded signals; commit it with the deletion of their own files")
        else:
            self.skip(path, f"is broken: {loaded.problems[0]._replace(path='')}" if loaded.problems else "is no record")

    def skip(self, path: str, reason: str) -> None:
        self.files.pop(path, None)
        self.skipped[Store.shown(path)] = reason

    def untitled(self) -> set[str]:
        """Return the ids of the records that its signals speak of, and whose titles it lacks."""
        own = {record["id"] for record in self._contents(signals=False)}
        return {signal["record"] for signal in self._contents(signals=True)} - own - self.titles.keys()

    def take_titles(self, catalog: Catalog) -> None:
        self.titles |= {id: title_of(entry.record) for id in self.untitled() if (entry := catalog.entry(id))}

    def summary(self) -> tuple[Section, ...]:
        return summarise(self._contents(signals=False), self._contents(signals=True), self.titles)

    def _contents(self, *, signals: bool) -> list[Flat]:
        return [file.content for file in self.files.values() if file.is_signal == signals]

    def report(self, remote: Remote, commit: str = "", *, dry_run: bool) -> Transfer:
        files = [_described(path, file) for path, file in self.files.items()]
        return Transfer(remote.name, remote.branch, files, self.skipped, commit or None, dry_run, self.summary())


def open_remote(services: Services, name: str | None, branch: str | None) -> Remote:
    chosen = branch or services.config.read().review_branch
    remote = Remote(services.store.project, name, chosen, seconds=_TRANSFER_SECONDS, prompts=not in_ci(), in_ci=in_ci())
    if branch and not remote.branch_is_valid:
        raise InvalidQueryError(f"--branch takes a name such as orgmem/review, not {branch!r}.")
    return remote


def store_folder(store: Store, remote: Remote) -> str:
    return store.folder.relative_to(remote.folder).as_posix() + "/"


def memory_files(paths: Iterable[str]) -> list[str]:
    return sorted(filter(_MEMORY_FILE.fullmatch, paths))


def _described(path: str, file: _File) -> Transferred:
    if file.is_signal:
        return Transferred(Store.shown(path), file.content["record"], "signal", file.content["kind"])
    return Transferred(Store.shown(path), file.content["id"], kind_of(file.content).name, title_of(file.content))
