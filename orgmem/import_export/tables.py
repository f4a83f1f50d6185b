"""CSV and TSV, as spreadsheets save them, to one document a row."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from orgmem.errors import InvalidRecordError, Problem
from orgmem.import_export.columns import columns_for, kind_of_table, known_columns
from orgmem.import_export.row_types import type_named
from orgmem.import_export.structured import Item
from orgmem.records.dates import DATE_FIELDS
from orgmem.records.document import Document
from orgmem.records.kinds import EPISODE, EPISODE_TYPES, KINDS, STATUSES, Kind, find_kind, fold, fold_value
from orgmem.records.shapes import NAMING_FIELD
from orgmem.reporting import count
from orgmem.store.yaml.reader import check_no_conflict
from orgmem.text.quoting import quoted_start

_DELIMITERS = ",\t;|，"
_HEADER_WITHIN = 20
_MAX_REMARKS = 10
_NOTHING = ("", "-", "—", "n/a", "na", "null", "none", "#n/a", "无")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d\d)\b(.*)", re.DOTALL)
_SERIAL_DAY = re.compile(r"[2-6]\d{4}(\.\d+)?")
_ONE_A_LINE = ("steps", "prerequisites", "applications", "paths", "failedTests")
_LIST_MARK = re.compile(r"^\s*(?:[-*•]\s+|\d+[.)]\s+|\d+、)")
_ESCAPED_FORMULA = re.compile(r"^'(?='*[\s=+@＝＋－＠-])")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(
    text: str, path: str, source: str, default: Kind | None, episode_type: str, notice: Callable[[str], object]
) -> Iterator[Item]:
    """Yield a document for each row of a spreadsheet.

    `source` is the file's lasting name, from which ids derive. With no kind given or shown, rows are episodes.
    """
    try:
        check_no_conflict(text, path)
        header, rows = _parse(text, path)
    except InvalidRecordError as error:
        yield error
        return
    table = _Table(header, rows, path, source, episode_type)
    kind = default or kind_of_table(header)
    for row in rows:
        try:
            yield table.document(row, kind)
        except InvalidRecordError as error:
            yield error
    for remark, rows_with_it in table.remarks.most_common(_MAX_REMARKS):
        notice(f"{path}, {count(rows_with_it, 'row')}: {remark}.")
    if len(table.remarks) > _MAX_REMARKS:
        notice(f"{path}: {len(table.remarks) - _MAX_REMARKS:,} more types were not understood.")


def _parse(text: str, path: str) -> tuple[list[str], list[_Row]]:
    """Return a table's header and rows.

    The header is the row that names most known columns, so titles above it and Excel's `sep=` are passed over.
    """
    csv.field_size_limit(1 << 30)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    candidates = [
        (known_columns(row.cells), -row.line, delimiter)
        for delimiter in _DELIMITERS
        for row, _ in zip(_rows(text[:100_000], delimiter), range(_HEADER_WITHIN), strict=False)
    ]
    known, line, delimiter = max(candidates, key=lambda one: one[:2], default=(0, 0, ","))
    if not known:
        message = "has no heading row with a column such as title, summary or description"
        raise InvalidRecordError([Problem(message, path, 1)])
    header, *rows = (row for row in _rows(text, delimiter) if row.line >= -line)
    last = rows[-1] if rows else header
    if sum(cell.count("\n") for cell in last.cells) and text.count('"') % 2 and text.rstrip().endswith(last.cells[-1]):
        raise InvalidRecordError([Problem("a quote opens here and never closes", path, last.line)])
    return header.cells, [row for row in rows if row.cells != header.cells and not _is_trimming(row)]


def _is_trimming(row: _Row) -> bool:
    """Tell whether a row is no record: a sum under the table, or the end of a pasted code block."""
    return fold(next(filter(None, row.cells))).rstrip(":：") in ("total", "grandtotal", "合计", "总计", "```")


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield _Row(line, cells)
        line = reader.line_num + 1


class _Table:
    def __init__(self, header: list[str], rows: list[_Row], path: str, source: str, episode_type: str) -> None:
        self._header, self._path, self._source, self._episode_type = header, path, source, episode_type
        self._columns = {kind: columns_for(header, kind) for kind in KINDS}
        self._day_first = cache(lambda n: _day_comes_first(row.cells[n] for row in rows if n < len(row.cells)))
        self._identities: Counter[str] = Counter()
        self.remarks: Counter[str] = Counter()
        """What was made of the types that were not plain, each with its number of rows."""

    def document(self, row: _Row, kind: Kind) -> Document:
        if any(row.cells[len(self._header) :]):
            message = f"has {len(row.cells)} cells under {len(self._header)} headings; is a quote missing?"
            raise InvalidRecordError([Problem(message, self._path, row.line)])
        kind, subtype = self._type_of(row, kind)
        data: dict[str, Any] = {"type": kind.type}
        cells = enumerate(zip(self._columns[kind], row.cells, strict=False))
        filled = [(column, field, cell) for column, (field, cell) in cells if cell.casefold() not in _NOTHING]
        # An "Event" or "Context" column must not take the place of the fields inside it.
        parents = {field.rpartition(".")[0] for _, field, _ in filled}
        for column, field, cell in filled:
            name = f"{field} (column)" if field in parents else field
            self._put(data, kind, name, _ESCAPED_FORMULA.sub("", cell), column)
        if kind is EPISODE:
            data.setdefault("episodeType", subtype or self._episode_type)
        elif subtype:
            data.setdefault("category", subtype)
        digest = _digest(json.dumps(data, sort_keys=True))
        data["id"] = self._id(data, kind)
        source = data.setdefault("source", {})
        if isinstance(source, dict) and source.keys() <= {"url"}:
            source |= {"path": self._source, "digest": digest}
        return Document(data, self._path, {(): row.line})

    def _type_of(self, row: _Row, kind: Kind) -> tuple[Kind, str]:
        """Return a row's kind, and its episode type or category if it states one."""
        cell = dict(zip(self._columns[kind], row.cells, strict=False)).get("type", "")
        if cell.casefold() in _NOTHING:
            return kind, ""
        named = type_named(cell)
        word = quoted_start(cell, 40)
        if not named:
            stored_as = self._episode_type if kind is EPISODE else kind.name
            way_out = "correct the sheet, or give --as"
            self.remarks[
                f"the type {word} is not understood, so it is stored as a tag of a {stored_as}; {way_out}"
            ] += 1
            return kind, ""
        if named.is_guessed:
            self.remarks[f"the type {word} is read as {named.subtype or named.kind.name}"] += 1
        return named.kind, named.subtype

    def _put(self, data: dict[str, Any], kind: Kind, field: str, cell: str, column: int) -> None:
        value: Any = cell
        if field == "type":
            if find_kind(cell):
                return
            field = "episodeType" if kind is EPISODE and _is_one_of(cell, EPISODE_TYPES) else "tags"
            value = cell.rstrip(".。")
        elif field == "status" and not _is_one_of(cell, STATUSES):
            field = "state"  # "Resolved" is the incident's state, not the record's
        if field in DATE_FIELDS[kind.type]:
            value = _date(cell, self._day_first(column))
        elif cell[:1] in "[{" and field in ("steps", "evidence"):
            with suppress(ValueError, RecursionError):
                value = json.loads(cell)
        if value is cell and field in (*_ONE_A_LINE, "guard.paths", "source.similar"):
            value = [_LIST_MARK.sub("", line).strip() for line in cell.split("\n")]
        parent, _, key = field.rpartition(".")
        target = data.setdefault(parent, {}) if parent else data
        if not isinstance(target, dict):
            target, key = data, field
        if isinstance(target.get(key), str) and isinstance(value, str):
            value = target[key] + (", " if key == "tags" else "\n\n") + value
        elif isinstance(target.get(key), list) and isinstance(value, list):
            value = target[key] + value
        target[key] = value

    def _id(self, data: dict[str, Any], kind: Kind) -> str:
        """Return a row's own id, else one from its title and date, so that a corrected row updates its record."""
        prefix = f"{kind.prefix}-{_slug(PurePosixPath(self._source).stem)[:30]}"
        own = _slug(str(data.get("id", "")))
        if own:
            return f"{prefix}-{own}-{_digest(self._source)[:5]}" if own.isdigit() else own
        parent, key = ("", *NAMING_FIELD[kind])[-2:]
        holder = data.get(parent, {}) if parent else data
        identity = str([self._source, holder.get(key) if isinstance(holder, dict) else holder, data.get("timestamp")])
        self._identities[identity] += 1
        return f"{prefix}-{_digest(f'{identity}{self._identities[identity]}')}"


def _day_comes_first(cells: Iterator[str]) -> bool | None:
    """Tell whether a column's dates have the day first.

    One `25/03/2026` settles a whole column. None if nothing does, or it holds both orders.
    """
    dates = [(int(match[1]), int(match[3])) for cell in cells if (match := _DAY_AND_MONTH.fullmatch(cell))]
    day_first, month_first = any(first > 12 for first, _ in dates), any(second > 12 for _, second in dates)
    return None if day_first == month_first else day_first


def _date(cell: str, day_first: bool | None) -> str:
    if _SERIAL_DAY.fullmatch(cell):  # a date cell that lost its format
        return (datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=round(float(cell) * 86400))).isoformat()
    if day_first is not None and (match := _DAY_AND_MONTH.fullmatch(cell)):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        return f"{match[4] if len(match[4]) == 4 else '20' + match[4]}-{month:0>2}-{day:0>2}{match[5]}"
    return cell


def _is_one_of(word: str, choices: Sequence[str]) -> bool:
    return fold_value(word) in map(fold, choices)


def _slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip("-.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]
