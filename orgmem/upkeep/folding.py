"""Folding old months' signals into one file each, so that a fresh clone has few files to read.

A folded file is named after its content and never removed, and only redacting changes it: branches add such files
and delete single signals, which git merges in any order.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.errors import InvalidRecordError, StoreError
from orgmem.git.repository import Repository
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.store.files import version_of
from orgmem.store.folded import folded_files
from orgmem.store.layout import SIGNALS
from orgmem.store.loading import load, load_plain
from orgmem.store.yaml.plain import NotPlainError
from orgmem.text.secrets.redaction import Redactor

if TYPE_CHECKING:
    from orgmem.services import Services

DUE_AT = 1_000
_SETTLED = timedelta(days=30)  # after a month's end, by when most of its branches are merged
_IN_A_MONTH = re.compile(rf"{SIGNALS}/(\d{{4}}/\d\d)/[ -~\w]+")
_MAX_SIGNAL_BYTES = MAX_RECORD_BYTES // 10


class Folding(NamedTuple):
    """How many signal files each month, such as `2026-01`, has to fold, and the files written if it was `applied`."""

    months: dict[str, int]
    written: list[str]
    applied: bool = False

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def fold_signals(services: Services, *, apply: bool = False) -> Folding:
    """Fold old months' signals into one file each.

    A signal's own file goes only once it is safe in another, so an interrupted fold can simply be run again.
    """
    if not apply:
        return Folding({month.replace("/", "-"): len(signals) for month, signals in _foldable(services)[0].items()}, [])
    store, done = services.store, Folding({}, [], applied=True)
    with services.editor.session(automatic=True):
        months, folded = _foldable(services)
        for month, signals in months.items():
            for data in folded_files({path: one for path, one in signals.items() if path not in folded}):
                path = f"{SIGNALS}/{month}/folded-{version_of(data)}.yaml"
                folded |= load(path, data).folded
                store.create(path, data.decode())
                done.written.append(store.shown(path))
            for path, signal in signals.items():
                if folded.get(path) != signal:
                    raise StoreError(f"{store.shown(path)} does not read the same when folded, so it was kept.")
                store.remove(path)
            done.months[month.replace("/", "-")] = len(signals)
    return done


def _foldable(services: Services) -> tuple[dict[str, dict[str, Flat]], dict[str, Flat]]:
    """Return signals by month and path, and those folded before.

    An uncommitted one is left for `push` and its review.
    """
    paths, folded = services.cache.read(lambda catalog: (catalog.files.paths(), catalog.files.folded()), quiet=True)
    repository, first_open = Repository(services.store.folder), f"{services.clock() - _SETTLED:%Y/%m}"
    tracked = set(repository.tracked([SIGNALS]) if repository.in_git else paths)
    months: dict[str, dict[str, Flat]] = {}
    redactor = Redactor()
    for path in sorted(paths):
        found = _IN_A_MONTH.fullmatch(path)
        if found and found[1] < first_open and (path in tracked or path in folded):
            for signal in _as_written(services, path):
                # One with a secret waits for `check --fix`, so that the secret is not copied into a new file.
                if folded.get(path, signal) == signal and redactor.data(signal) == signal:
                    months.setdefault(found[1], {})[path] = signal
    return months, folded


def _as_written(services: Services, path: str) -> Iterator[Flat]:
    """Return a signal that orgmem wrote, and nothing for a file with a person's comments or layout, which folding would
    lose.
    """
    with suppress(NotPlainError, InvalidRecordError, FileNotFoundError):
        signal = load_plain(path, services.store.read(path, _MAX_SIGNAL_BYTES)).signal
        if signal:
            yield signal
