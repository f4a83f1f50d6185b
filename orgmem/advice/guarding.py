"""Running every guard that covers a change, and finding those that could not run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orgmem.advice.by_path import with_moved_guards
from orgmem.advice.guards import GuardReport, Violation, check_files, guarded_records, watches
from orgmem.advice.unchecked import Unchecked
from orgmem.catalog.cache import Cache
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.former_places import FormerPlace
from orgmem.errors import InvalidRecordError, StoreError
from orgmem.git.diffs import Line
from orgmem.git.file_text import read_text, text_in
from orgmem.git.repository import Repository
from orgmem.records.kinds import Flat
from orgmem.store.files import Store
from orgmem.store.layout import SIGNALS, STORE

_GUARD = re.compile(r"(?i)\bguards?\b|\bpattern\s*:")


class Guarding(NamedTuple):
    """`skipped` says, by record, why its guard did not run to the end. `unchecked` has those and all other gaps."""

    violations: list[Violation]
    skipped: dict[str, str]
    unchecked: list[Unchecked]


def guard_change(
    cache: Cache,
    files: Mapping[str, Sequence[Line]],
    unread: Mapping[str, str],
    moved: Mapping[str, str],
    former: Sequence[FormerPlace] = (),
) -> Guarding:
    """Run the project's guards on the added lines, and those of each store in a subfolder on the lines under it.

    `unread` says, by path, why a file's lines are not all there, and `moved` gives the former path of a renamed file.
    The project's guards follow their code from its `former` places.
    """
    project = cache.store.project
    files = {path: lines for path, lines in files.items() if lines or path in unread or path in moved}
    if not files:
        return Guarding([], {}, [])
    found = [_guard_store(cache, "", files, unread, moved, former)]
    for folder in _folders_with_stores(project, list(files)):
        try:
            with closing(Cache(Store(project / folder), cache.reporter, cache.clock)) as nested:
                found.append(_guard_store(nested, f"{folder}/", files, unread, moved))
        except StoreError as error:
            found.append(Guarding([], {}, [Unchecked("guards", f"{folder}/{STORE}", str(error).rstrip("."))]))
    violations = [violation for part in found for violation in part.violations]
    violations.sort(key=lambda violation: (violation.path, violation.line))
    skipped = {id: reason for part in found for id, reason in part.skipped.items()}
    unchecked = [gap for part in found for gap in part.unchecked]
    unchecked += _stores_left_out(project, list(files))
    return Guarding(violations, skipped, list(dict.fromkeys(unchecked)))


def has_store(project: Path) -> bool:
    """Tell whether the project, or any folder in it, has a store."""
    return (project / STORE).is_dir() or bool(Repository(project).checked_out(f"**/{STORE}/**"))


def _guard_store(
    cache: Cache,
    prefix: str,
    files: Mapping[str, Sequence[Line]],
    unread: Mapping[str, str],
    moved: Mapping[str, str],
    former: Sequence[FormerPlace] = (),
) -> Guarding:
    """Run the guards of one store, whose project lies at `prefix`."""
    own = {path.removeprefix(prefix): lines for path, lines in files.items() if path.startswith(prefix)}

    def run(catalog: Catalog) -> Guarding:
        records = with_moved_guards(guarded_records(catalog), former)
        report = GuardReport([], {})
        unchecked = list(_broken_records(cache.store, catalog, prefix))
        for record in records:
            new_lines = dict(own)
            for path in _moved_under_guard(record, prefix, moved):
                text = read_text(cache.store.project, path)
                if text is None:
                    reason = "it was moved to where a guard looks, but is missing, unreadable or too large"
                    unchecked.append(Unchecked("guards", prefix + path, reason))
                elif text:
                    new_lines[path] = list(enumerate(text.removesuffix("\n").split("\n"), start=1))
            found = check_files([record], new_lines)
            report.violations.extend(found.violations)
            report.skipped.update(found.skipped)
        for id, reason in report.skipped.items():
            unchecked.append(Unchecked("guards", f"the guard of {id}", reason))
        for path in own:
            if prefix + path in unread and any(watches(record, path) for record in records):
                unchecked.append(Unchecked("guards", prefix + path, unread[prefix + path]))
        violations = [violation._replace(path=prefix + violation.path) for violation in report.violations]
        return Guarding(violations, report.skipped, unchecked)

    return cache.read(run)


def _moved_under_guard(record: Flat, prefix: str, moved: Mapping[str, str]) -> Iterator[str]:
    """Yield the renamed files that a guard covers only at their new path, so that all their lines are new to it."""
    for path, old_path in moved.items():
        is_covered = path.startswith(prefix) and watches(record, path.removeprefix(prefix))
        was_covered = old_path.startswith(prefix) and watches(record, old_path.removeprefix(prefix))
        if is_covered and not was_covered:
            yield path.removeprefix(prefix)


def _broken_records(store: Store, catalog: Catalog, prefix: str) -> Iterator[Unchecked]:
    """Yield the files that may hold a guard which was not loaded."""
    for problem in catalog.problems():
        path = problem.path.removeprefix(f"{STORE}/")
        if problem.severity == "error":
            is_lost = not path.startswith(f"{SIGNALS}/") and _may_hold_guard(store, path)
        else:
            is_lost = bool(_GUARD.search(problem.message))  # the key is misspelt
        if is_lost:
            yield Unchecked("guards", prefix + problem.path, "it may hold a guard, but is broken; run `orgmem check`")


def _may_hold_guard(store: Store, path: str) -> bool:
    try:
        text = text_in(store.read(path))
    except (OSError, InvalidRecordError):
        return True
    return not text or bool(_GUARD.search(text))


def _folders_with_stores(project: Path, paths: Sequence[str]) -> list[str]:
    """Return the project's subfolders that hold both a store and one of these paths."""
    relative = [PurePosixPath(path) for path in paths if not os.path.isabs(path)]
    folders = {folder.as_posix() for path in relative for folder in path.parents}
    with_store = [folder for folder in folders - {"."} if os.path.isdir(project / folder / STORE)]
    # A diff may name any path, and a link may lead anywhere.
    return sorted(folder for folder in with_store if (project / folder).resolve() == project / folder)


def _stores_left_out(project: Path, paths: Sequence[str]) -> Iterator[Unchecked]:
    """Yield the stores that cover any of these paths, and whose records a sparse checkout leaves out."""
    prefixes = set()
    for path, is_present in Repository(project).checked_out(f"**/{STORE}/**/*.yaml").items():
        prefix, _, inner = path.partition(f"{STORE}/")
        if not is_present and not inner.startswith(f"{SIGNALS}/"):
            prefixes.add(prefix)
    for prefix in sorted(prefixes):
        if any(path.startswith(prefix) for path in paths):
            store = prefix + STORE
            yield Unchecked("guards", store, f"the checkout leaves it out; run `git sparse-checkout add {store}`")
