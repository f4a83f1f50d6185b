"""Handling an event: look up what is known, record what is new, then bring up procedures."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import TYPE_CHECKING

from orgmem.catalog.catalog import Catalog
from orgmem.config.events import FILE, RECORD, WEIGH, InstinctSettings, is_gate, load_settings
from orgmem.errors import OrgmemError, StoreError
from orgmem.events.closing import close_failures
from orgmem.events.learning import remember_last
from orgmem.events.occurrence import Occurrence
from orgmem.events.past_fixes import PastFixes
from orgmem.events.triggers import Triggered, triggered_by
from orgmem.events.types import EventReport, Pointer, ProjectEvent
from orgmem.events.writing import Writer
from orgmem.failures.default_branch import DefaultBranch
from orgmem.failures.known import History, Unmerged
from orgmem.forges.ci import in_ci
from orgmem.procedures.shell import RUN_VARIABLE
from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.review_branch.pull import waiting
from orgmem.services import Services

if TYPE_CHECKING:
    from orgmem.advice.advise import Tip
    from orgmem.failures.run import Run
    from orgmem.procedures.guide import Guide


def handle_event(
    services: Services,
    event: str | ProjectEvent,
    *,
    dry_run: bool = False,
    guide: Guide | None = None,
    allow_commands: bool = False,
    start_procedures: bool = True,
    ask_elsewhere: Callable[[str, Run], list[Tip]] | None = None,
) -> EventReport:
    event = ProjectEvent(event) if isinstance(event, str) else event
    settings = load_settings(services.store.project)
    for problem in settings.problems:
        services.reporter.notice(str(problem))
    if not settings.enabled:
        return _judged(services, settings, EventReport(event.name, dry_run=dry_run, note=f"{FILE} turns events off."))
    occurrence = Occurrence(event, services.store.project, services.reporter)
    if occurrence.unfinished:
        note = f"Its state is {occurrence.unfinished!r}, neither success nor failure."
        return _judged(services, settings, EventReport(event.name, dry_run=dry_run, note=note))
    if not services.store.folder.is_dir():
        settings = settings._replace(auto_record=False, update_confidence=False)
    has_no_place = event.automatic and not services.allows_private and _stays_local(services, event)
    if has_no_place:
        settings = settings._replace(auto_record=False, update_confidence=False)
    report, triggered = _record(services, occurrence, settings, dry_run)
    if has_no_place:
        report.note = "Nothing was recorded: a local run is private, and this memory was opened with private=False."
    if not services.store.folder.is_dir():
        report.note = "Nothing was recorded, since there is no memory here. Run `orgmem init` to start one."
    report.note = report.note or _why_not_recorded(occurrence, settings, triggered)
    if report.failures and ask_elsewhere:
        report.elsewhere = ask_elsewhere(report.title, occurrence.run)
    # A procedure may pass through a gate. That cannot loop, since no procedure runs twice at once.
    is_nested = bool(os.environ.get(RUN_VARIABLE)) and not is_gate(event.name)
    if not start_procedures or is_nested:
        because = "a procedure's own events start no others" if start_procedures else "none is started from here"
        triggered = [
            one._replace(starts=False, why=f"{one.why}; {because}") if one.starts else one for one in triggered
        ]
    _bring_up_procedures(services, triggered, occurrence, settings, report, guide, allow_commands)
    return _judged(services, settings, report, triggered)


def _judged(
    services: Services, settings: InstinctSettings, report: EventReport, triggered: list[Triggered] | None = None
) -> EventReport:
    """Return the report, with what keeps the event from passing if it is a gate."""
    if is_gate(report.event) or (settings.procedures and _is_misspelt_gate(report.event)):
        from orgmem.events.gate import objections_to

        objections = objections_to(services, settings, report, triggered)
        report.failed_checks = list(dict.fromkeys(objection.subject for objection in objections))
        report.why_failed = [objection.reason for objection in objections]
    return report


def _is_misspelt_gate(event: str) -> bool:
    """Return whether an event's first word is nearly `before`, as in `befor_deploy`."""
    first_word = re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])", event, maxsplit=1)[0]
    return bool(get_close_matches(first_word.lower(), ["before"], cutoff=0.8))


def _why_not_recorded(occurrence: Occurrence, settings: InstinctSettings, triggered: list[Triggered]) -> str:
    if not settings.auto_record:
        return f"{FILE} turns recording off."
    only_a_cue = (triggered or is_gate(occurrence.event.name)) and not occurrence.outcome
    if is_gate(occurrence.event.name) and not settings.bindings_for(occurrence.event.name):
        return f"{FILE} sets no check for this event."
    if only_a_cue or occurrence.outcome == "success" or settings.trigger_for(occurrence.names, RECORD):
        return ""
    return f"No trigger in {FILE} records the event {occurrence.event.name!r}."


def _stays_local(services: Services, event: ProjectEvent) -> bool:
    """Return whether what the event writes is kept out of git. By default, only a deliberate report is shared."""
    if in_ci():
        return False
    setting = services.config.read().local_failures
    return event.automatic if setting == "auto" else setting == "private"


