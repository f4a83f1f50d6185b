"""YAML, JSON and JSON Lines text to one document a record."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.document import TOO_DEEP, Document, Place
from orgmem.records.kinds import find_kind, fold
from orgmem.records.scalars import Unquoted
from orgmem.store.yaml_reader import check_no_conflict, read_documents

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
YAML_SUFFIXES = (".yaml", ".yml")

_SPACE = re.compile(r"\s*")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(?:\s*:)?|[][{},]')
_COMMENT_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]++|\\.)*+")|//[^\n]*|/\*.*?\*/|,(?=\s*[]}])', re.DOTALL)


def read_structured(text: str, path: str, suffix: str = "") -> Iterator[Document | InvalidRecordError]:
    """Each record in the text, or what is wrong where one should be. One bad line costs only that line."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    looks_json = suffix not in YAML_SUFFIXES and re.match(r'\s*(\[\s*)?\{\s*"', text)
    try:
        if suffix in JSON_SUFFIXES or looks_json:
            items = _json_documents(text, path, by_line=suffix in (".jsonl", ".ndjson"))
        else:
            items = iter(read_documents(text, path))
        for item in items:
            yield from [item] if isinstance(item, InvalidRecordError) else _records_in(item)
    except InvalidRecordError as error:
        yield error


def _records_in(document: Document) -> Iterator[Document]:
    """A record, a list of them, a search result, or lists under `episodes:` and the like."""
    data = document.data
    if isinstance(data, list):
        yield from document.items()
    elif isinstance(data, Mapping) and (lists := [key for key in data if _holds_records(key, data[key])]):
        for key in lists:
            kind = find_kind(key)
            for item in document.child(key).items():
                yield item._replace(kind=kind)
    else:
        yield document


def _holds_records(key: str, value: object) -> bool:
    return isinstance(value, list) and (fold(key) in ("memories", "records") or find_kind(key) is not None)


def _json_documents(text: str, path: str, *, by_line: bool) -> Iterator[Document | InvalidRecordError]:
    """One value, or several in a row. After a fault, JSON Lines go on at the next line that opens a record."""
    if not by_line:
        check_no_conflict(text, path)
        with suppress(ValueError, RecursionError):
            json.loads(text)
            yield _json_value(text, _skip_space(text, 0), 1 + text.count("\n", 0, _skip_space(text, 0)), path)[0]
            return
        text = _COMMENT_OR_TRAILING_COMMA.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    start, line = _skip_space(text, 0), 1
    line += text.count("\n", 0, start)
    while start < len(text):
        try:
            document, end = _json_value(text, start, line, path)
            yield document
        except InvalidRecordError as error:
            yield error if not by_line else InvalidRecordError([error.problems[0]._replace(line=line)])
            end = text.find("\n{", start)
            if end < 0:
                return
        end = _skip_space(text, end + text.startswith(",", end))
        start, line = end, line + text.count("\n", start, end)


def _skip_space(text: str, start: int) -> int:
    return _SPACE.match(text, start).end()  # type: ignore[union-attr]


def _json_value(text: str, start: int, line: int, path: str) -> tuple[Document, int]:
    # Decimals stay as typed, so that `"version": 1.10` keeps its zero.
    decoder = json.JSONDecoder(parse_float=Unquoted, parse_constant=Unquoted, strict=False)
    try:
        data, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        marker = text.startswith(("<<<<<<<", "=======", ">>>>>>>"), error.pos)
        message = (
            "has a merge conflict marker; resolve the conflict"
            if marker
            else f"invalid JSON: {error.msg.removesuffix(' at').lower()}"
        )
        raise InvalidRecordError([Problem(message, path, error.lineno)]) from None
    except RecursionError:
        raise InvalidRecordError([Problem(TOO_DEEP, path, line)]) from None
    except ValueError as error:
        raise InvalidRecordError([Problem(f"invalid JSON: {error}", path, line)]) from None
    return Document(data, path, _json_lines(text, start, end, line, path)), end


def _json_lines(text: str, start: int, end: int, line: int, path: str) -> dict[Place, int]:
    """The line of every key and item of a valid JSON value. The `json` module hides lines and duplicate keys."""
    lines: dict[Place, int] = {(): line}
    place: list[str | int] = []
    keys: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text, start, end):
        line += text.count("\n", start, token.start())
        start, word = token.start(), token[0]
        if word in "]}":
            del place[-1], keys[-1]
        elif word == ",":
            if isinstance(place[-1], int):
                place[-1] += 1
        elif word.endswith(":"):
            key = json.loads(word[:-1], strict=False)
            if key in keys[-1]:
                raise InvalidRecordError([Problem("duplicate key", path, line, key)])
            keys[-1].add(key)
            place[-1] = fold(key)
            lines[tuple(place)] = line
        else:
            lines.setdefault(tuple(place), line)
            if word in "[{":
                place.append(0 if word == "[" else "")
                keys.append(set())
    return lines
