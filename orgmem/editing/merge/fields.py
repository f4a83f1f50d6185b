"""The one merge of a record's versions: for git, for an edit, for an import and for duplicates. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from orgmem.editing.merge.lists import ListRules, merge_lists
from orgmem.editing.merge.sequences import merge_sequences
from orgmem.records.document import Document
from orgmem.records.kinds import Flat
from orgmem.records.shapes import parse_record, without_blanks
from orgmem.records.trust import Standing, Verdict

_SETS = ("tags", "related", "paths", "guard.paths", "context.agents", "context.requirements", "failedTests")
_LISTS_OF_SENTENCES = ("applications", "prerequisites")
_ENTRY = "evidence[]"
_LATEST = {"lastValidated", "lastExecuted", f"{_ENTRY}.date"}
_NUMBERS = ("confidence", "statedConfidence")
_GROUNDS = ("evidence", "lastValidated")

# Given a field and our and their version of the part that both changed, it gives the one to keep.
Settle = Callable[[str, Any, Any], Any]


class UndecidedError(Exception):
    """Both sides changed this field, in ways that only a person can reconcile."""


class _Event(NamedTuple):
    """Something that moves a record's confidence: a verdict or, without one, a confirmation."""

    time: datetime
    origin: str
    verdict: Verdict | None


def refuse(field: str, _ours: Any, _theirs: Any) -> Any:
    """Settle nothing, and raise UndecidedError."""
    raise UndecidedError(field)


def prefer_theirs(_field: str, _ours: Any, theirs: Any) -> Any:
    return theirs


def merge_fields(base: Flat, ours: Flat, theirs: Flat, settle: Settle) -> Flat:
    """Return the fields with what either side changed. With an empty `base`, that is whatever either side has."""
    return dict(_merge(settle, "", base, ours, theirs))


def merge_records(base: Flat | None, ours: Flat, theirs: Flat, settle: Settle = refuse) -> Flat:
    """Merge whole records, working out the confidence anew if both sides moved it.

    `base` is None if both sides added the file. Raises UndecidedError, or InvalidRecordError.
    """
    sides = [without_blanks(side) if side else {} for side in (base, ours, theirs)]
    if len({side["type"] for side in sides if side}) > 1:
        raise UndecidedError("type")
    base_trust, our_trust, their_trust = ([side.get(key) for key in _NUMBERS + _GROUNDS] for side in sides)
    both_moved_trust = base_trust not in (our_trust, their_trust) and our_trust != their_trust
    if not base or ours["type"] == "episode" or not both_moved_trust:
        return parse_record(Document(_merge(settle, "", *sides))).record
    rest = [{key: value for key, value in side.items() if key not in _NUMBERS} for side in sides]
    merged = parse_record(Document(_merge(settle, "", *rest))).record
    return parse_record(Document(merged | _confidence(settle, base, ours, theirs, merged))).record


def merge_lines(field: str, texts: list[str], settle: Settle) -> str:
    """Merge base, ours and theirs line by line."""
    base, ours, theirs = (text.split("\n") for text in texts)
    lines = merge_sequences(base, ours, theirs, lambda our_lines, their_lines: settle(field, our_lines, their_lines))
    return "\n".join(settle(field, ours, theirs) if lines is None else lines)


