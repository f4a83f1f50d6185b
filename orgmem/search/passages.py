"""Cutting a record into pieces short enough for the embedding model to read whole."""

from __future__ import annotations

import re
from collections.abc import Iterator

from orgmem.records.kinds import Flat
from orgmem.records.text import is_prose, text_fields, title_of

# Past these, a record's text is found by keywords only. More of the long passages rank no better, and cost time.
MAX_PASSAGES, _MAX_LONG_PASSAGES = 32, 6
_LONG = 256  # tokens

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\s*\n\s*")
_BYTES_PER_TOKEN = 3.7
_LONGEST_WORDS = 20  # characters, on average


def passages_of(record: Flat, max_tokens: int) -> list[str]:
    """Return the record's prose in order, whole sentences where they fit. Each passage opens with the title."""
    # Sizes are in UTF-8 bytes, which track tokens about equally well in English and Chinese.
    budget = int(min(max_tokens, _LONG) * _BYTES_PER_TOKEN)
    # A model with a short window keeps the passages that caches and organisations' databases hold for it.
    is_long = max_tokens >= _LONG
    heading = _head(title_of(record), budget // 3)
    room = budget - _size(heading)
    passages: list[list[str]] = [[]]
    used = -_size(heading)  # the first passage has the title as its own text
    for sentence in _sentences(record, room):
        if is_long and passages[0] and _is_machine_text(sentence):
            continue
        if used + _size(sentence) > room:
            if len(passages) == (_MAX_LONG_PASSAGES if is_long else MAX_PASSAGES):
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
                head = _head(rest, room)
                yield head
                rest = rest[len(head) :].lstrip()


def _is_machine_text(sentence: str) -> bool:
    """Tell whether a sentence is machine text, such as a stack frame, a link or a hash.

    Keywords find those, and they only blur the meaning.
    """
    return sentence.isascii() and len(sentence) > _LONGEST_WORDS * (sentence.count(" ") + 1)


def _head(text: str, size: int) -> str:
    """Return the start of the text that fits, ending at a space if one is near."""
    head = text[:size].encode()[:size].decode(errors="ignore")
    space = head.rfind(" ")
    return head[:space] if len(head) < len(text) and space > len(head) // 2 else head


def _size(text: str) -> int:
    return len(text.encode())
