"""A person's commands that write confidence: evidence, confirm and decay.

Each first moves the pending verdicts into the file, so that the number there needs no signals to explain it.
"""

from __future__ import annotations

from datetime import date, datetime
from typing import TYPE_CHECKING, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.errors import InvalidQueryError, InvalidRecordError, Problem
from orgmem.records.dates import format_time, parse_time
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.records.trust import Standing, Verdict
from orgmem.records.view import read_as

if TYPE_CHECKING:
    from orgmem.editing.editor import Editor, Opened

# Less than half a day's decay. Without a floor, every run would rewrite every file.
_SMALLEST_DROP = 0.001


class Decay(NamedTuple):
    """A record's confidence, and what time has left of it."""

    id: str
    title: str
    confidence: float
    decayed: float
    age_days: float

    @property
    def due(self) -> bool:
        return self.confidence - self.decayed >= _SMALLEST_DROP


def add_evidence(editor: Editor, name: str, episode: str, *, supports: bool, relevance: float | str) -> bool:
    """Count an episode for or against a record, once. The opposite verdict replaces the earlier one."""
    from orgmem.records.models import Evidence
    from orgmem.records.shapes import validate

    with editor.session():
        opened, record = _settled(editor, name)
        witness = editor.catalog.entry(editor.catalog.resolve(episode))
        if not witness or witness.record["type"] != "episode":
            raise InvalidRecordError([Problem(f"{episode} is not an episode; evidence is something that happened.")])
        support = "positive" if supports else "negative"
        given = {"episode": witness.record["id"], "relevance": relevance, "support": support, "date": editor.now}
        entry = validate(Evidence, Document(given)).to_dict()
        same = {witness.record["id"], *witness.record["duplicates"]}
        if any(old.get("episode") in same and old["support"] == support for old in record["evidence"]):
            return False
        record["evidence"] = [old for old in record["evidence"] if old.get("episode") not in same]
        standing = Standing.of(record).after(Verdict.of(entry))
        record["evidence"] = [*record["evidence"], entry]
        return _save(editor, opened, record, standing)


def confirm(editor: Editor, name: str) -> None:
    with editor.session():
        opened, record = _settled(editor, name)
        standing = Standing.of(record).confirmed(editor.now)
        _save(editor, opened, record | {"lastValidated": format_time(editor.now)}, standing)


def moment_of(as_of: datetime | date | str) -> datetime:
    try:
        return parse_time(as_of)
    except ValueError as error:
        raise InvalidQueryError(f"as-of: {error}.") from None


def decay_report(catalog: Catalog, as_of: datetime) -> list[Decay]:
    """Return active knowledge and procedures, those that have lost most first."""
    report = []
    for record in catalog.records.active("semantic", "procedural"):
        standing = Standing.of(record)
        report.append(
            Decay(record["id"], title_of(record), standing.confidence, standing.decayed(as_of), standing.age(as_of))
        )
    return sorted(report, key=lambda decay: decay.decayed - decay.confidence)


def apply_decay(editor: Editor, as_of: datetime) -> list[Decay]:
    with editor.session():
        report = decay_report(editor.catalog, as_of)
        for decay in report:
            # A duplicate id has been named as a broken file, and must not stop the rest.
            if decay.due and len(editor.paths_of(decay.id)) == 1:
                opened, record = _settled(editor, decay.id)
                _save(editor, opened, record, Standing.of(record)._replace(confidence=decay.decayed))
        return report


def _settled(editor: Editor, name: str) -> tuple[Opened, Flat]:
    """Return a record with its pending verdicts listed as evidence."""
    opened = editor.open(name)
    if opened.record["type"] == "episode":
        message = f"{opened.record['id']} is an episode. Episodes are facts: they take no evidence and do not decay."
        raise InvalidRecordError([Problem(message)])
    view = read_as([opened.record], editor.catalog.signals([opened.record["id"]]))
    moved = {key: view[key] for key in ("confidence", "statedConfidence", "lastExecuted") if key in view}
    return opened, opened.record | moved | {"evidence": [*view["evidence"], *view["pendingEvidence"]]}


def _save(editor: Editor, opened: Opened, record: Flat, standing: Standing) -> bool:
    from orgmem.records.shapes import parse_record

    record = record | {"confidence": standing.confidence, "statedConfidence": standing.stated}
    return editor.save(opened, parse_record(Document(record)).record)
