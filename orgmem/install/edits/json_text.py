"""Adding to and taking from JSON text that may have comments, leaving every other character where it is."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_GAP = re.compile(r"[\s,:]*")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_DECODER = json.JSONDecoder()

Path = Sequence[str | int]


class _Member(NamedTuple):
    name: str | int
    start: int  # of its key, if it has one
    value: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_blanked(text))


def add(text: str, path: Path, value: object, key: str | None = None) -> str:
    """Append to the array at `path`, or to the object there under `key`."""
    plain = _blanked(text)
    start = _locate(plain, path)
    members, close = _members(plain, start)
    match = re.search(r"\n([ \t]+)\S", plain)
    unit = match[1] if match else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    outer, inner = (newline + unit * depth for depth in (len(path), len(path) + 1))
    entry = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=unit).replace("\n", inner)
    if members:
        return f"{text[: members[-1].end]},{inner}{entry}{text[members[-1].end :]}"
    inside = text[start + 1 : close]
    return f"{text[: start + 1]}{inner}{entry}{inside if inside.strip() else outer}{text[close:]}"


def replace(text: str, path: Path, value: str) -> str:
    start = _locate(_blanked(text), path)
    return text[:start] + json.dumps(value) + text[_DECODER.raw_decode(text, start)[1] :]


def remove(text: str, path: Path) -> str:
    """Remove the member at `path` and the comma that parts it from a neighbour. Comments beside it stay."""
    plain = _blanked(text)
    opening = _locate(plain, path[:-1])
    members, closing = _members(plain, opening)
    # Of keys with the same name, JSON readers take the last.
    index = max(position for position, member in enumerate(members) if member.name == path[-1])
    removed = members[index]
    if len(members) == 1:
        cut_start, cut_end = opening + 1, closing
    elif index == 0:
        cut_start, cut_end = removed.start, members[1].start
    else:
        cut_start, cut_end = members[index - 1].end, removed.end

    def comments_between(start: int, end: int) -> str:
        gap = "".join(text[position] for position in range(start, end) if plain[position] != ",")
        return gap if gap.strip() else ""

    comments = comments_between(cut_start, removed.start) + comments_between(removed.end, cut_end)
    return text[:cut_start] + comments + text[cut_end:]


def _blanked(text: str) -> str:
    """Return the text with spaces for comments, so that every position holds."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def _locate(text: str, path: Path) -> int:
    position = _skip(text, 0)
    for step in path:
        position = [member.value for member in _members(text, position)[0] if member.name == step][-1]
    return position


def _members(text: str, start: int) -> tuple[list[_Member], int]:
    """Return the members of the object or array that opens here, and where it closes."""
    members: list[_Member] = []
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        name, after = _DECODER.raw_decode(text, position) if text[start] == "{" else (len(members), position)
        value = _skip(text, after)
        members.append(_Member(name, position, value, _DECODER.raw_decode(text, value)[1]))
        position = _skip(text, members[-1].end)
    return members, position


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
