"""Handling an event: read the run, plan, apply the plan, and then bring up procedures."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from difflib import get_close_matches
from typing import TYPE_CHECKING

from orgmem.config.events import FILE, RECORD, InstinctSettings, is_gate, load_settings
from orgmem.errors import OrgmemError, StoreError
from orgmem.events.learning import remember_last
from orgmem.events.occurrence import Occurrence
from orgmem.events.plan import EventPlan
from orgmem.events.planning import Planner
from orgmem.events.triggers import Triggered
from orgmem.events.types import EventReport, Pointer, ProjectEvent
from orgmem.failures.known import Unmerged
from orgmem.forges.markers import in_ci
from orgmem.procedures.shell import RUN_VARIABLE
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
    """React to an event as the team's settings say, and return the report."""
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

    obstacle = _why_nothing_can_be_written(services, event)
    if obstacle:
        settings = settings._replace(auto_record=False, update_confidence=False)
    plan = _plan_and_apply(services, occurrence, settings, dry_run=dry_run)
    report = plan.report
    report.note = obstacle or report.note or _why_not_recorded(plan)
    if report.failures and services.allows_private and not dry_run:
        _count_help(services, plan)
    if report.failures and ask_elsewhere:
        report.elsewhere = ask_elsewhere(report.failures[0].title, occurrence.run)

    # A procedure may pass through a gate. That cannot loop, since no procedure runs twice at once.
    if not start_procedures:
        plan.triggered = _only_proposed(plan.triggered, "none is started from here")
    elif os.environ.get(RUN_VARIABLE) and not is_gate(event.name):
        plan.triggered = _only_proposed(plan.triggered, "a procedure's own events start no others")
    _bring_up_procedures(services, plan, guide, allow_commands=allow_commands)
    return _judged(services, settings, report, plan.triggered)


def _count_help(services: Services, plan: EventPlan) -> None:
    from orgmem.personal.worth import Worth

    report, worth = plan.report, Worth(services)
    answered = [failure.episode for failure in report.failures if failure.root_cause and failure.episode]
    worth.note_shown([*answered, *report.advice], answers=len(answered))
    worth.note_warnings(report.undoes, (), is_committed=not plan.occurrence.checkout.changes)


def _why_nothing_can_be_written(services: Services, event: ProjectEvent) -> str:
    if not services.store.folder.is_dir():
        return "Nothing was recorded, since there is no memory here. Run `orgmem init` to start one."
    if event.automatic and not services.allows_private and _stays_local(services, event):
        return "Nothing was recorded: a local run is private, and this memory was opened with private=False."
    return ""


def _only_proposed(procedures: list[Triggered], reason: str) -> list[Triggered]:
    """Return the procedures with none of them set to start."""
    return [
        procedure._replace(starts=False, why=f"{procedure.why}; {reason}") if procedure.starts else procedure
        for procedure in procedures
    ]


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


def _why_not_recorded(plan: EventPlan) -> str:
    """Return the note for an event that the settings do not record, unless nobody would expect them to."""
    occurrence, settings, name = plan.occurrence, plan.settings, plan.occurrence.event.name
    if not settings.auto_record:
        return f"{FILE} turns recording off."
    if is_gate(name) and not settings.bindings_for(name):
        return f"{FILE} sets no check for this event."
    is_only_for_procedures = (plan.triggered or is_gate(name)) and not occurrence.outcome
    if is_only_for_procedures or occurrence.outcome == "success" or plan.trigger:
        return ""
    return f"No trigger in {FILE} records the event {name!r}."


def _stays_local(services: Services, event: ProjectEvent) -> bool:
    """Return whether what the event writes is kept out of git. By default, only a deliberate report is shared."""
    if in_ci():
        return False
    setting = services.config.read().local_failures
    return event.automatic if setting == "auto" else setting == "private"


def _plan_and_apply(team: Services, occurrence: Occurrence, settings: InstinctSettings, *, dry_run: bool) -> EventPlan:
    """Plan the event and, unless it is a dry run, write what the plan adds."""
    private = team.allows_private and _stays_local(team, occurrence.event)
    services = team.with_private() if private else team
    unreviewed = Unmerged(*waiting(team)) if occurrence.outcome else None
    if unreviewed and services is team and _has_nothing_to_do(team, occurrence, settings, unreviewed):
        return EventPlan(occurrence, settings, EventReport(occurrence.event.name, occurrence.outcome, dry_run), private)

    planner = Planner(services, occurrence, settings, private=private, unreviewed=unreviewed)
    is_red = occurrence.outcome == "failure"
    if is_red:
        planner.past_fixes.read_history()  # it may take seconds, for which no other writer should wait

    with ExitStack() as lock:
        fault = None
        if is_red and settings.auto_record and not dry_run:
            # Two runs that fail at once must not both take the failure for new. A routine success takes no lock.
            try:
                lock.enter_context(services.locked())
            except StoreError as error:
                fault = error
        plan = services.cache.read(lambda catalog: planner.plan(planner.history_in(catalog), dry_run=dry_run))
        if plan.adds_files and not dry_run and not fault:
            try:
                plan.apply(services)
            except StoreError as error:
                fault = error

    report = plan.report
    if fault and plan.adds_files:
        # What is known is still worth showing in a read-only checkout, or on a full disk.
        report.note = str(fault)
        report.resolved, report.weighed = [], []
    if report.failures and not dry_run:
        remember_last(team, [failure.episode for failure in report.failures if failure.episode])
    return plan


def _has_nothing_to_do(
    services: Services, occurrence: Occurrence, settings: InstinctSettings, unreviewed: Unmerged
) -> bool:
    """Tell whether a routine success can end at once, without first building the catalog of a fresh clone."""
    is_recorded = settings.auto_record and settings.trigger_for(occurrence.names, RECORD)
    if occurrence.outcome != "success" or not services.cache.is_cold:
        return False
    if is_recorded or occurrence.event.records or occurrence.run.retried:
        return False
    from orgmem.events.sieve import concerns_memory

    return not concerns_memory(services.store, occurrence, settings, unreviewed)


def _bring_up_procedures(services: Services, plan: EventPlan, guide: Guide | None, *, allow_commands: bool) -> None:
    """Run the procedures that start by themselves, and list the others in the report."""
    report = plan.report
    for procedure in plan.triggered:
        id, title = procedure.record["id"], title_of(procedure.record)
        if not procedure.starts:
            report.pointers.append(Pointer(id, title, "proposed", procedure.why))
            continue
        from orgmem.procedures.running import run_procedure

        try:
            run = run_procedure(
                services,
                id,
                guide=guide,
                dry_run=report.dry_run,
                restart=True,
                allow_commands=allow_commands,
                env=_environment(plan.occurrence.event, report),
                record=plan.settings.update_confidence,
            )
        except OrgmemError as error:
            report.pointers.append(Pointer(id, title, "proposed", f"{procedure.why}; {error}"))
        else:
            report.runs.append(run)


def _environment(event: ProjectEvent, report: EventReport) -> dict[str, str]:
    """Return the variables that tell a procedure of its event. That text is never pasted into a shell line."""
    title = report.failures[0].title if report.failures else report.title
    values = {name: getattr(event, name) for name in ("name", "job", "branch", "commit", "url", "environment")}
    values |= {"description": title or event.description, "outcome": report.outcome, "excerpt": report.excerpt}
    values |= {"episode": report.episode or "", "fingerprint": report.fingerprint or ""}
    return {f"ORGMEM_EVENT_{name.upper()}": value for name, value in values.items()}
