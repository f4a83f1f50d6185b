"""The check command."""

import typer

from orgmem.cli import terminal
from orgmem.cli.options import Json, Root, open_memory
from orgmem.cli.terminal import count


def check(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """Find broken files, duplicate ids and dangling links. Exits 1 on errors.

    Example: orgmem check
    """
    problems = open_memory(context).check()
    errors = sum(problem.severity == "error" for problem in problems)
    lines = [f"{problem.severity}: {problem}" for problem in problems]
    lines.append(
        f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}" if problems else "No problems."
    )
    terminal.report({"problems": [problem.to_dict() for problem in problems]}, "\n".join(lines), as_json)
    if errors:
        raise typer.Exit(1)
