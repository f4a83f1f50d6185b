"""A record's lesson, in a line or two."""

from __future__ import annotations

from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.text.lines import one_line

_FIRST_STEPS = 3


def lesson_of(record: Flat) -> list[str]:
    """Return what the record teaches beyond its title."""
    if record["type"] == "episode":
        lines = _episode(record)
    elif record["type"] == "procedural":
        lines = _labelled(When=record["trigger"].get("condition"), Steps=_first_steps(record["steps"]))
    else:
        lines = [record.get("definition") or record.get("body") or ""]
    return [line for line in map(one_line, lines) if line and line != one_line(title_of(record))]


def _episode(record: Flat) -> list[str]:
    learning = record["learning"]
    known = _labelled(Cause=learning.get("rootCause"), Prevention=learning.get("prevention"), Fix=_fix(record))
    return known or _labelled(Outcome=record["event"].get("outcome"))


def _fix(record: Flat) -> str:
    """Name an episode's fix: the latest, by its subject unless the title already is that."""
    if not record.get("fixedBy"):
        return ""
    commit = record["fixedBy"][-1]
    subjects = {item["commit"]: item["subject"] for item in record.get("lastFixes", ())}
    commit = next(iter(subjects), commit)
    subject = subjects.get(commit, "")
    return f"{subject} (commit {commit[:7]})" if subject not in ("", title_of(record)) else f"commit {commit[:7]}"


def _first_steps(steps: list[Flat]) -> str:
    first = " ".join(f"({n}) {one_line(step['action'], 60)}" for n, step in enumerate(steps[:_FIRST_STEPS], 1))
    return first + (f" and {len(steps) - _FIRST_STEPS} more" if len(steps) > _FIRST_STEPS else "")


def _labelled(**texts: str | None) -> list[str]:
    return [f"{label}: {text}" for label, text in texts.items() if text]
