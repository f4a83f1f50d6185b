"""A record's lesson, in a line or two."""

from __future__ import annotations

from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.records.view import shown_commit
from orgmem.text.lines import one_line

_FIRST_STEPS = 3


def lesson_of(record: Flat) -> list[str]:
    """Return what the record teaches beyond its title, and what of that the code has left behind."""
    if record["type"] == "episode":
        lines = _episode(record)
    elif record["type"] == "procedural":
        lines = _labelled(When=record["trigger"].get("condition"), Steps=_first_steps(record["steps"]))
    else:
        lines = [record.get("definition") or record.get("body") or ""]
    lines += _labelled(Outdated=outdated_note(record))
    return [line for line in map(one_line, lines) if line and line != one_line(title_of(record))]


def outdated_note(record: Flat) -> str:
    """Return a sentence about the names in a record that have left the code, if there are any."""
    fates = [fate_of(gone["name"], gone["commit"], gone["renamedTo"]) for gone in record.get("outdated") or ()]
    return f"{'; '.join(fates)}." if fates else ""


def fate_of(name: str, commit: str, successor: str) -> str:
    return f"{name} was renamed to {successor} in {commit[:7]}" if successor else f"{name} was removed in {commit[:7]}"


def cause_of(record: Flat) -> str:
    """Return an episode's cause: the written one, or else the reason of its fix, marked as such."""
    from_fix = record.get("causeFromFix")
    if from_fix:
        return marked_cause(from_fix["text"], from_fix["commit"])
    return record["learning"].get("rootCause") or ""


def marked_cause(reason: str, commit: str) -> str:
    return f"From the message of {commit[:7]}: {reason}"


def _episode(record: Flat) -> list[str]:
    learning = record["learning"]
    known = _labelled(Cause=cause_of(record), Prevention=learning.get("prevention"), Fix=_fix(record))
    return known or _labelled(Outcome=record["event"].get("outcome"))


def _fix(record: Flat) -> str:
    """Name an episode's fix: the latest, by its subject unless the title already is that."""
    if not record.get("fixedBy"):
        return ""
    commit = record["fixedBy"][-1]
    subjects = {shown_commit(item): item["subject"] for item in record.get("lastFixes", ())}
    commit = next(iter(subjects), commit)
    subject = subjects.get(commit, "")
    if not commit:
        return str(subject)  # this clone has no such commit
    return f"{subject} (commit {commit[:7]})" if subject not in ("", title_of(record)) else f"commit {commit[:7]}"


def _first_steps(steps: list[Flat]) -> str:
    first = " ".join(f"({n}) {one_line(step['action'], 60)}" for n, step in enumerate(steps[:_FIRST_STEPS], 1))
    return first + (f" and {len(steps) - _FIRST_STEPS} more" if len(steps) > _FIRST_STEPS else "")


def _labelled(**texts: str | None) -> list[str]:
    return [f"{label}: {text}" for label, text in texts.items() if text]
