"""Proposals without a model."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping

from orgmem.import_export.documents.decisions import decision_fields
from orgmem.import_export.documents.page import Page, clipped, sentences
from orgmem.import_export.documents.postmortems import postmortem_fields
from orgmem.import_export.documents.recognition import kind_of_page
from orgmem.import_export.documents.runbooks import runbook_fields
from orgmem.inbox.extraction.conversation import Turn, transcript, turns_in
from orgmem.inbox.extraction.cues import category_of
from orgmem.inbox.extraction.proposals import MAX_PROPOSALS, episode, finished, keeping, knowledge, readable
from orgmem.inbox.extraction.prose import Reader
from orgmem.records.kinds import Flat
from orgmem.text.lines import without_controls

# Markdown is slow to read, so the rest of a longer note or turn is only kept.
_MAX_READ = 20_000


def by_rules(text: str, origin: Mapping[str, str] | None = None) -> list[Flat]:
    """Return valid records without ids: at least one unless the text is blank, and exactly one for a line.

    What the fields leave out of a note is kept as the first record's body. Raises InvalidQueryError past `MAX_TEXT`.
    """
    if not text.strip():
        return []
    if origin and "fingerprint" in origin:
        return _from_failed_command(text, origin)
    text = readable(text) or ascii(text.strip()[:1000])
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")  # as pasted from a chat or a web page
    turns = turns_in(text)
    if turns:
        return finished(_from_conversation(turns))
    return keeping(text, finished(_from_document(text) or _from_traceback(text) or _from_note(text)))


def _from_failed_command(text: str, origin: Mapping[str, str]) -> list[Flat]:
    """Return a headline with its excerpt, which is no prose.

    An edit came between the two runs, but need not be the cure.
    """
    headline, _, excerpt = (readable(text) or "A command failed").partition("\n")
    paths = origin.get("edited", "").splitlines()
    edits = f" after edits to {', '.join(paths)}" if paths else ""
    record = episode("failure", headline, outcome=f"The command later passed{edits}." if "command" in origin else "")
    record["event"]["trigger"] = origin.get("command", "")
    return finished([record | {"paths": paths, "body": excerpt.strip("\n")}])


def _from_conversation(turns: list[Turn]) -> list[Flat]:
    reader = Reader(conversation=True)
    for turn in turns:
        reader.read(_head(turn.text))
    records = list({repr(record): record for record in reader.records()}.values())
    if 0 < len(records) <= MAX_PROPOSALS and all(len(turn.text) <= _MAX_READ for turn in turns):
        return records
    whole = episode("learning", _opening(without_controls(turns[0].text) or "Conversation")) | {
        "body": transcript(turns)
    }
    return [*records[: MAX_PROPOSALS - 1], whole]


def _from_document(text: str) -> list[Flat]:
    """Propose records from a document. A postmortem, decision record or runbook is read as `import` reads it."""
    if not text.startswith(("#", "---")):
        return []
    page = Page(_head(text), "note")
    if not page.title_block or not page.sections:
        return []
    kind = kind_of_page(page)
    if kind == "failure":
        return [postmortem_fields(page, kind)]
    reader = {"decision": decision_fields, "procedure": runbook_fields}.get(kind)
    return [reader(page)] if reader else []


def _from_traceback(text: str) -> list[Flat]:
    """Propose a record from a traceback. A pasted traceback names its error last."""
    errors = re.findall(r"(?m)^[\w.]+(?::.*)?$", text) if text.startswith("Traceback (most recent call last)") else []
    return [episode("failure", errors[-1])] if errors else []


def _from_note(text: str) -> list[Flat]:
    reader = Reader(conversation=False)
    reader.read(_head(text))
    records = reader.records()[:MAX_PROPOSALS]
    if "\n" not in text and (told := [record for record in records if record["type"] != "semantic"]):
        return told[:1]
    if "\n" in text and records:
        return records
    opening = _opening(text)
    return [knowledge(category_of(text[:1000]), opening, text.removeprefix(opening).strip())]


def _head(text: str) -> str:
    return clipped(text, _MAX_READ)


def _opening(text: str) -> str:
    return next(sentences(text))
