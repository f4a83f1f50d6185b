"""An event named `before_X` is a gate: it passes only if every check that is set for it ran in full, and passed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from orgmem.config.events import FILE, FILES, Binding, InstinctSettings, is_gate
from orgmem.events.triggers import Triggered, names_of_procedure
from orgmem.events.types import EventReport
from orgmem.git.repository import Repository
from orgmem.records.kinds import PROCEDURE, fold
from orgmem.services import Services

if TYPE_CHECKING:
    from orgmem.procedures.guide import RunReport

_ALIKE = 0.85
_ABSENT = "is in git but not in this checkout. Restore it, or add it to the sparse checkout."


class Objection(NamedTuple):
    """`subject` is a procedure's id, the name that the settings give it, or a file."""

    subject: str
    reason: str


def objections_to(
    services: Services, settings: InstinctSettings, report: EventReport, triggered: Sequence[Triggered] | None
) -> list[Objection]:
    """Return what keeps the gate shut. `triggered` is None if the event ended before it brought up procedures."""
    objections = [Objection(problem.path, str(problem)) for problem in settings.problems]
    if not objections:
        objections += [Objection(path, f"{path} {_ABSENT}") for path in _absent(services, FILES)]
    bindings = settings.bindings_for(report.event)
    objections += _misspelt_events(settings, report.event)
    if triggered is None:
        return objections + [
            Objection(binding.name, f"{binding.name} did not run. {report.note}") for binding in bindings
        ]

    checks = [item.record for item in triggered if item.is_bound]
    for check in checks:
        objections += _unless_passed(check["id"], report)
    found = {name for check in checks for name in names_of_procedure(check)}
    for binding in bindings:
        if fold(binding.name) not in found:
            reason = f"No active procedure has the id, name or tag {binding.name!r}. Correct it in {FILE}."
            objections.append(Objection(binding.name, reason))
    if bindings:
        objections += _unread_procedures(services, bindings, [check["id"] for check in checks])
    return objections


def _unless_passed(id: str, report: EventReport) -> Iterator[Objection]:
    run = next((run for run in report.runs if run.id == id), None)
    if run is None:
        why = next(pointer.detail for pointer in report.pointers if pointer.id == id and pointer.role == "proposed")
        yield Objection(id, f"{id} did not run: it is {why}.")
    elif reason := _shortfall_of(run):
        yield Objection(id, reason)


def _shortfall_of(run: RunReport) -> str:
    if run.outcome == "failed":
        return f"{run.id} failed. Mend the cause, then: orgmem run {run.id}"
    if run.outcome != "succeeded":
        return f"{run.id} did not run in full. {run.message}"
    skipped = [task.label for task, result in zip(run.plan.tasks, run.results, strict=True) if result != "done"]
    return f"{run.id} did not run in full. It skipped {', '.join(skipped)}." if skipped else ""


def _misspelt_events(settings: InstinctSettings, event: str) -> Iterator[Objection]:
    """Find the checks that are set for nearly this event, as for `before_deploy` when `before_deployment` is raised."""
    raised, has_checks = fold(event), bool(settings.bindings_for(event))
    for binding in settings.procedures:
        other = fold(binding.event)
        if other == raised or (has_checks and is_gate(other)):
            continue  # two gates that both have checks may well have alike names
        is_abbreviated = is_gate(other) and (other.startswith(raised) or raised.startswith(other))
        if is_abbreviated or get_close_matches(raised, [other], cutoff=_ALIKE):
            reason = f"{binding.name} did not run: {FILE} sets it for {binding.event}, not for {event}."
            yield Objection(binding.name, reason)


def _unread_procedures(services: Services, bindings: Sequence[Binding], ids: Sequence[str]) -> Iterator[Objection]:
    """Find the files that may hold another check. Any procedure could have a name or a tag, but only one has an id."""
    folder = services.store.shown(PROCEDURE.folder)
    all_by_id = {fold(binding.name) for binding in bindings} <= set(map(fold, ids))
    for problem in services.cache.read(lambda catalog: catalog.problems(), quiet=True):
        names_a_check = any(id in problem.message or f"/{id}." in problem.path for id in ids)
        if problem.severity == "error" and problem.path.startswith(folder) and (names_a_check or not all_by_id):
            yield Objection(problem.path, f"A file that may hold a check cannot be used: {problem}")
    if not all_by_id:
        yield from (Objection(path, f"{path} {_ABSENT}") for path in _absent(services, [folder]))


def _absent(services: Services, paths: Sequence[str]) -> list[str]:
    """Return the YAML files at or under these paths that git tracks and the work tree lacks."""
    project = services.store.project
    tracked = [path for path in Repository(project).tracked(paths) if path.endswith((".yaml", ".yml"))]
    return [path for path in tracked if not os.path.lexists(project / path)]
