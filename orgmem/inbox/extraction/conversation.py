"""Telling a conversation from a note, and reading its turns."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any, NamedTuple

_ROLE = re.compile(r"user|assistant|human|ai|agent|bot|claude|system|developer|tool|用户|助手|助理|系统|我|客服", re.I)
_UNSPOKEN = ("system", "developer", "tool", "function", "系统")
_SPEAKER = re.compile(
    r"(?:\[?\d[\d:/. -]{3,18}(?:[AP]M)?\]? )?\**@?([^\W\d][\w.-]{0,19}(?: [A-Z]\w{0,19})?)\**(?::\**(?: |$)|：\**)(.*)"
)
# These open many lines of a log or a note, and are nobody's name.
_LABEL = re.compile(
    r"\w*(?:error|exception)|warn(?:ing)?|info|debug|fatal|note|todo|rule|tip|step|fix|problem|(?:root )?cause|status"
    r"|run|name|[qa]|错误|警告|注意|规则|问题|原因|解决|步骤.*",
    re.I,
)
# Strings are matched first, to be kept. Every closing mark is optional, so that no text is scanned twice.
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])", re.DOTALL)


class Turn(NamedTuple):
    role: str
    text: str


def turns_in(text: str) -> list[Turn]:
    """Return what was said, without system prompts and tool output. Empty if the text is no conversation."""
    turns = _from_json(text) or _from_lines(text)
    return [turn for turn in turns if turn.text and turn.role.lower() not in _UNSPOKEN]


def transcript(turns: list[Turn]) -> str:
    return "\n".join(f"{role}: {text}" for role, text in turns)


def _from_json(text: str) -> list[Turn]:
    text = re.sub(r"\A```\w*\n|\n```\Z", "", text)
    if not text.startswith(("[", "{", "//", "/*")):
        return []
    data = _parsed(text) or _parsed(_strict_json(text)) or [_parsed(line) for line in text.split("\n")]
    if isinstance(data, dict):
        data = data.get("messages", [data])
    return [turn for item in data if (turn := _turn(item))] if isinstance(data, list) else []


def _strict_json(text: str) -> str:
    """Return the text as strict JSON. Messages copied from source code often come with comments and trailing commas."""
    return _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _turn(item: object) -> Turn | None:
    if not isinstance(item, dict) or item.get("isMeta"):
        return None
    message = item["message"] if isinstance(item.get("message"), dict) else item
    role, content = str(message.get("role") or message.get("type")), message.get("content", message.get("text"))
    if isinstance(content, list):
        pieces = (piece.get("text") if isinstance(piece, dict) else piece for piece in content)
        content = "\n".join(piece for piece in pieces if isinstance(piece, str))
    is_message = "role" in message or _ROLE.fullmatch(role)
    return Turn(role, content.strip()) if is_message and isinstance(content, str) else None


def _from_lines(text: str) -> list[Turn]:
    """Read a conversation from lines such as "user: hello". An unlabelled line continues the turn before it.

    The result is empty unless the first line starts a turn and there are at least two turns.
    """
    lines = text.split("\n")
    matches = [_SPEAKER.match(line) for line in lines]
    names = [match[1] if match else None for match in matches]
    times_named = Counter(name for name in names if name and not _LABEL.fullmatch(name))
    speakers = _speakers(times_named)
    turn_count = sum(times_named[name] for name in speakers)
    if names[0] not in speakers or turn_count < 2:
        return []
    turns: list[tuple[str, list[str]]] = []
    for line, name, match in zip(lines, names, matches, strict=True):
        if match and name in speakers:
            speaker, first_line = match.groups()
            turns.append((speaker, [first_line]))
        else:
            _, message = turns[-1]
            message.append(line)
    return [Turn(role, "\n".join(message).strip()) for role, message in turns]


def _speakers(times_named: Counter[str]) -> set[str]:
    """Return which of the names that open lines are speakers.

    Roles such as "user" always are. With fewer than two roles, all the names are, provided that there are several and
    one of them speaks twice, which the labels of a note rarely do.
    """
    roles = set(filter(_ROLE.fullmatch, times_named))
    if len(roles) < 2 and len(times_named) > 1 and max(times_named.values()) > 1:
        return set(times_named)
    return roles
