"""`--help` as plain text in sections. Typer's boxes cut long option names short and ignore pipes."""

import inspect
from collections.abc import Iterable
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from orgmem.cli.registry import OTHER_NAMES, PANELS

_Row = tuple[str, str, str]  # section, term, meaning


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # As with `env` or `time`, all that follows a wrapped command's name is that command's own.
        ctx.allow_interspersed_args = not any(str(param.metavar).startswith("-- ") for param in self.params)
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        words = [str(argument.metavar) for argument in self.params if isinstance(argument, TyperArgument)]
        formatter.write_usage(ctx.command_path, " ".join([*words, "[OPTIONS]"]))
        _write(formatter, self.help or "", map(_row, self.get_params(ctx)))


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write_usage(ctx.command_path, "COMMAND [ARGUMENTS] [OPTIONS]")
        _write(formatter, self.help or "", [*self.rows(), *map(_row, self.get_params(ctx))])

    def rows(self) -> list[_Row]:
        return [("Commands", name, (command.help or "").partition("\n")[0]) for name, command in self.commands.items()]

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        offered = [*self.commands, *(name for option in self.get_params(ctx) for name in option.opts)]
        meant = [name for name in offered if args[0].lower() in OTHER_NAMES.get(name, ())]
        if meant and args[0] not in self.commands and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. Did you mean {meant[0]!r}?")
        return super().resolve_command(ctx, args)


class FrontPage(Group):
    def rows(self) -> list[_Row]:
        return [
            (panel, name, listed.summary) for panel, commands in PANELS.items() for name, listed in commands.items()
        ]


def _row(parameter: Any) -> _Row:
    if not isinstance(parameter, TyperOption):
        name = parameter.metavar
        if name.startswith("["):  # it is optional
            name = name[1:].replace("]", "", 1)
        return "Arguments", name, parameter.help
    term = ", ".join(sorted(parameter.opts, key=len))
    term += "" if parameter.is_flag else f" {parameter.metavar or 'TEXT'}"
    default = f" Default: {parameter.default}." if parameter.show_default and parameter.default else ""
    return parameter.rich_help_panel or "Options", term, f"{parameter.help}{default}"


def _write(formatter: Any, docstring: str, rows: Iterable[_Row]) -> None:
    description, _, example = inspect.cleandoc(docstring).partition("Example: ")
    formatter.write_paragraph()
    formatter.write_text(description.strip())
    # The example stays on one line, so that it can be copied.
    formatter.write(f"\nExample: {example}\n")
    sections: dict[str, list[tuple[str, str]]] = {}
    for section, term, meaning in rows:
        sections.setdefault(section, []).append((term, meaning))
    for section, entries in sections.items():
        with formatter.section(section):
            formatter.write_dl(entries, col_max=min(26, formatter.width // 3))
