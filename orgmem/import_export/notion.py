"""A Notion export holds each row of a database as a page, in `NAME.csv` and in `NAME_all.csv`. It is one record.

The page is the one that is imported, since it has the row's properties and its text.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from orgmem.import_export.structured import Item
from orgmem.records.document import Document
from orgmem.records.kinds import find_kind
from orgmem.records.shapes import NAMING_FIELD

_DATABASE = re.compile(r"((.+) [0-9a-f]{32})(?:_all)?\.csv")


class NotionExport:
    """`kinds` gathers, as the rows are read, what kind of record the row of each page says that it is."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = set(files)
        self._pages: dict[Path, list[Path]] = {}
        for file in files:
            if file.suffix == ".md":
                self._pages.setdefault(file.parent, []).append(file)
        self.kinds: dict[Path, str] = {}

    def is_repeated(self, file: Path) -> bool:
        """Tell whether a file is one view of a database, beside the file with all its rows."""
        return bool(_DATABASE.fullmatch(file.name)) and file.with_name(f"{file.stem}_all.csv") in self._files

    def without_pages(self, table: Path, rows: Iterable[Item]) -> Iterator[Item]:
        """Yield the rows of a spreadsheet, less those that are also a page of this import."""
        named = _DATABASE.fullmatch(table.name)
        by_title: dict[str, list[Path]] = {}
        for folder in named.groups() if named else ():
            for page in self._pages.get(table.with_name(folder), ()):
                by_title.setdefault(_title_of(page), []).append(page)
        for row in rows:
            pages = by_title.get(_title_in(row.data)) if by_title and isinstance(row, Document) else None
            if not (pages and isinstance(row, Document)):
                yield row
                continue
            page = pages.pop()
            kind = _kind_stated_by(row.data)
            if kind:
                self.kinds[page] = kind


def _title_of(page: Path) -> str:
    """Return a page's first heading. Its file's name may be cut short."""
    with suppress(OSError), page.open(encoding="utf-8-sig", errors="replace") as text:
        return " ".join(text.readline(1000).removeprefix("# ").split())
    return ""


def _title_in(row: Any) -> str:
    kind = find_kind(row["type"])
    value: object = row
    for key in NAMING_FIELD[kind] if kind else ():
        value = value.get(key, "") if isinstance(value, dict) else value
    return " ".join(str(value).split())


def _kind_stated_by(row: Any) -> str:
    """Return the kind that a row states, by a type or a root cause. Other pages are told by their headings."""
    episode_type = str(row.get("episodeType", "")).lower()
    return episode_type if episode_type != "failure" or "learning" in row else ""
