"""Promoting an item as another kind of record than was proposed, without losing what the proposals say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from orgmem.import_export.one_record import record_from_words
from orgmem.records.kinds import Flat
from orgmem.records.text import is_prose, text_fields

_LISTS = ("tags", "paths", "related")
_SINGLE_VALUES = ("guard", "pinned", "private")


def as_other_kind(kind: str, text: str, proposed: Sequence[Flat]) -> Flat:
    """Return a record of the item's text. What only the proposals say follows it, a paragraph for each field."""
    fields: Flat = {}
    for name in _LISTS:
        fields[name] = list(dict.fromkeys(item for record in proposed for item in record[name]))
    for name in _SINGLE_VALUES:
        fields[name] = next((record[name] for record in proposed if record.get(name)), None)
    paragraphs = [text, *_not_in(text, proposed)]
    return record_from_words(kind, "\n\n".join(paragraphs), {name: value for name, value in fields.items() if value})


def _not_in(text: str, proposed: Sequence[Flat]) -> Iterator[str]:
    stated = set(_words(text))
    for record in proposed:
        for field, words in text_fields(record):
            if is_prose(field) and field != "tags" and not stated.issuperset(_words(words)):
                yield words if field in ("body", "definition") else f"{_label(field)}: {words}"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\u3400-\u9fff]+|[\u3400-\u9fff]", text.casefold())


def _label(field: str) -> str:
    """Return a field's name in words, such as "Root cause" for `learning.rootCause`."""
    name = "step" if field == "steps.action" else field.rpartition(".")[2]
    return re.sub("(?=[A-Z])", " ", name).capitalize()