def _merge(settle: Settle, field: str, base: Any, ours: Any, theirs: Any) -> Any:
    """Merge the values of one field. None stands for a field that is not there."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if field in _SETS:
        old, first, second = (dict.fromkeys(side or ()) for side in (base, ours, theirs))
        return [item for item in first | second if item not in old or (item in first and item in second)]
    if field in _LISTS_OF_SENTENCES:
        return _merge_sentences(settle, field, base or [], ours or [], theirs or [])
    if field == "evidence":
        return _merge_evidence(settle, base or [], ours or [], theirs or [])
    if field in _LATEST and ours and theirs:
        return max(ours, theirs, key=datetime.fromisoformat)
    if isinstance(base, dict | None) and isinstance(ours, dict) and isinstance(theirs, dict):
        fields = {
            key: _merge(settle, f"{field}.{key}".lstrip("."), (base or {}).get(key), ours.get(key), theirs.get(key))
            for key in {**ours, **theirs}
        }
        return {key: value for key, value in fields.items() if value is not None}
    if field == "steps" and base and ours and theirs:
        return _merge_steps(settle, base, ours, theirs)
    if all(isinstance(side, str) for side in (base, ours, theirs)) and "\n" in base + ours + theirs:
        return merge_lines(field, [base, ours, theirs], settle)
    return settle(field, ours, theirs)


def _merge_evidence(settle: Settle, base: list[Flat], ours: list[Flat], theirs: list[Flat]) -> list[Flat]:
    """Merge evidence entry by entry. An episode or a run counts once, so entries pair up by their origin."""
    sides = (base, ours, theirs)
    by_origin = [{Verdict.of(entry).origin: entry for entry in side} for side in sides]
    if list(map(len, by_origin)) != list(map(len, sides)):
        return list(settle("evidence", ours, theirs))
    base_entries, our_entries, their_entries = by_origin
    merged = []
    for origin in our_entries | their_entries:
        entry = _merge(settle, _ENTRY, base_entries.get(origin), our_entries.get(origin), their_entries.get(origin))
        if entry:
            merged.append(entry)
    return merged


def _merge_sentences(settle: Settle, field: str, base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    rules = ListRules(
        words_of=str,
        merge_item=lambda index, *versions: _merge(settle, f"{field}.{index}", *versions),
        settle=lambda our_items, their_items: list(settle(field, our_items, their_items) or ()),
        keeps_both_additions=True,
    )
    return merge_lists(base, ours, theirs, rules)


def _merge_steps(settle: Settle, *sides: list[Flat]) -> list[Flat]:
    rules = ListRules(
        words_of=lambda step: str(step["action"]),
        merge_item=lambda index, *versions: _merge(settle, f"steps.{index}", *versions),
        settle=lambda our_steps, their_steps: list(settle("steps", our_steps, their_steps) or ()),
        keeps_both_additions=False,
    )
    has_own_numbers = any(step["step"] != number for side in sides for number, step in enumerate(side, 1))
    if has_own_numbers:
        base, ours, theirs = sides
        return merge_lists(base, ours, theirs, rules)
    # Without their numbers, so that one inserted step does not change all that follow.
    base, ours, theirs = ([step | {"step": 0} for step in side] for side in sides)
    return [step | {"step": number} for number, step in enumerate(merge_lists(base, ours, theirs, rules), 1)]


def _confidence(settle: Settle, base: Flat, ours: Flat, theirs: Flat, merged: Flat) -> Flat:
    """Return `confidence`, and `statedConfidence` where it is needed, for the merged record.

    They are as if both sides' verdicts and confirmations had come on one branch, in time order.
    """
    start = _starting_point(settle, base, ours, theirs)
    new_evidence = [entry for entry in merged["evidence"] if entry.get("date") and entry not in start["evidence"]]
    counted_evidence = [entry for entry in merged["evidence"] if entry not in new_evidence]
    standing = Standing.of(start | {"evidence": counted_evidence})

    events = []
    for entry in new_evidence:
        verdict = Verdict.of(entry)
        events.append(_Event(datetime.fromisoformat(entry["date"]), verdict.origin, verdict))
    counted_confirmations = {base.get("lastValidated"), start.get("lastValidated")}
    for date in {ours.get("lastValidated"), theirs.get("lastValidated")} - counted_confirmations:
        if date:
            events.append(_Event(datetime.fromisoformat(date), origin="", verdict=None))
    for event in sorted(events, key=lambda event: (event.time, event.origin)):
        standing = standing.after(event.verdict) if event.verdict else standing.confirmed(event.time)

    was_stated = "statedConfidence" in ours or "statedConfidence" in theirs
    if standing.confidence == standing.stated and not was_stated:
        return {"confidence": standing.confidence}
    return {"confidence": standing.confidence, "statedConfidence": standing.stated}


def _starting_point(settle: Settle, base: Flat, *sides: Flat) -> Flat:
    """Return the side on which a person set the number, else the one that decayed most, else the base."""
    groundless = [side for side in sides if all(side.get(key) == base.get(key) for key in _GROUNDS)]
    raised = [side for side in groundless if side["confidence"] > base["confidence"]]
    restated = [side for side in sides if Standing.of(side).stated != Standing.of(base).stated]
    chosen = [side for side in sides if side in raised or side in restated]
    if len({Standing.of(side).stated if side in restated else side["confidence"] for side in chosen}) > 1:
        numbers = [side["confidence"] for side in sides]
        return sides[numbers.index(settle("confidence", *numbers))]
    return min(chosen or groundless or [base], key=lambda side: side["confidence"])
