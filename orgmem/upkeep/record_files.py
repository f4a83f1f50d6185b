"""Every readable record file as it stands, with no signals applied and no duplicate left out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import PurePosixPath
from typing import NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.dates import date_of
from orgmem.records.document import Place
from orgmem.records.ids import date_in_id
from orgmem.records.kinds import EPISODE, Flat, kind_of
from orgmem.store.layout import home_of

_MONTH_FOLDER = re.compile(r"episodes/\d{4}/\d\d")
_INTO_THE_SUFFIX = re.compile(r"(ep|kn|pr)-\d{8}-\d+-\w*")


class StoredRecord(NamedTuple):
    path: str
    record: Flat

    @property
    def id(self) -> str:
        return str(self.record["id"])

    def links(self) -> Iterator[tuple[str, Place]]:
        for position, id in enumerate(self.record["related"]):
            yield id, ("related", position)
        successor = self.record.get("supersededBy")
        if successor:
            yield successor, ("supersededBy",)
        for position, entry in enumerate(() if kind_of(self.record) is EPISODE else self.record["evidence"]):
            if entry.get("episode"):
                yield entry["episode"], ("evidence", position, "episode")

    def globs(self) -> Iterator[tuple[str, Place]]:
        """Check a record against the code it concerns. A retired record may well speak of code that is gone."""
        if self.record["status"] == "active":
            for position, glob in enumerate(self.record["paths"]):
                yield glob, ("paths", position)
            for position, glob in enumerate(self.record.get("guard", {}).get("paths", ())):
                yield glob, ("guard", "paths", position)

    def proper_path(self) -> str:
        """Return where it belongs.

        Below its kind's folder a team may arrange things as it likes, but not by a wrong month.
        """
        file = PurePosixPath(self.path)
        if file.parts[0] != kind_of(self.record).folder or self._in_another_month(str(file.parent)):
            return home_of(self.record)
        return self.path if file.stem == self.id else str(file.with_name(f"{self.id}.yaml"))

    def _in_another_month(self, folder: str) -> bool:
        date = date_of(self.record)
        if not date or not _MONTH_FOLDER.fullmatch(folder):
            return False
        # Dates are kept in UTC, and the author's month may have been another.
        days = (date - timedelta(hours=14), date + timedelta(hours=14), date_in_id(self.id))
        return all(folder != f"episodes/{day:%Y/%m}" for day in days if day)


def record_files(catalog: Catalog) -> list[StoredRecord]:
    return [StoredRecord(*file) for file in catalog.files.records()]


def by_id(files: list[StoredRecord]) -> dict[str, list[StoredRecord]]:
    grouped = defaultdict(list)
    for file in files:
        grouped[file.id].append(file)
    return dict(grouped)


def completions(catalog: Catalog, link: str, own_id: str) -> list[str]:
    """Return the ids that a link may be short for. `kn-1` is not short for `kn-10`."""
    prefix = link if _INTO_THE_SUFFIX.fullmatch(link) else f"{link}-"
    return [id for id in catalog.ids_starting(prefix) if id != own_id]
