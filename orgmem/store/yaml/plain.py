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
    after_last_newline = lines.pop()
    if after_last_newline or not lines or lines[0].startswith(" "):
        raise NotPlainError

    root: dict[str, Any] = {}
    node: Any = root  # the mapping or list that is being filled
    column = 0  # where its keys or dashes stand
    enclosing: list[tuple[int, Any]] = []  # the column and node of each level around it
    open_key = ""  # a key whose mapping or list must start on the next line
    may_have_slip = False
    next_line = 0
    while next_line < len(lines):
        indent, has_dash, key, value, may_be_slip = _line(lines[next_line])
        next_line += 1

        # Move to the node that the line belongs to.
        if open_key:
            if indent <= column or len(enclosing) > _MAX_DEPTH:
                raise NotPlainError
            enclosing.append((column, node))
            node[open_key] = [] if has_dash else {}
            node = node[open_key]
            column = indent
            open_key = ""
        while indent < column:
            column, node = enclosing.pop()
        if indent != column or has_dash != (type(node) is list):
            raise NotPlainError
        if has_dash and key:  # `- key: value` starts a mapping inside the list
            enclosing.append((column, node))
            node.append({})
            node = node[-1]
            column += 2

        # Put its value there.
        if key and key in node:
            raise NotPlainError
        if type(value) is int:  # a marker: the value is on the lines below
            if value == _NESTED:
                open_key = key
                continue
            value, next_line = _block(lines, next_line, column, strip=value == _STRIPPED_BLOCK)
        elif type(value) is tuple:  # a list in brackets, which is cached and so must be copied
            value = list(value)
        if key:
            node[key] = value
        else:
            node.append(value)
            may_have_slip |= may_be_slip
    if open_key or (may_have_slip and readings(text) != [text]):
        raise NotPlainError
    return root


@lru_cache(maxsize=8192)
def _line(line: str) -> tuple[int, bool, str, Any, bool]:
    """Return a line's indent, whether it has a dash, its key, its value, and whether it may hold a mistyped key.

    The result is cached, since most lines recur from file to file.
    """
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
    """Return a string, a tuple for a list in brackets, or a marker such as `_NESTED` if the value stands below."""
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
