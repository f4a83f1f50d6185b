"""The small part of YAML that orgmem itself writes, read a line at a time and with no parser to load.

It gives what `reader.py` gives, less the line numbers. Any other text, such as a comment, is left to that.
"""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any

from orgmem.records.scalars import Unquoted
from orgmem.store.yaml.slips import readings

_LINE = re.compile(r"( *)(- )?(?:([A-Za-z][A-Za-z0-9]{0,60}):(?: (?=.)|$))?(.*)")
_PLAIN = re.compile(r"""[^\s\-?:,\[\]{}#&*!|>'"%@`]|-\S""")
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]++|\\["\\nrt])*+"')
_SINGLE_QUOTED = re.compile(r"'(?:[^']++|'')*+'")
_IN_FLOW = re.compile(r'\w[\w ./+-]*(?<! )|"[\w ./+-]*"')
_MAY_BE_A_SLIP = re.compile(r"\w[\w -]*[:：]")
_NULLS = frozenset({"~", "null", "Null", "NULL"})
_MAX_DEPTH = 20
_NESTED, _BLOCK, _STRIPPED_BLOCK = 0, 1, 2


class NotPlainError(Exception):
    """The data needs the full reader, which either takes it or says what is wrong."""


def read_plain(data: bytes) -> dict[str, Any]:
    """Read YAML as orgmem writes it. Raises NotPlainError."""
    try:
        text = data.decode()
    except UnicodeError:
        raise NotPlainError from None
    lines = text.replace("\r\n", "\n").split("\n")
    if lines.pop() or not lines or lines[0].startswith(" "):
        raise NotPlainError
    root: dict[str, Any] = {}
    node: Any = root
    column, offset, opened, suspect = 0, 0, "", False
    outer: list[tuple[int, Any]] = []
    while offset < len(lines):
        indent, dash, key, value, slip = _line(lines[offset])
        offset += 1
        if opened:
            if indent <= column or len(outer) > _MAX_DEPTH:
                raise NotPlainError
            outer.append((column, node))
            node[opened] = node = [] if dash else {}
            column, opened = indent, ""
        while indent < column:
            column, node = outer.pop()
        if indent != column or dash != (type(node) is list):
            raise NotPlainError
        if dash and key:
            outer.append((column, node))
            node.append({})
            node = node[-1]
            column += 2
        if key and key in node:
            raise NotPlainError
        if type(value) is int:
            if value == _NESTED:
                opened = key
                continue
            value, offset = _block(lines, offset, column, strip=value == _STRIPPED_BLOCK)
        elif type(value) is tuple:
            value = list(value)
        if key:
            node[key] = value
        else:
            node.append(value)
            suspect |= slip
    if opened or (suspect and readings(text) != [text]):
        raise NotPlainError
    return root


@lru_cache(maxsize=8192)
def _line(line: str) -> tuple[int, bool, str, Any, bool]:
    """Parse one line. Most lines recur from file to file."""
    found = _LINE.fullmatch(line)
    if not found or not _printable(line):
        raise NotPlainError
    indent, dash, key, text = found.groups("")
    if not (key or (dash and text)):
        raise NotPlainError
    return len(indent), bool(dash), key, _value(text), not key and bool(_MAY_BE_A_SLIP.match(text))


def _printable(line: str) -> bool:
    """Tell whether a text is printable. Pasted text is full of no-break spaces, which to YAML are letters."""
    return line.replace("\xa0", "_").isprintable()


def _value(text: str) -> Any:
    if _PLAIN.match(text):
        if ": " in text or " #" in text or text[-1] in ": " or text in _NULLS:
            raise NotPlainError
        return Unquoted(text)
    if text in ("", "|", "|-"):
        return (_NESTED, _BLOCK, _STRIPPED_BLOCK)[len(text)]
    if _DOUBLE_QUOTED.fullmatch(text):
        return json.loads(text) if "\\" in text else text[1:-1]
    if _SINGLE_QUOTED.fullmatch(text):
        return text[1:-1].replace("''", "'")
    if text[0] == "[" and text[-1] == "]":
        items = text[1:-1].split(", ") if text != "[]" else []
        if all(map(_IN_FLOW.fullmatch, items)):
            return tuple(map(_value, items))
    raise NotPlainError


def _block(lines: list[str], start: int, column: int, *, strip: bool) -> tuple[str, int]:
    """Return a literal block's text, and the line after it."""
    first = lines[start] if start < len(lines) else ""
    margin = first[: len(first) - len(first.lstrip(" "))]
    if len(margin) <= column or first[len(margin) :].startswith("\t"):
        raise NotPlainError
    end = start
    while end < len(lines) and (lines[end].startswith(margin) or not lines[end]):
        if lines[end].isspace() or not _printable(lines[end].replace("\t", " ")):
            raise NotPlainError
        end += 1
    text = "\n".join(line[len(margin) :] for line in lines[start:end]).rstrip("\n")
    return (text if strip else f"{text}\n"), end
