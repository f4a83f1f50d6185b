"""The file that a month's signals are folded into: JSON, and so YAML, with one signal on each line.

Each signal keeps the path of its own file as its name, and so counts once however many files hold it. No line
is like one of a signal's own file, or git would take folding for renaming, and two folds would conflict.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.store.yaml.plain import NotPlainError

KEY, VERSION = "foldedSignals", 1
OPENING, CLOSING = f'{{"{KEY}": {VERSION}, "signals": {{\n'.encode(), b"\n}}\n"
BETWEEN = b",\n"
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SURROGATE = re.compile(rb"\\u[dD]")
_ROOM = MAX_RECORD_BYTES * 9 // 10  # git may lengthen each line's ending


def folded_files(signals: Mapping[str, Flat]) -> Iterator[bytes]:
    """Return as few files as the limit on their size allows. The same signals give the same bytes."""
    lines: list[bytes] = []
    size = 0
    for name, signal in sorted(signals.items()):
        line = _line(name, signal)
        if lines and size + len(line) > _ROOM:
            yield OPENING + BETWEEN.join(lines) + CLOSING
            lines, size = [], 0
        lines.append(line)
        size += len(line) + len(BETWEEN)
    if lines:
        yield OPENING + BETWEEN.join(lines) + CLOSING


def one_file(signals: Mapping[str, Flat]) -> bytes:
    """Return the content of a file with all of these signals, for rewriting the file that they came from."""
    return OPENING + BETWEEN.join(_line(name, signal) for name, signal in sorted(signals.items())) + CLOSING


def _line(name: str, signal: Flat) -> bytes:
    fields = {key: value for key, value in signal.items() if value != [] or key in ("tests", "paths")}
    text = json.dumps({name: fields}, ensure_ascii=False)[1:-1]
    return _NOT_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def plain_entries(data: bytes, holding: bytes = b"") -> dict[str, Any]:
    """Return unchecked fields by name, from the lines `holding` some bytes. Raises NotPlainError for another layout."""
    data = data.replace(b"\r\n", b"\n")
    if not (data.startswith(OPENING) and data.endswith(CLOSING)) or _SURROGATE.search(data):
        raise NotPlainError
    lines = data[len(OPENING) : -len(CLOSING)].split(BETWEEN)
    if data.count(b"\n") != len(lines) + 2:
        raise NotPlainError
    try:
        entries: dict[str, Any] = json.loads(
            (b"{%b}" % BETWEEN.join(line for line in lines if holding in line)).decode()
        )
    except (ValueError, RecursionError):
        raise NotPlainError from None
    return entries