def _record(
    services: Services, occurrence: Occurrence, settings: InstinctSettings, dry_run: bool
) -> tuple[EventReport, list[Triggered]]:
    """Rehearse first, so that a routine success takes no lock and loads nothing for writing."""
    private = services.allows_private and _stays_local(services, occurrence.event)
    own = services.with_private() if private else services
    unreviewed = Unmerged(*waiting(services)) if occurrence.outcome else None
    if unreviewed and own is services and services.cache.is_cold and _is_routine(occurrence, settings):
        from orgmem.events.sieve import concerns_memory

        if not concerns_memory(services.store, occurrence, settings, unreviewed):
            return EventReport(occurrence.event.name, occurrence.outcome, dry_run), []
    default = DefaultBranch(services.store.project, services.cache.folder)

    def act(catalog: Catalog, *, write: bool) -> Writer:
        report = EventReport(occurrence.event.name, occurrence.outcome, dry_run)
        writer = Writer(own, occurrence, settings, report, write=write, private=private)
        _react(writer, History(catalog, unreviewed, default.unmerged), past)
        return writer

    def rehearse(catalog: Catalog) -> tuple[Writer, list[Triggered]]:
        triggered = triggered_by(catalog.records.active("procedural"), occurrence, settings)
        return act(catalog, write=False), [one for one in triggered if not one.record.get("private")]

    past = PastFixes(services, occurrence.checkout, default)
    if occurrence.outcome == "failure":
        past.read()
    rehearsal, triggered = own.cache.read(rehearse)
    report = rehearsal.report
    if rehearsal.has_files and not dry_run:
        try:
            with own.editor.session(automatic=True):
                report = act(own.editor.catalog, write=True).report
        except StoreError as error:
            # What is known is still worth showing in a read-only checkout, or on a full disk.
            report.note, report.resolved, report.weighed = str(error), [], []
    if report.failures and not dry_run:
        remember_last(services, [failure.episode for failure in report.failures if failure.episode])
    return report, triggered


def _is_routine(occurrence: Occurrence, settings: InstinctSettings) -> bool:
    """A success that has nothing of its own to record or weigh."""
    recorded = settings.auto_record and settings.trigger_for(occurrence.names, RECORD)
    return occurrence.outcome == "success" and not (recorded or occurrence.event.records or occurrence.run.retried)


def _react(writer: Writer, history: History, past: PastFixes) -> None:
    occurrence, settings, report = writer.occurrence, writer.settings, writer.report
    named, failed = _named_records(writer, history.catalog), occurrence.outcome == "failure"
    retried = occurrence.outcome and occurrence.run.retried
    if failed or retried:
        from orgmem.events.recording import Recorder

        recorder = Recorder(writer, history, named, past)
        if failed:
            recorder.record_failures()
        recorder.record_retried()
    if writer.trigger and not failed:
        report.title, report.seen = occurrence.title_of(), 1
        report.episode = writer.episode(report.title, named)
    weigh = bool(settings.trigger_for(["success"] if failed else occurrence.names, WEIGH))
    if occurrence.outcome == "success" and weigh:
        writer.weigh(named, supports=True, episode=None if report.private else report.episode)
    if occurrence.outcome and settings.auto_record:
        close_failures(writer, history, weigh=weigh)


def _named_records(writer: Writer, catalog: Catalog) -> list[Flat]:
    ids = []
    for name in writer.occurrence.event.records:
        try:
            ids.append(catalog.resolve(name))
        except OrgmemError as error:
            if not writer.writes:  # the rehearsal, which always comes first
                writer.services.reporter.notice(str(error))
    return [entry.record for id in ids if (entry := catalog.entry(id))]


def _bring_up_procedures(
    services: Services,
    triggered: list[Triggered],
    occurrence: Occurrence,
    settings: InstinctSettings,
    report: EventReport,
    guide: Guide | None,
    allow_commands: bool,
) -> None:
    for record, starts, why, _ in triggered:
        if not starts:
            report.pointers.append(Pointer(record["id"], title_of(record), "proposed", why))
            continue
        from orgmem.procedures.running import run_procedure

        try:
            run = run_procedure(
                services,
                record["id"],
                guide=guide,
                dry_run=report.dry_run,
                restart=True,
                allow_commands=allow_commands,
                env=_environment(occurrence, report),
                record=settings.update_confidence,
            )
        except OrgmemError as error:
            report.pointers.append(Pointer(record["id"], title_of(record), "proposed", f"{why}; {error}"))
        else:
            report.runs.append(run)


def _environment(occurrence: Occurrence, report: EventReport) -> dict[str, str]:
    """Event text reaches commands only as variables, never pasted into a shell line."""
    event = occurrence.event
    values = {name: getattr(event, name) for name in ("name", "job", "branch", "commit", "url", "environment")}
    values |= {"description": report.title or event.description, "outcome": report.outcome, "excerpt": report.excerpt}
    values |= {"episode": report.episode or "", "fingerprint": report.fingerprint or ""}
    return {f"ORGMEM_EVENT_{name.upper()}": value for name, value in values.items()}
