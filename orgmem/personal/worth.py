"""`Memory.worth`: counts of what the memory did for this user. They stay in the user's own database."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from orgmem.errors import StoreError
from orgmem.forges.markers import in_ci
from orgmem.services import Services
from orgmem.store.state import BRIEF_WAIT_SECONDS

if TYPE_CHECKING:
    from orgmem.advice.advise import Advice
    from orgmem.advice.guards import Violation
    from orgmem.code_history.results import Undo

DAYS = 30
_SECONDS_A_DAY = 86_400


class RecentHelp(NamedTuple):
    """What the memory did in the last `days`. Of the `warnings`, those that a commit has followed are `settled`."""

    days: int
    failures_answered: int
    lessons_given: int
    commits_given: int
    warnings: int
    warnings_settled: int
    warnings_heeded: int


class Worth:
    """Counting never stops an answer: a database that cannot be used is passed over. CI counts nothing."""

    def __init__(self, services: Services) -> None:
        """Use `Memory.worth`."""
        self._services = services

    def note_shown(self, ids: Collection[str], *, answers: int = 0) -> None:
        """Count a use of each record, and the failures that were answered with a cause."""
        self._note(ids, {"answers": answers})

    def note_given(self, ids: Collection[str], *, commits: int = 0) -> None:
        """Count the records and the commits that an agent was given."""
        self._note(ids, {"lessons": len(ids), "commits": commits})

    def note_advice(self, advice: Advice, *, is_committed: bool) -> None:
        """Count the records and the warnings of advice that was shown."""
        self.note_shown([tip.id for tip in advice.tips if tip.id not in advice.same_file_only])
        self.note_warnings(advice.undoes, advice.violations, is_committed=is_committed)

    def note_warnings(
        self, undoes: Iterable[Undo], violations: Iterable[Violation], *, is_committed: bool = False
    ) -> None:
        """Count warnings. Of those about an uncommitted change, the next commit tells whether they were heeded."""
        warnings = {(undo.path, "undo", undo.commit) for undo in undoes if not undo.intended}
        warnings |= {(violation.path, "guard", violation.id) for violation in violations}
        if not warnings:
            return
        from orgmem.git.repository import Repository

        head = "" if is_committed else Repository(self._services.store.project).head().commit
        rows = [(head, *warning, self._services.clock().timestamp()) for warning in warnings]
        self._write(lambda db: db.executemany("INSERT OR IGNORE INTO warnings VALUES (?, ?, ?, ?, ?, NULL)", rows))

    def recent(self) -> RecentHelp:
        """Return the counts of the last 30 days. Raises StoreError."""
        if not self._services.state.exists:
            return RecentHelp(DAYS, 0, 0, 0, 0, 0, 0)
        since = (self._services.clock() - timedelta(days=DAYS)).timestamp()
        self._settle_warnings(since)
        with self._services.state.reading(BRIEF_WAIT_SECONDS) as db:
            sql = "SELECT kind, sum(count) FROM help_given WHERE day > ? GROUP BY kind"
            given = dict(db.execute(sql, (since // _SECONDS_A_DAY,)))
            sql = "SELECT count(*), count(was_heeded), ifnull(sum(was_heeded), 0) FROM warnings WHERE shown_at >= ?"
            warnings = db.execute(sql, (since,)).fetchone()
        return RecentHelp(DAYS, given.get("answers", 0), given.get("lessons", 0), given.get("commits", 0), *warnings)

    def _note(self, ids: Collection[str], counts: dict[str, int]) -> None:
        now = self._services.clock().timestamp()

        def count(db: sqlite3.Connection) -> None:
            count_uses(db, ids, now)
            rows = [(now // _SECONDS_A_DAY, kind, number) for kind, number in counts.items() if number]
            sql = "INSERT INTO help_given VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
            db.executemany(sql, rows)

        if ids or any(counts.values()):
            self._write(count)

    def _write(self, work: Callable[[sqlite3.Connection], object]) -> None:
        if in_ci() or not self._services.store.folder.is_dir() or not self._services.user_config.read().query_history:
            return
        with suppress(StoreError, OSError), self._services.state.writing(BRIEF_WAIT_SECONDS) as db:
            work(db)

    def _settle_warnings(self, since: float) -> None:
        """Note, for each warning that a commit has followed, whether that commit is free of what was warned of."""
        with self._services.state.reading(BRIEF_WAIT_SECONDS) as db:
            sql = "SELECT head, path, kind, subject FROM warnings"
            sql += " WHERE was_heeded IS NULL AND head != '' AND shown_at >= ?"
            unsettled = db.execute(sql, (since,)).fetchall()
        rows = []
        for head in {row[0] for row in unsettled}:
            own = [row for row in unsettled if row[0] == head]
            still_there = self._warnings_on_commit_after(head, [subject for *_, subject in own])
            if still_there is not None:
                rows += [(row[1:] not in still_there, *row) for row in own]
        sql = "UPDATE warnings SET was_heeded = ? WHERE (head, path, kind, subject) = (?, ?, ?, ?)"
        if rows:
            self._write(lambda db: db.executemany(sql, rows))

    def _warnings_on_commit_after(self, head: str, subjects: Sequence[str]) -> set[tuple[str, str, str]] | None:
        """Return the warnings that the next commit draws, or None if there is no next commit yet."""
        from orgmem.advice.guards import check_files, guarded_records
        from orgmem.git.diffs import parse_diff
        from orgmem.git.repository import GitError, Repository

        services = self._services
        repository = Repository(services.store.project)
        try:
            # The reflog knows the user's own next commit, whatever was pulled or checked out before it.
            commit = repository.committed_after(head)
            files = parse_diff(repository.patch(f"{commit}^", commit)) if commit else None
        except GitError:
            return None
        if files is None:
            return None
        guarded = [record for record in services.cache.read_again(guarded_records) if record["id"] in subjects]
        violations, _ = check_files(guarded, {path: file.added for path, file in files.items()})
        undoes, _ = services.history_in_passing().of_change(files)
        return {(undo.path, "undo", undo.commit) for undo in undoes} | {
            (violation.path, "guard", violation.id) for violation in violations
        }


def count_uses(db: sqlite3.Connection, ids: Iterable[str], now: float) -> None:
    db.executemany(
        "INSERT INTO record_uses (record, count, used_at) VALUES (?, 1, ?) "
        "ON CONFLICT (record) DO UPDATE SET count = count + 1, used_at = excluded.used_at",
        [(id, now) for id in ids],
    )
