"""Commands that raise events: event and capture."""

import sys
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Annotated, Any

import typer

from orgmem import EventReport, OrgmemError, ProjectEvent
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.cli.output.events import describe, report_to_ci
from orgmem.config.events import is_gate

Junit = Annotated[
    list[str] | None, option("--junit", metavar="FILE", help="A JUnit report, a folder of them, or a glob.")
]
Job = Annotated[str, option("--job", metavar="NAME", help="Tells this job from others; else ORGMEM_JOB, else CI's.")]
Tags = Annotated[list[str] | None, option("--tag", "-t", metavar="TAG", help="A tag for a new episode.")]
Records = Annotated[
    list[str] | None, option("--record", metavar="ID", help="Knowledge or a procedure that the outcome bears on.")
]
DryRun = Annotated[bool, option("--dry-run", help="Show what is known; record and start nothing.")]
AllowCommands = Annotated[
    bool, option("--allow-commands", help="Let automatic procedures run commands that nobody approved here.")
]


def event(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="failure, success, deployment, or your own.")],
    log: Annotated[str | None, option("--log", metavar="FILE", help="The job's log; - reads stdin.")] = None,
    junit: Junit = None,
    payload: Annotated[str | None, option("--payload", metavar="FILE", help="A GitHub event, or your JSON.")] = None,
    description: Annotated[str, option("--description", "-m", metavar="TEXT", help="What happened.")] = "",
    outcome: Annotated[str, option("--outcome", metavar="NAME", help="failure or success, if NAME is neither.")] = "",
    environment: Annotated[str, option("--environment", metavar="NAME", help="Where it happened.")] = "",
    job: Job = "",
    tags: Tags = None,
    records: Records = None,
    dry_run: DryRun = False,
    allow_commands: AllowCommands = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Tell the memory that something happened, and see what it knows.

    An event named before_X fails unless every check that is set for it ran and passed.

    Example: orgmem event failure --log build.log --junit report.xml
    """
    happened = ProjectEvent(
        name,
        description,
        outcome,
        log=sys.stdin.buffer if log == "-" else log,
        payload=payload,
        environment=environment,
    )
    report = _raise(context, happened)
    print_report(report, as_json=as_json)
    if not as_json and not describe(report) and not report.failed_checks:
        terminal.say("Nothing to record.")
    if report.failed_checks:
        _explain_shut_gate(report)
        raise typer.Exit(1)


def capture(
    context: typer.Context,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Run as it is, without a shell.")],
    name: Annotated[str, option("--event", metavar="NAME", help="Raise this event, such as deployment.")] = "",
    junit: Junit = None,
    job: Job = "",
    tags: Tags = None,
    records: Records = None,
    dry_run: DryRun = False,
    allow_commands: AllowCommands = False,
    as_json: Annotated[bool, option("--json", help="Print JSON; the command's output goes to stderr.")] = False,
    root: Root = None,
) -> None:
    """Run a command, keep its output and exit code, and remember a failure.

    Outside CI, the failure is private until you write its cause or share it.

    Example: orgmem capture -- pytest -q
    """
    from orgmem.events.capturing import run_command

    try:
        happened, status, write_error = run_command(command, stdout=2 if as_json else 1, meanwhile=_load_for_a_failure)
    except OSError as error:
        hint = " For a shell line, use: orgmem capture -- sh -c '...'" if " " in command[0] else ""
        try:
            terminal.fail(f"Cannot run {command[0]}: {error.strerror}.{hint}")
        finally:
            raise typer.Exit(127 if isinstance(error, FileNotFoundError) else 126) from None
    is_held_at_gate = is_gate(name)
    try:
        if write_error:
            terminal.fail(f"The output of {command[0]} could not be written: {write_error}.")
        if happened.name != "interrupted":
            named = replace(happened, name=name, outcome=happened.name) if name else happened
            report = _raise(context, named)
            is_held_at_gate = bool(report.failed_checks)
            print_report(report, as_json=as_json, write=terminal.note)
            if is_held_at_gate:
                _explain_shut_gate(report)
    except OrgmemError as error:
        terminal.note(f"orgmem: nothing was recorded. {error}")
    except KeyboardInterrupt:
        terminal.note("orgmem: stopped.")
    except Exception as error:  # whatever it is, the command's own result stands
        terminal.note(f"orgmem: nothing was recorded. {type(error).__name__}: {error}")
    finally:
        raise typer.Exit(1 if is_held_at_gate and status == 0 else status)


def _load_for_a_failure() -> None:
    """Import what a red run needs, which takes longer than using it, while the user waits for the command anyway."""
    from orgmem.records.models import Episode

    for module in (
        "events.handling",
        "events.recording",
        "code_history.fixes",
        "failures.fingerprint",
        "editing.editor",
    ):
        import_module(f"orgmem.{module}")
    Episode.model_rebuild()


def _explain_shut_gate(report: EventReport) -> None:
    terminal.fail(f"{report.event} fails, because not every check ran and passed.")
    for reason in report.why_failed:
        terminal.note(f"  {reason}")


def print_report(report: EventReport, *, as_json: bool = False, write: Callable[[str], None] = terminal.say) -> None:
    if as_json:
        terminal.print_json(report.to_dict())
    elif text := describe(report):
        write(text)
    report_to_ci(report)


def _raise(context: typer.Context, happened: ProjectEvent) -> EventReport:
    """Raise the event, with the options that both commands have."""
    from orgmem.cli.commands.run import TerminalGuide

    options = context.params
    lists: dict[str, Any] = {name: options[name] or () for name in ("junit", "tags", "records")}
    return open_memory(context, optional=context.info_name == "capture").event(
        replace(happened, job=options["job"], **lists),
        dry_run=options["dry_run"],
        guide=TerminalGuide(interactive=False),
        allow_commands=options["allow_commands"],
    )
