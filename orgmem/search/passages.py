"""Cutting a record into pieces short enough for the embedding model to read whole."""

from __future__ import annotations

import re
from collections.abc import Iterator

from orgmem.records.kinds import Flat
from orgmem.records.text import is_prose, text_fields, title_of

# Past this, a record's text is found by keywords only.
MAX_PASSAGES = 32

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\s*\n\s*")
_BYTES_PER_TOKEN = 3.7


def passages_of(record: Flat, max_tokens: int) -> list[str]:
    """The record's prose in order, whole sentences where they fit. Each passage opens with the title."""
    # Sizes are in UTF-8 bytes, which track tokens about equally well in English and Chinese.
    budget = int(min(max_tokens, 256) * _BYTES_PER_TOKEN)
    heading = _head(title_of(record), budget // 3)
    room = budget - _size(heading)
    passages: list[list[str]] = [[]]
    used = -_size(heading)  # the first passage has the title as its own text
    for sentence in _sentences(record, room):
        if used + _size(sentence) > room:
            if len(passages) == MAX_PASSAGES:
                break
            passages.append([heading])
            used = 0
        passages[-1].append(sentence)
        used += _size(sentence) + 1
    return [" ".join(passage) for passage in passages]


def _sentences(record: Flat, room: int) -> Iterator[str]:
    seen = set()
    for field, text in text_fields(record):
        for sentence in _SENTENCE_END.split(text[: 2 * room * MAX_PASSAGES]) if is_prose(field) else ():
            rest = " ".join(sentence.split())
            if rest in seen:
                continue  # an imported page repeats its summary in its body, and logs repeat themselves
            seen.add(rest)
            while rest:
                yield (head := _head(rest, room))
                rest = rest[len(head) :].lstrip()


def _head(text: str, size: int) -> str:
    """The start of the text that fits, ending at a space if one is near."""
    head = text[:size].encode()[:size].decode(errors="ignore")
    space = head.rfind(" ")
    return head[:space] if len(head) < len(text) and space > len(head) // 2 else head


def _size(text: str) -> int:
    return len(text.encode())
