"""`Memory.fixes`: the commits in the repository's history, above all its fixes and reverts."""

from __future__ import annotations

import re
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from orgmem.catalog import damage, database
from orgmem.code_history.former_places import FormerPlace, former_places
from orgmem.code_history.index import SCHEMA, Commit, HistoryIndex, index_file
from orgmem.code_history.patience import Patience
from orgmem.code_history.reading import refresh
from orgmem.code_history.recognition import says_fix
from orgmem.code_history.results import (
    MAX_REASON,
    EarlierFix,
    Fix,
    Revert,
    Undo,
    subject_and_reason,
)
from orgmem.code_history.reverts import revert_of, reverted_by_change
from orgmem.code_history.selecting import distinct, touches
from orgmem.errors import ModelUnavailableError, NotFoundError, refuse_negative, require_text
from orgmem.git.bulk import CommitReader
from orgmem.git.repository import Repository
from orgmem.git.work_tree import work_tree_of
from orgmem.records.kinds import Flat
from orgmem.records.lesson import lesson_of
from orgmem.store.user_folders import path_key

if TYPE_CHECKING:
    from orgmem.catalog.catalog import Catalog
    from orgmem.code_history.by_change import Undone
    from orgmem.code_history.by_words import Meaning
    from orgmem.code_history.dead_names import DeadName
    from orgmem.code_history.file_fixes import FileFixes
    from orgmem.code_history.fix_links import FixLinks, LinkedFix
    from orgmem.editing.import_report import ImportReport
    from orgmem.git.diffs import FileDiff
    from orgmem.services import Services

_T = TypeVar("_T")
_WHOLE_REASON = 100_000
_MAX_PATHS = 100
_MAX_FOR_TASK = 3


class ChangeHistory(NamedTuple):
    """What the history says of a change."""

    undoes: list[Undo]
    earlier_fixes: list[EarlierFix]


