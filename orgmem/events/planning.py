"""Comparing a run with the memory. `capture`, `event`, a dry run and an agent's hook all plan here."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.catalog.catalog import Catalog
from orgmem.config.events import WEIGH, InstinctSettings
from orgmem.errors import OrgmemError
from orgmem.events.closing import close_failures
from orgmem.events.occurrence import Occurrence
from orgmem.events.plan import EventPlan
from orgmem.events.triggers import triggered_by
from orgmem.events.types import EventReport
from orgmem.failures.default_branch import DefaultBranch
from orgmem.failures.known import FailureHistory, Unmerged
from orgmem.records.kinds import Flat
from orgmem.services import Services

if TYPE_CHECKING:
    from orgmem.events.past_fixes import PastFixes


class Planner:
    """Plans one event. `unreviewed` are the files that wait on the review branch."""

    def __init__(
        self,
        services: Services,
        occurrence: Occurrence,
        settings: InstinctSettings,
        *,
        private: bool,
        unreviewed: Unmerged | None = None,
        in_hook: bool = False,
    ) -> None:
        self._services = services
        self._occurrence = occurrence
        self._settings = settings
        self._private = private
        self._unreviewed = unreviewed
        self._in_hook = in_hook
        self._default_branch = DefaultBranch(services.store.project, services.cache.folder)

    @cached_property
    def past_fixes(self) -> PastFixes:
        """What git's history says of the run. A green run never loads it."""
        from orgmem.events.past_fixes import PastFixes

        return PastFixes(self._services, self._occurrence.checkout, self._default_branch)

    def history_in(self, catalog: Catalog) -> FailureHistory:
        """Return what this checkout, the review branch and the default branch know of failures."""
        return FailureHistory(catalog, self._unreviewed, self._default_branch.unmerged)

    def plan(self, history: FailureHistory, *, dry_run: bool = False) -> EventPlan:
        """Return what the event comes to. Nothing is written."""
        occurrence, settings = self._occurrence, self._settings
        report = EventReport(occurrence.event.name, occurrence.outcome, dry_run)
        plan = EventPlan(occurrence, settings, report, self._private)
        named = self._named_records(history.catalog)
        failed = occurrence.outcome == "failure"

        if failed or (occurrence.outcome and occurrence.run.retried):
            from orgmem.events.recording import Recorder

            recorder = Recorder(plan, history, named, self.past_fixes, self._services.present)
            if failed:
                recorder.record_failures()
            recorder.record_retried()

        witness = None
        if plan.trigger and not failed:
            report.title = occurrence.title_of()
            report.seen = 1
            episode = plan.add_episode(report.title, named)
            episode.shown_in.append(report)
            witness = None if plan.keeps_private(episode) else episode

        weighs = bool(settings.trigger_for(["success"] if failed else occurrence.names, WEIGH))
        if occurrence.outcome == "success" and weighs:
            plan.weigh(named, supports=True, episode=witness)
        if occurrence.outcome and settings.auto_record:
            close_failures(plan, history, self._services.store.project, weigh=weighs)

        if not self._in_hook:
            procedures = (
                record for record in history.catalog.records.active("procedural") if not record.get("private")
            )
            plan.triggered = triggered_by(procedures, occurrence, settings)
        return plan

    def _named_records(self, catalog: Catalog) -> list[Flat]:
        """Return the records that the event names. A name that fits none costs a notice."""
        records = []
        for name in self._occurrence.event.records:
            try:
                entry = catalog.entry(catalog.resolve(name))
            except OrgmemError as error:
                self._services.reporter.notice(str(error))
                continue
            if entry:
                records.append(entry.record)
        return records
