"""The check command."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from orgmem import Problem
from orgmem.cli.options import Json, Root, open_memory
from orgmem.cli.output import terminal
from orgmem.errors import InvalidQueryError
from orgmem.forges import github
from orgmem.forges.ci import ci_system
from orgmem.git.staging import Staging
from orgmem.git.work_tree import work_tree_of
from orgmem.reporting import count

Files = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[FILE]...", help="Accepted from hook runners. The whole store is checked.", show_default=False
    ),
]
Fix = Annotated[bool, typer.Option("--fix", help="First make the repairs that lose nothing, and list them.")]
Staged = Annotated[bool, typer.Option("--staged", help="Check what git would commit. The default in a commit hook.")]

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def check(
    context: typer.Context,
    files: Files = None,
    fix: Fix = False,
    staged: Staged = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Find broken files, duplicate ids, dangling links, secrets and paths that are gone. Exits 1 on errors.

    Example: orgmem check --fix
    """
    if fix and staged:
        raise InvalidQueryError("--fix repairs the work tree, so it does not go with --staged.")
    memory = open_memory(context)
    staged = staged or (not fix and Staging(memory.root).hook_index() is not None)
    _note_strangers(files or [], memory.root)
    repairs = memory.repair() if fix else []
    problems = memory.check(staged=staged)
    errors = sum(problem.severity == "error" for problem in problems)
    data: dict[str, Any] = {"problems": [problem.to_dict() for problem in problems]}
    if fix:
        data["repairs"] = [repair.to_dict() for repair in repairs]
    lines = [*(f"fixed: {repair}" for repair in repairs), *(f"{problem.severity}: {problem}" for problem in problems)]
    totals = f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}" if problems else "No problems."
    terminal.report(data, "\n".join([*lines, totals]), as_json)
    if ci_system() == github.NAME and not as_json:
        folder = memory.root.relative_to(work_tree_of(memory.root) or memory.root)
        for problem in problems:
            print(_annotation(problem, folder))
    if errors:
        if staged:
            terminal.note("The staged files were checked. Once they are mended, stage them again with `git add`.")
        raise typer.Exit(1)


def _note_strangers(files: list[str], project: Path) -> None:
    """Say which of the named files are not the store's.

    Whoever names a file would otherwise take "No problems." to be about it.
    """
    ours = [os.path.realpath(project / name) for name in (".claude", ".claude/memory")]
    paths = {file: Path(os.path.realpath(file)) for file in files}
    strangers = [file for file, path in paths.items() if not (path.exists() and any(map(path.is_relative_to, ours)))]
    strangers = [file for file in strangers if paths[file] != project]
    if strangers:
        more = f" and {len(strangers) - 3:,} more" if len(strangers) > 3 else ""
        terminal.note(f"Not in the store, so not checked: {', '.join(strangers[:3])}{more}.")


def _annotation(problem: Problem, folder: Path) -> str:
    """Print the one kind of workflow command that orgmem prints on purpose.

    Stored text cannot end it or start another.
    """
    file = _escaped((folder / problem.path).as_posix(), _PROPERTY_ESCAPES)
    message = _escaped(problem.to_dict()["message"], _MESSAGE_ESCAPES)
    return f"::{problem.severity} file={file},line={problem.line or 1},title=orgmem check::{message}"


def _escaped(text: str, escapes: dict[int, str]) -> str:
    return terminal.defused(terminal.harmless(text)).translate(escapes)