class Fixes:
    """Each call first reads the commits that are new. Paths are from the project's folder."""

    def __init__(self, services: Services, patience: Patience | None = None, *, read_once: bool = False) -> None:
        """Use `Memory.fixes`. One that is given a `patience` never speaks of what is missing.

        With `read_once`, it serves one answer: only its first call looks for new commits, and none scans the store.
        """
        self._services = services
        self._patience = patience
        self._read_once = read_once
        self._is_read = False
        self._fixed_by_rewrite: dict[str, str] = {}  # episodes by the commit that now holds their fix
        self.top = work_tree_of(services.store.project)
        inside = services.store.project.relative_to(self.top).as_posix() if self.top else "."
        self.prefix = "" if inside == "." else f"{inside}/"
        """The project's folder in the repository."""
        self.missing = "" if self.top else "the project is not in a git repository"
        """Why the last answer did not cover the whole history, if it did not."""

    def count(self) -> dict[str, int]:
        """Count the `commits` that change source or tests, and the `fixes` and `reverts` among them."""
        commits, fixes, reverts = self.ask(HistoryIndex.counts) or (0, 0, 0)
        return {"commits": commits, "fixes": fixes, "reverts": reverts}

    def search(
        self,
        text: str = "",
        *,
        paths: Iterable[str] = (),
        limit: int | None = 10,
        mode: str = "hybrid",
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> list[Fix]:
        """Return the commits that answer a question, best first or, with no text, the newest fixes and reverts.

        `paths` keeps those that changed such a file. Meaning counts once `reindex` has embedded the messages.
        """
        require_text("text", text)
        refuse_negative(limit=limit)
        globs = [self.prefix + path for path in ([paths] if isinstance(paths, str) else paths)]

        def find(index: HistoryIndex) -> list[Fix]:
            commits = self._matching(index, text, mode) if text.strip() else index.newest(only_fixes=True)
            in_time = (commit for commit in commits if (since or commit.date) <= commit.date <= (until or commit.date))
            wanted = (commit for commit in in_time if touches(index, commit, globs, self.prefix))
            return [self.described(index, commit) for commit in islice(distinct(wanted), limit)]

        return self.ask(find) or []

    def get(self, commit: str) -> Fix:
        """Return any commit by its id or the start of it, with its whole reason. Raises NotFoundError."""
        require_text("commit", commit)
        is_id = re.fullmatch(r"[0-9a-f]{4,64}", commit.lower())
        id = Repository(self.top).resolve(commit) if is_id and self.top else ""
        found = self.ask(lambda index: self.read(index, id, _WHOLE_REASON)) if id.startswith(commit.lower()) else None
        if not found:
            raise NotFoundError(f"This repository has no commit {commit[:70]!r}.")
        return found

    def undone_by(self, diff: str, *, base: str | None = None) -> list[Undo]:
        """Return the fixes that a unified diff undoes. `base` is as for `Memory.diff`, and names its commits."""
        from orgmem.git.project_diff import project_files

        return self.of_change(project_files(diff, self._services.store.project), diff, base).undoes

    def added_by(self, test: str) -> Fix | None:
        """Return the fix that added a test, which is given by its id in a log or a report."""
        from orgmem.code_history.by_test import adding

        def find(index: HistoryIndex) -> Fix | None:
            commit = adding(index, self._git, test, self.named())
            return self.described(index, commit) if commit else None

        return self.ask(find)

    def import_commits(self, revisions: str | Iterable[str], *, dry_run: bool = False) -> ImportReport:
        """Make an episode of each commit, with its reason, paths and tests. A range gives the fixes in it."""
        from orgmem.code_history.importing import import_commits

        return import_commits(self._services, [revisions] if isinstance(revisions, str) else list(revisions), dry_run)

    # For other features

    def catch_up(self) -> None:
        """Read the commits that are new."""
        self.ask(lambda _: None)

    def embed(self) -> int:
        """Embed the messages that lack a vector, and return how many have one. Without a model, that is none."""
        from orgmem.code_history.meaning import embed_messages

        services, model = self._services, self._services.model()

        def embed(index: HistoryIndex) -> int:
            if not (model.enabled and index.last_number()):
                return 0
            encoder = model.open(services.cache.root, services.reporter, download=services.download, bulk=True)
            return embed_messages(services, index, encoder, self._deadline())

        try:
            return self.ask(embed) or 0
        except ModelUnavailableError as error:
            services.reporter.notice(f"Searching commits by keywords only. {error}")
            return 0

    def reverts_repeated_by(self, task: str, limit: int = 2) -> list[Fix]:
        """Return the reverts of what a task asks for."""
        from orgmem.code_history.by_prompt import reverts_repeated_by

        def find(index: HistoryIndex) -> list[Fix]:
            return [self.described(index, commit) for commit in reverts_repeated_by(index, task, limit)]

        return self.ask(find) or []

    def for_task(self, task: str, paths: Sequence[str] = ()) -> list[Fix]:
        """Return the few commits to know before a task: reverts of what it asks for, then fixes and reverts like it."""
        from orgmem.code_history.by_words import matching

        globs = [self.prefix + path for path in paths]

        def find(index: HistoryIndex) -> list[Fix]:
            close = (
                commit
                for commit in matching(index, task, None, is_choosy=True)
                if touches(index, commit, globs, self.prefix)
            )
            found = [self.described(index, commit) for commit in islice(distinct(close), 2 * _MAX_FOR_TASK)]
            return [fix for fix in found if fix.revert or fix.reverted_by or (fix.fix and says_fix(fix.subject))]

        found = {fix.commit: fix for fix in [*self.reverts_repeated_by(task), *(self.ask(find) or [])]}
        # A revert says all that there is to say of the commit that it reverts.
        kept = [fix for fix in found.values() if not (fix.reverted_by and fix.reverted_by.commit in found)]
        return kept[:_MAX_FOR_TASK]

    def of_change(self, files: Mapping[str, FileDiff], text: str = "", base: str | None = None) -> ChangeHistory:
        """Return what a change undoes, and the earlier fixes of its lines. `text` is the diff that `files` are from."""
        top, prefix = self.top, self.prefix
        if not (top and any(file.hunks for file in files.values())):
            return ChangeHistory([], [])
        from orgmem.code_history.by_change import examine

        from_top = {
            prefix + path: replace(file, old_path=prefix + file.old_path if file.old_path else "")
            for path, file in files.items()
        }

        def find(index: HistoryIndex) -> ChangeHistory:
            history = self.file_fixes(index)
            findings = examine(history, top, from_top)
            if history.unread and not self.missing:
                self._tell(f"{history.unread:,} of the fixes of these files could not be read")
            project = self._services.store.project
            reverted = reverted_by_change(self._git, project, text, base) if findings.undone else set()
            earlier = [
                EarlierFix(
                    **vars(self.described(index, found.fix)), path=found.path.removeprefix(prefix), line=found.line
                )
                for found in findings.earlier
            ]
            return ChangeHistory([self._undo(undone, reverted) for undone in findings.undone], earlier)

        return self.ask(find) or ChangeHistory([], [])

    def former_places(self, paths: Sequence[str]) -> list[FormerPlace]:
        """Return where the code of these files was before: under their former names, and in other files."""
        top, project = self.top, self._services.store.project
        return (self.ask(lambda index: former_places(index, top, project, paths)) or []) if top and paths else []

    def linked(self, signals: Sequence[Flat]) -> list[list[LinkedFix]] | None:
        """Return the commits of each `fixed` signal, as this clone has them. Outside git, that is not known."""

        def find(index: HistoryIndex) -> list[list[LinkedFix]]:
            return list(map(self._links(index, self._file_fixes(index, ())).of_signal, signals))

        return self.ask(find)

    def dead_names(self, records: Sequence[Flat]) -> list[list[DeadName]]:
        """Return, for each record, the names in its lesson that have left the code."""
        from orgmem.code_history.dead_names import DeadNames

        return self.ask(lambda index: DeadNames(index, self._git).in_records(records)) or [[] for _ in records]

    def ask(self, question: Callable[[HistoryIndex], _T]) -> _T | None:
        """Put a question to an index that is up to date. Return None outside git, or if the cache cannot be used."""
        if not self.top:
            return None
        file = index_file(self._services.cache.root, self.top)
        if not self._read_once:
            self._services.cache.read(lambda _: None, quiet=True)  # answers name the episodes of their commits
        for is_last_try in (False, True):
            try:
                with closing(HistoryIndex(file, path_key(self.top))) as index:
                    if not (self._read_once and self._is_read):
                        self._tell(refresh(index, self.top, self._services.reporter, self._patience or Patience()))
                        self._is_read = True
                    return question(index)
            except (sqlite3.DatabaseError, OSError) as error:
                if damage.is_out_of_reach(error):
                    self._tell(f"the cache cannot be used ({error})")
                    return None
                if is_last_try or not damage.is_damage(error, file, SCHEMA):
                    raise
                database.discard(file)
                self._is_read = False
        return None

    def named(self) -> set[str]:
        """Return the starts of the commits that recorded failures name as their fix."""
        return self._services.cache.read_again(lambda catalog: catalog.labels.fixing_commits())

    def file_fixes(self, index: HistoryIndex) -> FileFixes:
        """Return the fixes of files, with those that recorded failures name, also in a rewritten commit."""
        file_fixes = self._file_fixes(index, self.named())

        def find_rewritten(names: list[str]) -> Iterator[tuple[Commit, frozenset[str]]]:
            paths = [name.removeprefix(self.prefix) for name in names]
            for signal in self._services.cache.read_again(lambda catalog: catalog.files.fixes_of(paths)):
                for commit, digests in self._links(index, file_fixes).rewritten(signal):
                    self._fixed_by_rewrite[commit.id] = signal["record"]
                    yield commit, digests

        file_fixes.find_rewritten = find_rewritten
        return file_fixes

    def _file_fixes(self, index: HistoryIndex, named: Collection[str]) -> FileFixes:
        from orgmem.code_history.file_fixes import FileFixes

        return FileFixes(index, self._git, named, self._services.reporter, self._deadline())

    def _links(self, index: HistoryIndex, file_fixes: FileFixes) -> FixLinks:
        from orgmem.code_history.fix_links import FixLinks

        return FixLinks(index, self._git, file_fixes, self.prefix, is_whole=not self.missing)

    def described(self, index: HistoryIndex, commit: Commit, max_reason: int = MAX_REASON) -> Fix:
        """Return a commit as callers get it, with its files under their present names."""
        subject, reason = subject_and_reason(commit.message, max_reason)
        paths = (index.names_of(path, later=True)[-1] for path in commit.paths[:_MAX_PATHS])
        record = self._record_of(commit.id)
        revert = revert_of(index, commit)
        return Fix(
            commit=commit.id,
            subject=subject,
            reason=reason,
            date=commit.date,
            revert=commit.is_revert,
            paths=list(dict.fromkeys(path.removeprefix(self.prefix) for path in paths)),
            tests=[name for names in commit.tests.values() for name in names][:_MAX_PATHS],
            record=record["id"] if record else None,
            fix=commit.is_fix or bool(record),
            reverted_by=Revert(revert.id, *subject_and_reason(revert.message)) if revert else None,
        )

    def read(self, index: HistoryIndex, id: str, max_reason: int = MAX_REASON) -> Fix | None:
        """Return a commit from git itself, whether or not the index has it."""
        from orgmem.code_history.summaries import commit_of, names_only

        git = self._git
        for message in git.messages([id], max_bytes=_WHOLE_REASON):
            commit = index.commit(id) or commit_of(message, names_only(git.touched([message]).get(id, [])))
            return self.described(index, commit._replace(message=message.text), max_reason)
        return None

    @property
    def _git(self) -> CommitReader:
        return CommitReader(self.top or self._services.store.project)

    def _deadline(self) -> float:
        return time.monotonic() + (self._patience or Patience()).seconds

    def _matching(self, index: HistoryIndex, text: str, mode: str) -> Iterator[Commit]:
        from orgmem.code_history.by_words import matching

        meaning = self._meaning_of(text) if mode != "keyword" and index.has_vectors() else None
        return matching(index, text, meaning, by_words=mode != "vector")

    def _meaning_of(self, text: str) -> Meaning | None:
        from orgmem.code_history.by_words import Meaning
        from orgmem.embedding.calibration import calibrate

        found = self._services.searcher.vector_of(text)
        if not found:
            return None
        encoder, vector = found
        return Meaning(encoder.key, vector, calibrate(encoder, self._services.cache.root))

    def _undo(self, undone: Undone, reverted: set[str]) -> Undo:
        subject, reason = subject_and_reason(undone.fix.message)
        record = self._record_of(undone.fix.id)
        is_explained = record and any(record["learning"].values())
        return Undo(
            commit=undone.fix.id,
            subject=subject,
            path=undone.path.removeprefix(self.prefix),
            line=max(1, undone.reversal.line),
            record=record["id"] if record else None,
            action=undone.action,
            reason=reason,
            lesson=lesson_of(record | {"fixedBy": []}) if record and is_explained else [],
            intended=undone.fix.id in reverted,
        )

    def _record_of(self, commit: str) -> Flat | None:
        """Return an episode that a commit fixed, and preferably one with a lesson."""

        def find(catalog: Catalog) -> list[Flat]:
            rewritten = catalog.entry(self._fixed_by_rewrite[commit]) if commit in self._fixed_by_rewrite else None
            return [*catalog.records.fixed_by(commit), *([rewritten.record] if rewritten else [])]

        records = self._services.cache.read_again(find)
        return max(records, key=lambda record: any(record["learning"].values()), default=None)

    def _tell(self, gap: str) -> None:
        if gap and gap != self.missing and not self._patience:
            self._services.reporter.notice(f"Some commits may be missing: {gap}.")
        self.missing = gap
