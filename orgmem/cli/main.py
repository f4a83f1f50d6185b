"""The `orgmem` command: finds the subcommand, loads only that, and turns errors into exit codes."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError, OrgmemError, __version__
from orgmem.cli.free_text import FreeTextCommand
from orgmem.cli.helptext import Command, FrontPage, Group
from orgmem.cli.options import Root
from orgmem.cli.output import terminal
from orgmem.cli.registry import TARGETS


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
    """Return the application, with every command or `only` one."""
    app = typer.Typer(
        name="orgmem",
        cls=FrontPage,
        rich_markup_mode=None,
        no_args_is_help=True,
        add_completion=only is None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_global_options)
    for name in [only] if only else TARGETS:
        _register(app, name)
    return app


def _register(app: typer.Typer, name: str) -> None:
    module_name, _, function = TARGETS[name].partition(".")
    module = import_module(f"orgmem.cli.commands.{module_name}")
    if function:
        _add_command(app, name, getattr(module, function))
        return
    group = typer.Typer(cls=Group, rich_markup_mode=None, no_args_is_help=True, help=module.__doc__)
    for subcommand, callback in module.SUBCOMMANDS.items():
        _add_command(group, subcommand, callback)
    app.add_typer(group, name=name)


def _add_command(app: typer.Typer, name: str, callback: Callable[..., None]) -> None:
    takes_free_text = "words" in callback.__annotations__  # which may start with a dash
    app.command(name, cls=FreeTextCommand if takes_free_text else Command)(callback)


def main(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code."""
    try:
        return build_app(_command_in(arguments))(args=list(arguments), prog_name="orgmem", standalone_mode=False) or 0
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else 1
    except typer.Abort as abort:
        terminal.note("\nStopped.")
        return 130 if isinstance(abort.__context__, KeyboardInterrupt) else 1
    except typer.TyperException as error:
        return _wrong_usage(error)
    except OrgmemError as error:
        terminal.fail(str(error))
        return 2 if isinstance(error, InvalidQueryError) else 1
    except OSError as error:
        terminal.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1


def _wrong_usage(error: Any) -> int:
    """Return the parser's errors, in the style of our own."""
    message = error.format_message()
    if message.startswith("Usage: "):  # a group with no command
        terminal.note(message)
    else:
        context = getattr(error, "ctx", None)
        terminal.fail(f"{message}\nSee `{context.command_path if context else 'orgmem'} --help`.")
    return 2


def run(arguments: Sequence[str]) -> int:
    """Run a command as `main` does, in a process of its own."""
    terminal.prepare_streams()
    try:
        code = main(arguments)
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            terminal.fail(f"The output could not be written: {error.strerror}")
        return 1
    return code


def _command_in(arguments: Sequence[str]) -> str | None:
    first = arguments[0] if arguments else ""
    if first == "--root" or first.startswith("--root="):
        return _command_in(arguments[1 + (first == "--root") :])
    return first if first in TARGETS else None
