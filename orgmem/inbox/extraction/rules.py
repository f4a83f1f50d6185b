"""Proposals without a model."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Mapping

from orgmem.import_export.documents.decisions import decision_fields
from orgmem.import_export.documents.page import Page, clipped, sentences
from orgmem.import_export.documents.postmortems import postmortem_fields
from orgmem.import_export.documents.recognition import kind_of_page
from orgmem.import_export.documents.runbooks import runbook_fields
from orgmem.inbox.extraction.conversation import Turn, transcript, turns_in
from orgmem.inbox.extraction.cues import category_of, role_of
from orgmem.inbox.extraction.proposals import MAX_PROPOSALS, episode, finished, keeping, knowledge, readable
from orgmem.inbox.extraction.prose import Reader
from orgmem.records.kinds import Flat
from orgmem.text.lines import without_controls

# Markdown is slow to read, so the rest of a longer note or turn is only kept.
_MAX_READ = 20_000
_LABELLED = re.compile(
    r"(?i)(?:(?P<cause>(?:root )?cause|reason|根本原因|根因|原因)|(?P<likely>likely cause)"
    r"|(?P<fix>fix|solution|修复|解决)|(?P<prevention>prevention|lesson|预防(?:措施)?|教训))(?:: |：)"
)
_FIELD_BY_ROLE = {"fix": "fix", "prevention": "prevention", "rule": "prevention"}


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
    """Return a failure from its headline, its log, and what is said of it between the lines of the log."""
    headline, *lines = (readable(text) or "A command failed").split("\n")
    said: dict[str, list[str]] = {"cause": [], "likely": [], "fix": [], "prevention": []}
    log = []
    for line in lines:
        # Where the log is not indented, only a label tells a person's words from it.
        is_prose = origin.get("log") == "indented" and line[:1].strip()
        labelled = _LABELLED.match(line)
        if labelled:
            said[labelled.lastgroup or "cause"].append(line[labelled.end() :].strip())
        elif is_prose:
            for sentence in sentences(line):
                said[_FIELD_BY_ROLE.get(role_of(sentence), "cause")].append(sentence)
        else:
            log.append(line)
    paths = origin.get("edited", "").splitlines()
    # An edit came between the two runs, but need not be the cure.
    edits = f" after edits to {', '.join(paths)}" if paths else ""
    passed = [f"The command later passed{edits}."] if "command" in origin else []
    record = episode(
        "failure",
        headline,
        cause=" ".join(said["cause"] or said["likely"]),
        outcome=" ".join([*passed, *said["fix"]]),
        prevention=" ".join(said["prevention"]),
    )
    record["event"]["trigger"] = origin.get("command", "")
    return finished([record | {"paths": paths, "body": textwrap.dedent("\n".join(log)).strip("\n")}])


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
