"""The `orgmem` command: finds the subcommand, loads only that, and turns errors into exit codes."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from orgmem import InvalidQueryError, OrgmemError, __version__
from orgmem.cli import terminal
from orgmem.cli.free_text import FreeTextCommand
from orgmem.cli.helptext import Command, Group
from orgmem.cli.options import Root

# Help panel, then each command with its module and function. A module alone is a group: it has `SUBCOMMANDS`, and its
# docstring is the help. An argument named `words` is free text, which may start with a dash.
COMMANDS = {
    "Find": {
        "query": "finding.query",
        "show": "finding.show",
        "list": "finding.list_records",
        "related": "finding.related",
        "graph": "graphing.graph",
    },
    "Write": {
        "add": "adding.add",
        "edit": "changing.edit",
        "update": "changing.update",
        "link": "changing.link",
        "supersede": "changing.supersede",
        "delete": "changing.delete",
        "history": "versions.history",
        "restore": "versions.restore",
    },
    "Trust": {"evidence": "weighing.evidence", "confirm": "weighing.confirm", "decay": "weighing.decay"},
    "Act": {
        "advise": "advising.advise",
        "run": "running.run",
        "capture": "events.capture",
        "event": "events.event",
        "watch": "watching.watch",
    },
    "Agents": {"hook": "hooking.hook", "mcp": "serving.mcp"},
    "Tiers": {
        "inbox": "inbox",
        "working": "working",
        "session": "sessions",
        "kv": "key_values",
        "context": "context.context",
        "forget": "forgetting.forget",
    },
    "Share": {
        "share": "sharing.share",
        "push": "sharing.push",
        "pull": "sharing.pull",
        "install": "installing.install",
        "serve": "web.serve",
        "org": "org",
    },
    "Store": {
        "init": "upkeep.init",
        "import": "exchanging.import_files",
        "export": "exchanging.export",
        "check": "checking.check",
        "consolidate": "consolidating.consolidate",
        "stats": "upkeep.stats",
        "reindex": "upkeep.reindex",
        "doctor": "upkeep.doctor",
        "schema": "exchanging.schema",
    },
    "": {"merge-driver": "versions.merge_driver"},  # run by other programs, and not listed
}


def _print_version(wanted: bool) -> None:
    if wanted:
        terminal.say(f"orgmem {__version__}")
        raise typer.Exit


def _global_options(
    root: Root = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Your team's memory, kept as YAML files in its git repository.

    Example: orgmem query "token rejected after deploy"
    """


def build_app(only: str | None = None) -> typer.Typer:
    """The application, with every command or `only` one."""
    app = typer.Typer(
        name="orgmem",
        cls=Group,
        rich_markup_mode=None,
        no_args_is_help=True,
        add_completion=only is None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_global_options)
    for panel, commands in COMMANDS.items():
        for name, target in commands.items():
            if only in (None, name):
                _register(app, name, target, panel)
    return app


def _register(app: typer.Typer, name: str, target: str, panel: str) -> None:
    module_name, _, function = target.partition(".")
    module = import_module(f"orgmem.cli.{module_name}")
    if function:
        _add_command(app, name, getattr(module, function), panel)
        return
    group = typer.Typer(cls=Group, rich_markup_mode=None, no_args_is_help=True, help=module.__doc__)
    for subcommand, callback in module.SUBCOMMANDS.items():
        _add_command(group, subcommand, callback, "Commands")
    app.add_typer(group, name=name, rich_help_panel=panel)


def _add_command(app: typer.Typer, name: str, callback: Callable[..., None], panel: str) -> None:
    takes_free_text = "words" in callback.__annotations__
    app.command(name, cls=FreeTextCommand if takes_free_text else Command, rich_help_panel=panel, hidden=not panel)(
        callback
    )


def main(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code."""
    try:
        build_app(_command_in(arguments))(args=list(arguments), prog_name="orgmem")
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else 1
    except OrgmemError as error:
        terminal.fail(str(error))
        return 2 if isinstance(error, InvalidQueryError) else 1
    except OSError as error:
        terminal.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    return 0


def run() -> NoReturn:
    """The console script."""
    # A command is short and keeps most of what it allocates, so collecting rarely costs nothing and saves time.
    gc.set_threshold(200_000, 20, 20)
    terminal.prepare_streams()
    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 130
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            terminal.fail(f"The output could not be written: {error.strerror}")
        code = 1
    # Taking every module apart would cost a tenth of a query, so do only what others can see.
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stderr.flush()
        sys.stdout.flush()
    os._exit(code)


def _command_in(arguments: Sequence[str]) -> str | None:
    first = arguments[0] if arguments else ""
    if first == "--root" or first.startswith("--root="):
        return _command_in(arguments[1 + (first == "--root") :])
    return first if any(first in commands for commands in COMMANDS.values()) else None
