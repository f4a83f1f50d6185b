"""A file was read or edited: the lessons about it, and the guards that the added lines trip."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from orgmem.advice.by_path import following_code, matching_paths, with_moved_guards
from orgmem.advice.guards import Violation, check_files, guarded_records, is_store_file
from orgmem.agents.events import Edit
from orgmem.agents.hooks.conversation import digest_of
from orgmem.agents.hooks.message import Reminder
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.former_places import FormerPlace
from orgmem.errors import InvalidRecordError
from orgmem.records.kinds import MAX_RECORD_BYTES, Flat
from orgmem.store.error_log import log_error
from orgmem.store.files import read_bounded

if TYPE_CHECKING:
    from orgmem.git.diffs import FileDiff

# Cut before repeats are taken out, or a broad glob would bring a new batch with every file.
_LESSONS_ON_READING, _LESSONS_ON_EDITING = 2, 6
_MAX_FLAGGED = 3
_MAX_PLACES = 200
_GUARD_SECONDS = 0.2


def path_in_project(project: Path, folder: str, given: str) -> str:
    """Return a file as it was named in `folder`, from the project's.

    Empty for one outside the project, or in the store.
    """
    file = Path(os.path.realpath(os.path.join(folder, given)))
    path = file.relative_to(project).as_posix() if given and file.is_relative_to(project) else ""
    return "" if is_store_file(path) else path


def about_file(
    catalog: Catalog, project: Path, path: str, edits: Sequence[Edit], former: Sequence[FormerPlace]
) -> list[Reminder]:
    """Return the guards that the edits trip, and the lessons about the file or about code that moved into it."""
    guarded = with_moved_guards(guarded_records(catalog), former)
    lines = sorted(set(_added_lines(project, path, edits))) if guarded and edits else []
    violations, skipped = check_files(guarded, {path: lines}, seconds=_GUARD_SECONDS)
    for id, reason in skipped.items():
        log_error(f"hook: skipped the guard of {id}: {reason}.")
    tripped = [_tripped(record, violations) for record in guarded]
    lessons = islice(
        filter(teaches, _concerning(catalog, guarded, path, former)),
        _LESSONS_ON_EDITING if edits else _LESSONS_ON_READING,
    )
    return [*filter(None, tripped), *map(Reminder, lessons)]


def as_diff(project: Path, path: str, edits: Sequence[Edit]) -> FileDiff:
    """Return an agent's edits as a diff. An edit may replace a few characters, so each is widened to whole lines."""
    from orgmem.git.diffs import FileDiff, hunks_between

    text, hunks = _text_of(project, path), []
    for old, new, scope in edits:
        for before, after, first in islice(_widened(text, old, new), 1) if scope == "part" else [(old, new, 1)]:
            hunks += hunks_between(before.splitlines(), after.splitlines(), first or 1)
    return FileDiff(hunks)


def teaches(record: Flat) -> bool:
    """Tell whether a record teaches anything.

    A routine success, or a captured failure that nobody has explained, is no lesson.
    """
    if record["type"] != "episode" or any(record["learning"].values()):
        return True
    return not record.get("fingerprint") and record["episodeType"] != "success"


def _tripped(record: Flat, violations: list[Violation]) -> Reminder | None:
    own = [violation for violation in violations if violation.id == record["id"]]
    if not own:
        return None
    facts = [(f"Its guard flags {f'line {item.line}' if item.line else 'the new line'}:", item.text) for item in own]
    if len(own) > _MAX_FLAGGED:
        facts[_MAX_FLAGGED:] = [(f"It flags {len(own) - _MAX_FLAGGED:,} more lines.", "")]
    lines = "\n".join([own[0].path, *sorted({item.text for item in own})])
    return Reminder(record, tuple(facts), news=digest_of(lines), violations=own)


def _concerning(catalog: Catalog, guarded: list[Flat], path: str, former: Sequence[FormerPlace]) -> Iterator[Flat]:
    matches = [*matching_paths(catalog, guarded, [path]), *following_code(catalog, guarded, former)]
    entries = map(catalog.entry, dict.fromkeys(match.id for match in matches))
    return (entry.record for entry in entries if entry)


def _added_lines(project: Path, path: str, edits: Sequence[Edit]) -> Iterator[tuple[int, str]]:
    """Yield the lines that the edits add, each with its number, or 0 where that is not known."""
    text = _text_of(project, path)
    for old, new, scope in edits:
        whole = _widened(text, old, new) if scope == "part" else [(old, new, int(scope == "file"))]
        for before, after, first in whole if new else ():
            yield from _new_in(after, before, first)


def _text_of(project: Path, path: str) -> str:
    with suppress(OSError, InvalidRecordError):
        return read_bounded(project / path, path, MAX_RECORD_BYTES).decode(errors="replace").replace("\r\n", "\n")
    return ""


def _widened(text: str, old: str, new: str) -> Iterator[tuple[str, str, int]]:
    """Yield both texts with the rest of their lines, and the first line's number, wherever the new one stands."""
    places = [match.span() for match in islice(re.finditer(re.escape(new), text), _MAX_PLACES)] if new else []
    if not places:
        yield old, new, 0
    for start, end in places:
        before = text[text.rfind("\n", 0, start) + 1 : start]
        line_end = text.find("\n", end)
        after = text[end:line_end] if line_end >= 0 else text[end:]
        yield before + old + after, before + new + after, text.count("\n", 0, start) + 1


def _new_in(new: str, old: str, first: int) -> Iterator[tuple[int, str]]:
    had = {line.strip() for line in old.split("\n")} | {""}
    for offset, line in enumerate(new.split("\n")):
        if line.strip() not in had:
            yield first and first + offset, line.rstrip("\r")
