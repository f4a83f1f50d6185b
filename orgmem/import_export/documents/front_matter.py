"""The YAML or TOML block at the top of a page."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping

from orgmem.errors import InvalidRecordError
from orgmem.records.globs import split_globs
from orgmem.store.yaml.reader import read_document

_BLOCK = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_OPENER = re.compile(r"(?:---|\+\+\+)[ \t]*\n((?:[\w-]+ ?[:=：].*\n)+)")
_ENTRY = re.compile(r"^(\w[\w -]{0,40})[:=：](.*(?:\n[ \t]*- .*)*)", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, list[str]], int]:
    """Return each key's values as text, and the offset at which the page itself starts."""
    block = _BLOCK.match(text)
    if block:
        data = _strictly(block[2], toml=block[1] == "+++")
        if data:
            return {str(key): _texts(value) for key, value in data.items()}, block.end()
        first = next((line for line in block[2].split("\n") if line.strip() and line[0] != "#"), "")
        if not first or _ENTRY.match(first):  # otherwise it is prose between two rulers
            return _by_line(block[2]), block.end()
    unclosed = _OPENER.match(text)
    if unclosed:
        return _by_line(unclosed[1]), unclosed.end()
    return {}, 0


def _strictly(text: str, *, toml: bool) -> Mapping[str, object]:
    try:
        data = tomllib.loads(text) if toml else read_document(text).data
    except (InvalidRecordError, ValueError, RecursionError):
        return {}
    return data if isinstance(data, Mapping) else {}


def _by_line(text: str) -> dict[str, list[str]]:
    """Read front matter one line at a time.

    One bad line, such as a title with a colon in it, must not cost the other keys.
    """
    entries = {}
    for key, value in _ENTRY.findall(text):
        items = split_globs(value.strip(" []")) if value.lstrip().startswith("[") else re.split(r"\n[ \t]*- ", value)
        entries[key.strip()] = [clean for item in items if (clean := item.strip().strip("\"'"))]
    return entries


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item).strip() for item in items if item is not None and not isinstance(item, Mapping | list)]
