"""`Memory.fixes`: the fixes and reverts in the repository's history."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from orgmem.catalog import damage, database
from orgmem.code_history.by_change import undone_by
from orgmem.code_history.by_test import adding
from orgmem.code_history.importing import import_commits
from orgmem.code_history.index import SCHEMA, FixIndex, Stored
from orgmem.code_history.intent import reverted_commits
from orgmem.code_history.reading import MAX_COMMITS, Patience, refresh
from orgmem.code_history.results import Fix, Undo, subject_and_reason
from orgmem.errors import refuse_negative, require_text
from orgmem.git.bulk import CommitReader
from orgmem.git.diffs import FileDiff
from orgmem.git.project_diff import project_files
from orgmem.git.repository import Repository
from orgmem.git.work_tree import clone_of, work_tree_of
from orgmem.records.globs import concerns
from orgmem.records.kinds import Flat
from orgmem.records.lesson import lesson_of
from orgmem.services import Services
from orgmem.store.user_folders import path_key

if TYPE_CHECKING:
    from orgmem.editing.import_report import ImportReport

_T = TypeVar("_T")


class Fixes:
    """Each call first reads the commits that are new. Paths are from the project's folder."""

    def __init__(self, services: Services, patience: Patience | None = None, *, read_once: bool = False) -> None:
        """Use `Memory.fixes`. One that is given a `patience` never speaks of what is missing."""
        self._services, self._patience = services, patience
        self._top = work_tree_of(services.store.project)
        inside = services.store.project.relative_to(self._top).as_posix() if self._top else "."
        self._prefix = "" if inside == "." else f"{inside}/"
        self.missing = "" if self._top else "the project is not in a git repository"
        """Why the last answer did not cover the whole history, if it did not."""

    def count(self) -> dict[str, int]:
        """Return how many `fixes` and `reverts` there are."""
        counts = self._ask(FixIndex.counts) or {}
        return {"fixes": counts.get("fix", 0), "reverts": counts.get("revert", 0)}

    def catch_up(self) -> None:
        self._ask(lambda _: None)

    def search(self, text: str = "", *, paths: Iterable[str] = (), limit: int | None = 10) -> list[Fix]:
        """By keywords, the best first; with no text, the newest first. `paths` keeps those that changed such a file."""
        from orgmem.code_history.by_words import matching

        require_text("text", text)
        refuse_negative(limit=limit)
        globs = [self._prefix + path for path in ([paths] if isinstance(paths, str) else paths)]

        def find(index: FixIndex) -> list[Fix]:
            fixes = (self._described(index, fix) for fix in _distinct(matching(index, text)) if touches(index, fix))
            return list(islice(fixes, limit))

        def touches(index: FixIndex, fix: Stored) -> bool:
            names = (name for path in fix.paths for name in index.names_of(path, later=True))
            return not globs or any(concerns(glob, name) for name in names for glob in globs)

        return self._ask(find) or []

    def undone_by(self, diff: str, *, base: str | None = None) -> list[Undo]:
        """Return the fixes that a unified diff undoes.

        `base` is as for `Memory.diff`, and says which are its commits.
        """
        return self.undone_in(project_files(diff, self._services.store.project), diff, base)

    def added_by(self, test: str) -> Fix | None:
        """Return the fix that added a test, which is given by its id in a log or a report."""
        return self._ask(lambda index: self._described(index, fix) if (fix := adding(index, test)) else None)

    def import_commits(self, revisions: str | Iterable[str], *, dry_run: bool = False) -> ImportReport:
        """Make an episode of each commit, with its reason, paths and tests. A range gives the fixes in it."""
        return import_commits(self._services, [revisions] if isinstance(revisions, str) else list(revisions), dry_run)

    def undone_in(self, files: Mapping[str, FileDiff], text: str = "", base: str | None = None) -> list[Undo]:
        """As `undone_by`, for a diff that is parsed already."""
        if not any(file.hunks for file in files.values()):
            return []
        top, prefix = self._top, self._prefix
        whole = {
            prefix + path: replace(one, old_path=one.old_path and prefix + one.old_path) for path, one in files.items()
        }
        undone = self._ask(lambda index: undone_by(index, top, whole) if top else []) or []
        reverted = self._reverted(text, base) if undone else set()
        undoes = []
        for one in undone:
            (subject, reason), record = subject_and_reason(one.fix.message), self._record_of(one.fix.id)
            path, line, id = one.path.removeprefix(prefix), max(1, one.reversal.line), record["id"] if record else None
            lesson, intended = _lesson_of(record), one.fix.id in reverted
            undoes.append(Undo(one.fix.id, subject, path, line, id, one.action, reason, lesson, intended))
        return undoes

    def former_names(self, paths: Sequence[str]) -> dict[str, str]:
        """Return the present path by each former one."""

        def find(index: FixIndex) -> dict[str, str]:
            names = ((old, path) for path in paths for old in index.names_of(self._prefix + path)[1:])
            return {old.removeprefix(self._prefix): path for old, path in names if old.startswith(self._prefix)}

        return (self._ask(find) or {}) if paths else {}

    def _reverted(self, diff: str, base: str | None) -> set[str]:
        """Return the commits that the change says it reverts, above the diff itself or in its commits since `base`."""
        project = self._services.store.project
        git = CommitReader(project)
        messages = [re.split(r"(?m)^(?:diff |--- )", diff, maxsplit=1)[0]]
        start = Repository(project).resolve(base) if base else ""
        if start and (difference := git.difference(start, "HEAD", MAX_COMMITS)):
            _, own_commits = difference
            messages += [commit.text for commit in git.messages(own_commits)]
        return reverted_commits(git, "\n".join(messages))

    def _described(self, index: FixIndex, fix: Stored) -> Fix:
        paths = dict.fromkeys(index.names_of(path, later=True)[-1].removeprefix(self._prefix) for path in fix.paths)
        tests, record = [name for names in fix.tests.values() for name in names], self._record_of(fix.id)
        (subject, reason), id = subject_and_reason(fix.message), record["id"] if record else None
        return Fix(fix.id, subject, reason, fix.date, fix.kind == "revert", list(paths), tests, id)

    def _record_of(self, commit: str) -> Flat | None:
        """Of the episodes that it fixed, one with a lesson first."""
        records = self._services.cache.read(lambda catalog: list(catalog.records.fixed_by(commit)), quiet=True)
        return max(records, key=lambda record: any(record["learning"].values()), default=None)

    def _ask(self, question: Callable[[FixIndex], _T]) -> _T | None:
        top = self._top
        if not top:
            return None
        named = self._services.cache.read(lambda catalog: catalog.labels.fixing_commits(), quiet=True)
        file = self._services.cache.root / "fixes" / f"{path_key(clone_of(top))}.db"
        for last_try in (False, True):
            try:
                with closing(FixIndex(file, path_key(top))) as index:
                    self._tell(refresh(index, top, named, self._services.reporter, self._patience or Patience()))
                    return question(index)
            except (sqlite3.DatabaseError, OSError) as error:
                if damage.is_out_of_reach(error):
                    self._tell(f"the cache cannot be used ({error})")
                    return None
                if last_try or not damage.is_damage(error, file, SCHEMA):
                    raise
                database.discard(file)
        return None

    def _tell(self, gap: str) -> None:
        if gap and gap != self.missing and not self._patience:
            self._services.reporter.notice(f"Some past fixes may be missing: {gap}.")
        self.missing = gap


def _distinct(fixes: Iterable[Stored]) -> Iterable[Stored]:
    """A merge of one commit repeats it."""
    met = set()
    for fix in fixes:
        key = (subject_and_reason(fix.message[:400])[0].partition(" (#")[0], *fix.paths)
        if key not in met:
            met.add(key)
            yield fix


def _lesson_of(record: Flat | None) -> list[str]:
    return lesson_of(record | {"fixedBy": []}) if record and any(record["learning"].values()) else []
