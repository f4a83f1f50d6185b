"""What is personal about reading: preferences go into a query, and counts come out of it.

None of it may stop an answer, so a database that cannot be used is named once and passed over.
"""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from orgmem.errors import StoreError
from orgmem.personal import preferences
from orgmem.personal.key_values import query_preferences
from orgmem.personal.query_history import QueryHistory, count_question
from orgmem.personal.worth import Worth, count_uses
from orgmem.records.plain import plain
from orgmem.search.results import MemoryResult
from orgmem.services import Services
from orgmem.store.state import BRIEF_WAIT_SECONDS

if TYPE_CHECKING:
    from orgmem.search.query import MemoryQuery, Search

_T = TypeVar("_T")
_HITS_COUNTED = 10
_REST_SECONDS = 10  # after a failure, so that a long-lived process does not meet a lock with every query


class Usage:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._resting_until: dict[str, float] = {}
        self._has_complained = False
        self._last_notice = ""

    def query(
        self,
        answer: Callable[[Search], MemoryResult],
        query: str | MemoryQuery | Mapping[str, Any] | None,
        fields: Mapping[str, Any],
    ) -> MemoryResult:
        """Have a query answered, with the preferences filled in, and count it."""
        from orgmem.search.query import given_fields, make_search

        given, now = given_fields(query, fields), self._services.clock()
        preferred = preferences.applicable(self._read(lambda db: query_preferences(db, now)) or {}, given)
        # A preferred limit of 0 means all, as --limit 0 does.
        filled = {preferences.FIELDS[key]: value or None for key, value in preferred.items()} | given
        search = make_search(filled, {}, now)
        result = answer(search)
        self._name_preferences(preferred, result)
        if search.question:
            self._count(lambda db: self._count_query(db, search, result))
        return result

    def count_shown(self, id: str) -> None:
        self._count(lambda db: self._count_uses(db, [id]))

    def record_uses(self) -> dict[str, int]:
        return self._read(lambda db: dict(db.execute("SELECT record, count FROM record_uses"))) or {}

    def statistics(self, count_inbox: Callable[[], int]) -> dict[str, Any]:
        """Return the personal part of `stats`."""
        if not self._services.allows_private:
            return {}
        past = self._read(lambda _: QueryHistory(self._services).list()) or []
        unanswered = [item.to_dict() for item in past if item.total_found == 0 and item.times > 1]
        inbox = self._read(lambda _: count_inbox()) or 0
        recent_help = self._attempt(Worth(self._services).recent, "reading", "counting")
        personal = {"unanswered": unanswered[:10], "totalUnanswered": len(unanswered), "inbox": inbox}
        return personal | ({"recentHelp": plain(recent_help)} if recent_help else {})

    def _count_query(self, db: sqlite3.Connection, search: Search, result: MemoryResult) -> None:
        found = result.total_found + len(result.fixes)
        is_telling = found or not search.is_filtered
        count_question(db, search.question, found if is_telling else None, self._services.clock())
        self._count_uses(db, (hit.id for hit in result.hits[:_HITS_COUNTED]))

    def _count_uses(self, db: sqlite3.Connection, ids: Iterable[str]) -> None:
        count_uses(db, ids, self._services.clock().timestamp())

    def _name_preferences(self, preferred: Mapping[str, Any], result: MemoryResult) -> None:
        """Say which preferences shaped a query. Results that are held back unasked would look like missing records."""
        hiding = {"type": preferred.get("type") != "all", "limit": result.total_found > len(result.hits)}
        keys = [key for key in preferred if hiding.get(key)]
        if keys:
            values = " and ".join(f"{key} {preferred[key]}" for key in keys)
            flags = " ".join({"type": "--type all", "limit": "--limit 0"}[key] for key in keys)
            notice = f"Your preference for {values} applies; {flags} lifts it."
            if notice != self._last_notice:
                self._services.reporter.notice(notice)
                self._last_notice = notice

    def _read(self, work: Callable[[sqlite3.Connection], _T]) -> _T | None:
        def read() -> _T | None:
            if not self._services.state.exists:
                return None
            with self._services.state.reading(BRIEF_WAIT_SECONDS) as db:
                return work(db)

        return self._attempt(read, "reading", "counting")

    def _count(self, work: Callable[[sqlite3.Connection], None]) -> None:
        def count() -> None:
            if self._services.user_config.read().query_history:
                with self._services.state.writing(BRIEF_WAIT_SECONDS) as db:
                    work(db)

        self._attempt(count, "counting")

    def _attempt(self, work: Callable[[], _T], task: str, *dependent: str) -> _T | None:
        if not self._services.allows_private or time.monotonic() < self._resting_until.get(task, 0):
            return None
        try:
            return work()
        except (StoreError, OSError) as error:
            self._resting_until |= dict.fromkeys((task, *dependent), time.monotonic() + _REST_SECONDS)
            if not self._has_complained:
                self._has_complained = True
                lost = "your preferences and query history" if dependent else "query history"
                self._services.reporter.notice(f"Going on without {lost}: {error}")
            return None
