"""The text that ruamel writes for ordinary data, many times sooner. Anything unusual is left to ruamel."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from orgmem.store.yaml.plain import NotPlainError
from orgmem.store.yaml.tree import LOOKS_TYPED, fits_one_line

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]{0,60}")
# Characters that YAML and JSON do not escape alike.
_UNUSUAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_INDICATOR = re.compile(r"""[ #,\[\]{}&*!|>'"%@`]|[-?](?: |$)|---|\.\.\.""")
_double_quoted = json.JSONEncoder(ensure_ascii=False).encode


def write_plain(data: dict[str, Any]) -> str:
    """Write YAML without ruamel. Raises NotPlainError."""
    return "".join(_mapping(data, "", ""))


def _mapping(data: dict[str, Any], opening: str, margin: str) -> Iterator[str]:
    """Write a mapping's lines. `opening` stands before the first key, and `margin` before the others."""
    if not data:
        raise NotPlainError
    inner = margin + "  "
    for key, value in data.items():
        if not _KEY.fullmatch(key) or LOOKS_TYPED.fullmatch(key):
            raise NotPlainError
        if isinstance(value, dict):
            yield f"{opening}{key}:\n"
            yield from _mapping(value, inner, inner)
        elif not isinstance(value, list):
            yield f"{opening}{key}: {_scalar(value, inner)}\n"
        elif not value or fits_one_line(key, value):
            yield f"{opening}{key}: [{', '.join(_scalar(item, inner) for item in value)}]\n"
        else:
            yield f"{opening}{key}:\n"
            for item in value:
                if isinstance(item, dict):
                    yield from _mapping(item, inner + "- ", inner + "  ")
                else:
                    yield f"{inner}- {_scalar(item, inner + '  ')}\n"
        opening = margin


def _scalar(value: object, margin: str) -> str:
    if isinstance(value, int | float):
        return str(value).lower()
    if not isinstance(value, str) or _UNUSUAL.search(value):
        raise NotPlainError
    if "\n" in value and "\r" not in value:
        return _block(value, margin)
    if "\r" in value or "\t" in value or LOOKS_TYPED.fullmatch(value):
        return _double_quoted(value)
    if _INDICATOR.match(value) or ": " in value or " #" in value or value[-1] in ": ":
        return _double_quoted(value) if "'" in value else f"'{value}'"
    return value


def _block(text: str, margin: str) -> str:
    if text[0].isspace() or text.endswith("\n\n"):  # its header would need a hint
        raise NotPlainError
    lines = (line and margin + line for line in text.removesuffix("\n").split("\n"))
    return "\n".join(["|" if text.endswith("\n") else "|-", *lines])
