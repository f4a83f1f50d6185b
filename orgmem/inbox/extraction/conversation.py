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
    """Read a conversation from labelled lines.

    People's names count when one of them speaks twice, which the labels of a note rarely do.
    """
    lines = [(line, _SPEAKER.match(line)) for line in text.split("\n")]
    counts = Counter(found[1] for _, found in lines if found and not _LABEL.fullmatch(found[1]))
    speakers = set(filter(_ROLE.fullmatch, counts))
    if len(speakers) < 2 and len(counts) > 1 and max(counts.values()) > 1:
        speakers = set(counts)
    if not lines[0][1] or lines[0][1][1] not in speakers or sum(counts[name] for name in speakers) < 2:
        return []
    turns: list[tuple[str, list[str]]] = []
    for line, found in lines:
        if found and found[1] in speakers:
            turns.append((found[1], [found[2]]))
        else:
            turns[-1][1].append(line)
    return [Turn(role, "\n".join(message).strip()) for role, message in turns]
