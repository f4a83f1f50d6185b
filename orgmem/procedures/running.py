"""Running a procedure: whether it may run, where it resumes, and the evidence it leaves."""

from __future__ import annotations

from collections.abc import Mapping

from orgmem.errors import OrgmemError
from orgmem.procedures.guide import Guide, Plan, RunReport
from orgmem.procedures.shell import Shell
from orgmem.procedures.walkthrough import Walkthrough
from orgmem.records.dates import format_time
from orgmem.records.ids import random_suffix
from orgmem.records.kinds import PROCEDURE, Flat, kind_of
from orgmem.services import Services, entry_named
from orgmem.store.approvals import approve, is_approved
from orgmem.store.files import version_of
from orgmem.store.run_state import Progress, RunState
from orgmem.text.secrets.redaction import EXEMPTION, REDACTED

_SUBJECT = "procedure"


def run_procedure(
    services: Services,
    id: str,
    *,
    guide: Guide | None = None,
    dry_run: bool = False,
    restart: bool = False,
    allow_commands: bool = False,
    env: Mapping[str, str] | None = None,
    record: bool = True,
) -> RunReport:
    """Go through a procedure, and `record` a finished run as evidence. The report's outcome says how it went.

    Raises only if `id` names no procedure, or the user's data folder cannot be used.
    """
    guide, project = Guide() if guide is None else guide, services.store.project
    procedure = _procedure(services, id)
    plan = Plan.of(procedure)
    approved = _is_approved(services, plan)
    refusal = _refusal(procedure)
    if refusal:
        return RunReport(plan, "refused", refusal, approved)
    if procedure["disputed"]:
        services.reporter.notice(f"{plan.id} is disputed: its latest evidence is against it.")
    if dry_run:
        return _preview(services, plan, approved=approved, restart=restart)
    if not approved and not allow_commands:
        if not guide.approves(plan):
            return RunReport(plan, "unapproved", f"Nothing was run. {_how_to_approve(plan)}")
        approve(project, _SUBJECT, plan.content)
        approved = True
    state = RunState(project, plan.id, create=True)
    with state.claimed() as claimed:
        if not claimed:
            return RunReport(plan, "refused", f"{plan.id} is running already. Wait for that run to end.", approved)
        earlier = None if restart else _resumable(services, plan, state)
        progress = earlier or _new_progress(services, plan)
        state.save(progress)
        guide.run_started(plan, earlier.started if earlier else None)
        report = Walkthrough(plan, progress, state, Shell(project, plan.id, env or {}, guide), guide).finish()
        if record and report.outcome in ("succeeded", "failed"):
            report = report._replace(signal=_record(services, report))
        # A run that paused before it did anything leaves nothing to resume.
        if report.outcome != "paused" or not (progress.results or progress.ran):
            state.clear()
    return report._replace(approved=approved)


def approve_procedure(services: Services, id: str) -> None:
    """Allow the procedure's commands as they are now. Raises OrgmemError if it could not be run anyway."""
    procedure = _procedure(services, id)
    refusal = _refusal(procedure)
    if refusal:
        raise OrgmemError(refusal)
    plan = Plan.of(procedure)
    if plan.has_commands:
        approve(services.store.project, _SUBJECT, plan.content)


def _procedure(services: Services, id: str) -> Flat:
    record = services.cache.read(lambda catalog: entry_named(catalog, id)).record
    if kind_of(record) is not PROCEDURE:
        raise OrgmemError(f"{record['id']} is not a procedure. `orgmem list --type procedure` shows what can be run.")
    return record


def _refusal(procedure: Flat) -> str:
    id, status, successor = procedure["id"], procedure["status"], procedure.get("supersededBy")
    if status != "active" and successor:
        return f"{id} is {status}. Its successor is {successor}."
    if status != "active":
        return f"{id} is {status}. To run it, first `orgmem update {id} --set status=active`."
    commands = [command for task in Plan.of(procedure).every_task for command in (task.run, task.check) if command]
    if any(REDACTED in command and EXEMPTION not in command for command in commands):
        return (
            f"A command of {id} holds a secret, or lost one to redaction. With `orgmem edit {id}`, take it from a"
            f" variable, or add `# {EXEMPTION}` to that line of the command if it is no secret."
        )
    return "" if procedure["steps"] else f"{id} has no steps. Add them with `orgmem edit {id}`."


def _is_approved(services: Services, plan: Plan) -> bool:
    return not plan.has_commands or is_approved(services.store.project, _SUBJECT, plan.content)


def _how_to_approve(plan: Plan) -> str:
    return (
        f"The commands of {plan.id} are not approved as they stand. Read them with `orgmem run {plan.id} --dry-run`"
        f" and allow them with `orgmem run {plan.id} --approve`; in CI, pass --allow-commands."
    )


def _preview(services: Services, plan: Plan, *, approved: bool, restart: bool) -> RunReport:
    earlier = None if restart else _resumable(services, plan, RunState(services.store.project, plan.id, create=False))
    if not plan.has_commands:
        message = "Its steps are for a person: none has a `run` or `check` command."
    elif approved:
        message = "Its commands are approved."
    else:
        message = f"Its commands are not approved; `orgmem run {plan.id} --approve` allows them."
    if earlier:
        message += f" The run begun at {earlier.started} would be resumed."
    return RunReport(
        plan, "dry-run", f"Nothing was run. {message}", approved, tuple(earlier.results if earlier else ())
    )


def _resumable(services: Services, plan: Plan, state: RunState) -> Progress | None:
    earlier = state.load()
    if earlier and earlier.content != _version(plan):
        services.reporter.notice(f"{plan.id} has changed since its unfinished run, so it starts over.")
        return None
    return earlier


def _new_progress(services: Services, plan: Plan) -> Progress:
    now = services.clock()
    return Progress(f"run-{now:%Y%m%d}-{random_suffix(10)}", format_time(now), _version(plan))


def _version(plan: Plan) -> str:
    return version_of(plan.content.encode())


def _record(services: Services, report: RunReport) -> str | None:
    """Return the new signal's path. A store that cannot take it does not change how the run went."""
    support = "positive" if report.outcome == "succeeded" else "negative"
    signal = {"record": report.id, "kind": "executed", "run": report.run, "support": support}
    try:
        with services.editor.session(automatic=True):
            return services.store.shown(services.editor.add_signal(signal | {"source": {"by": "orgmem run"}}))
    except OrgmemError as error:
        services.reporter.notice(f"The run was not recorded: {error}")
        return None
