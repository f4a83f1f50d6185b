"""JSON and JSON Lines to documents that know their lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import TOO_DEEP, Document, Place
from orgmem.records.kinds import fold
from orgmem.records.scalars import Unquoted

# Marks the line of a repeated key, so that only the record around it is refused. No folded key holds a space.
_REPEATED = "repeated key"
# An unclosed string matches too, or every escaped quote in it would start another search to the end.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_TOKEN = re.compile(rf"{_STRING}(?:\s*:)?|[][{{}},]")
_COMMENT_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*[]}}])", re.DOTALL)
_VALUE_START = re.compile(r"[^\s,]")
_NEW_ENTRY = re.compile(r"""(?<=\n)(?=[^\s\]}"])|(?<=\}\n)(?=[ \t]+\{)""")
_OBJECT_A_LINE = re.compile(r"\s*\{.*\}[ \t,]*\n\s*\{")
_ARRAY_OVER_LINES = re.compile(r"\s*\[(?!.*\][ \t]*$)", re.MULTILINE)

# Decimals stay as typed, so that `"version": 1.10` keeps its zero.
_DECODER = json.JSONDecoder(parse_float=Unquoted, parse_constant=Unquoted, strict=False)


def read_json(text: str, path: str, *, by_line: bool) -> Iterator[Document | InvalidRecordError]:
    """Yield one value, or several in a row. In JSON Lines, a fault costs only its own line."""
    by_line = bool(by_line or _OBJECT_A_LINE.match(text)) and not _ARRAY_OVER_LINES.match(text)
    line = 1
    for entry in _NEW_ENTRY.split(text) if by_line else [text]:
        try:
            yield from _values(entry.rstrip(), path, line)
        except InvalidRecordError as error:
            yield error
        line += entry.count("\n")


def repeated_keys(document: Document) -> list[Problem]:
    """Return a problem for each repeated key.

    The `json` module keeps the last of two equal keys, which would lose the first unnoticed.
    """
    return [
        Problem("duplicate key; keep one", document.path, line, ".".join(map(str, place[:-2] + place[-1:])))
        for place, line in document.lines.items()
        if place[-2:-1] == (_REPEATED,)
    ]


def _values(text: str, path: str, first_line: int) -> Iterator[Document]:
    text = _COMMENT_OR_TRAILING_COMMA.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    line, start, end = first_line, 0, 0
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            data, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            message = f"invalid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}"
            raise InvalidRecordError([Problem(message, path, first_line + error.lineno - 1)]) from None
        except RecursionError:
            raise InvalidRecordError([Problem(TOO_DEEP, path, line)]) from None
        except ValueError as error:
            raise InvalidRecordError([Problem(f"invalid JSON: {error}", path, line)]) from None
        yield Document(data, path, _lines_of(text[start:end], line))


def _lines_of(value: str, line: int) -> dict[Place, int]:
    """Return the line of every key and item of a valid JSON value."""
    lines: dict[Place, int] = {(): line}
    place: list[str | int] = []
    keys: list[set[str]] = []
    counted = 0
    for token in _TOKEN.finditer(value):
        line += value.count("\n", counted, token.start())
        counted, word = token.start(), token[0]
        if word in "]}":
            del place[-1], keys[-1]
        elif word == ",":
            if isinstance(place[-1], int):
                place[-1] += 1
        elif word.endswith(":"):
            key = _DECODER.decode(word[:-1])
            if key in keys[-1]:
                lines[(*place[:-1], _REPEATED, key)] = line
            keys[-1].add(key)
            place[-1] = fold(key)
            lines[tuple(place)] = line
        else:
            lines.setdefault(tuple(place), line)
            if word in "[{":
                place.append(0 if word == "[" else "")
                keys.append(set())
    return lines
