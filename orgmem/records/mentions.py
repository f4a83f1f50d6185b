"""The names of code that a lesson mentions: functions, classes, constants, flags and files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgmem.records.document import Place
from orgmem.records.kinds import Flat

_MAX_TEXT, _MAX_MENTIONS = 5_000, 100
_LINK = re.compile(r"\w+://\S+")
_CANDIDATE = re.compile(r"(?<![\w$./-])(?:--[a-z][\w-]+|\.?[A-Za-z_$][\w$]*(?:(?:[./#-]|::)[\w$]+)*)", re.ASCII)
_FILE = re.compile(
    r"\.(?:py|pyi|js|jsx|mjs|cjs|ts|tsx|java|kt|scala|go|rs|rb|php|cs|swift|c|h|cc|cpp|hpp|sh|ps1|sql|proto|tf"
    r"|ya?ml|toml|ini|cfg|conf|json|xml|gradle|html|css|txt|md|rst)$"
)
_LOOKS_LIKE_CODE = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_BETWEEN_NAMES = re.compile(r"[.#]|::")
_QUOTED_CODE = re.compile(r"`+[^`]+`+")


class Mention(NamedTuple):
    """A name in the field at `place`. `owner` is the name before its dot, if it has one."""

    name: str
    place: Place
    is_file: bool = False
    owner: str = ""


def lesson_texts(record: Flat) -> Iterator[tuple[Place, str]]:
    """Yield the fields that tell a reader what to do or what went wrong. A log or a story stays true."""
    fields: list[tuple[Place, str | None]] = []
    if record["type"] == "episode":
        fields += [(("learning", key), text) for key, text in record["learning"].items()]
    elif record["type"] == "semantic":
        fields += [((key,), record.get(key)) for key in ("concept", "definition")]
        fields += [(("applications", index), text) for index, text in enumerate(record["applications"])]
    else:
        for index, step in enumerate(record["steps"]):
            fields += [(("steps", index, key), step.get(key)) for key in ("action", "run", "check")]
    for place, text in fields:
        if text and isinstance(text, str):
            yield place, text[:_MAX_TEXT]


def mentions_in(record: Flat) -> list[Mention]:
    """Return the names in a record's lesson. An ordinary word counts only in backticks, or as a call."""
    found: list[Mention] = []
    for place, text in lesson_texts(record):
        text = _LINK.sub(" ", text)
        quoted = [range(*match.span()) for match in _QUOTED_CODE.finditer(text)]
        for match in _CANDIDATE.finditer(text):
            is_marked = text.startswith("(", match.end()) or any(match.start() in span for span in quoted)
            found += _mentions_of(match[0], place, is_marked=is_marked)
    return list(dict.fromkeys(found))[:_MAX_MENTIONS]


def _mentions_of(word: str, place: Place, *, is_marked: bool) -> Iterator[Mention]:
    if word.startswith("--"):
        yield Mention(word, place)
    elif _FILE.search(word):
        yield Mention(word, place, is_file=True)
    elif "/" not in word and "-" not in word:
        owner = ""
        for name in filter(None, _BETWEEN_NAMES.split(word)):
            if len(name) > 2 and (is_marked or _LOOKS_LIKE_CODE.search(name)):
                yield Mention(name, place, owner=owner)
            owner = name
