"""The only fields that a proposal may have. None of them runs, blocks or pins anything."""

from __future__ import annotations

import re
from collections.abc import Sequence

from orgmem.errors import InvalidQueryError
from orgmem.import_export.documents.page import clipped
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record
from orgmem.records.text import text_fields
from orgmem.text.lines import without_controls

MAX_TEXT = 200_000
MAX_PROPOSALS = 50
_TITLE_LENGTH = 200
_WORD = re.compile(r"[^\W\u3400-\u9fff]+|[\u3400-\u9fff]")


def readable(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InvalidQueryError(f"The text is over {MAX_TEXT:,} characters. Split it, or use `orgmem import`.")
    return without_controls(text)


def episode(kind: str, text: str, *, cause: str = "", outcome: str = "", prevention: str = "") -> Flat:
    return {
        "type": "episode",
        "episodeType": kind,
        "event": {"description": text if _title(text) in text else f"{_title(text)}\n{text}", "outcome": outcome},
        "learning": {"rootCause": cause or None, "prevention": prevention or None},
    }


def knowledge(category: str, concept: str, definition: str = "") -> Flat:
    if _title(concept) != concept:
        definition = f"{concept}\n{definition}".strip()
    return {"type": "semantic", "category": category, "concept": _title(concept), "definition": definition}


def procedure(name: str, steps: Sequence[str]) -> Flat:
    return {"type": "procedural", "name": _title(name or steps[0]), "steps": [{"action": step} for step in steps]}


def finished(proposals: Sequence[Flat]) -> list[Flat]:
    """Return the proposals: validated, without repeats. A small model gives the same words once for each category."""
    distinct: dict[str, Flat] = {}
    for proposal in proposals:
        distinct.setdefault(repr(proposal | {"category": "", "episodeType": ""}).casefold(), proposal)
    records = (parse_record(Document(_printable_throughout(proposal))).record for proposal in distinct.values())
    return [{key: value for key, value in record.items() if key != "id"} for record in records]


def keeping(note: str, records: list[Flat]) -> list[Flat]:
    """Return proposals that keep all of a note's words.

    The note becomes the first record's body unless each of its words is in some field. List numbers are no words.
    """
    kept = " ".join(words for record in records for _, words in text_fields(record))
    message = re.sub(r"(?m)^ {0,3}\d{1,2}[.)] ", "", note)
    if not records or set(_WORD.findall(message.casefold())) <= set(_WORD.findall(kept.casefold())):
        return records
    return [records[0] | {"body": note}, *records[1:]]


def _printable_throughout(value: object) -> object:
    """Return a value with only printable text.

    JSON escapes and Markdown entities can spell characters that the raw text did not hold.
    """
    if isinstance(value, dict):
        return {key: _printable_throughout(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_printable_throughout, value))
    return without_controls(value) or "\ufffd" if isinstance(value, str) and value else value


def _title(text: str) -> str:
    return clipped(text.strip().partition("\n")[0], _TITLE_LENGTH)
