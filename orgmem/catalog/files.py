"""`catalog.files`: what the store's files say, less secrets, with no signals applied and no repeats read as one."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from orgmem.catalog.tables import Tables, decode_path
from orgmem.records.kinds import Flat
from orgmem.records.runs import OpenTest


class File(NamedTuple):
    path: str  # inside the store; for a folded signal, the one that its own file had
    content: Flat


def _path_of(file: File) -> str:
    return file.path


class Files:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def paths(self) -> list[str]:
        return list(map(decode_path, self._tables.column("SELECT path FROM files")))

    def own_paths(self) -> list[str]:
        """Return the paths of records, signals and broken files, but not of other tools' files."""
        sql = "SELECT path FROM files WHERE coalesce(id, signal_for, problems) IS NOT NULL"
        return list(map(decode_path, self._tables.column(sql)))

    def records(self) -> list[File]:
        """Return the records' files, by path. Several may claim one id."""
        return self._where("id NOT NULL ORDER BY path")

    def signals(self) -> list[File]:
        """Return the signals, by path."""
        return sorted(self._signals("1", "1"), key=_path_of)

    def folded(self) -> dict[str, Flat]:
        """Return the signals in folded files, by name, whether or not their own files are still there."""
        return dict(self._signals("folded_in != x''", "1"))

    def signals_for(self, id: str) -> list[File]:
        return self._signals("record = ?", "1", id)

    def signals_naming(self, id: str) -> list[File]:
        """Return the signals that name an id in any field."""
        return self._signals("1", "instr(data, ?)", json.dumps(id, ensure_ascii=False))

    def signalled_ids(self, prefix: str = "") -> list[str]:
        """Tell whether or not a record still has them."""
        sql = "SELECT record FROM signals WHERE record >= ? AND record < ?"
        return self._tables.column(sql, prefix, prefix + "\U0010ffff")

    def with_id(self, id: str) -> list[Flat]:
        return [file.content for file in self._where("id = ?", id)]

    def with_identity(self, identity: str) -> list[Flat]:
        """Return the team's episodes of one failure."""
        return [file.content for file in self._where("fingerprint = ?", identity)]

    def imported(self) -> list[Flat]:
        """Return the records that an import gave their ids, by path."""
        return [file.content for file in self._where("json_extract(data, '$.imported.key') NOT NULL ORDER BY path")]

    def signals_of_kind(self, kind: str) -> list[Flat]:
        return [file.content for file in self._signals("1", "json_extract(data, '$.kind') = ?", kind)]

    def fixes_of(self, paths: Sequence[str]) -> list[Flat]:
        """Return the `fixed` signals of the active failures that concern any of these files."""
        labelled = "SELECT id FROM labels WHERE field = 'paths' AND value IN (SELECT value FROM json_each(?))"
        active = f"SELECT id FROM records WHERE status != 'archived' AND id IN ({labelled})"
        among = f"record IN (SELECT id FROM names WHERE reads_as IN ({active}))"
        return [
            file.content for file in self._signals(among, "json_extract(data, '$.kind') = 'fixed'", json.dumps(paths))
        ]

    def open_tests(self, branch: str) -> list[OpenTest]:
        """Return the tests of this branch's red runs that no later run has answered."""
        return list(map(OpenTest._make, self._tables.rows("SELECT * FROM open_tests WHERE branch = ?", branch)))

    def _signals(self, among: str, condition: str, *arguments: object) -> list[File]:
        """Return the signals, each once: its own file has the last word, and then the first folded file
        that holds it.
        """
        sql = f"SELECT name, data, min(folded_in) FROM signals WHERE {among} GROUP BY record, name HAVING {condition}"
        return [
            File(decode_path(name), self._tables.fields(data)) for name, data, _ in self._tables.rows(sql, *arguments)
        ]

    def _where(self, condition: str, *arguments: object) -> list[File]:
        rows = self._tables.rows(
            f"SELECT path, data FROM contents JOIN files USING (path) WHERE {condition}", *arguments
        )
        return [File(decode_path(path), self._tables.fields(data)) for path, data in rows]
