"""The `why` command."""

from __future__ import annotations

from typing import Annotated

import typer

from orgmem import Why
from orgmem.cli.options import Json, Root, open_memory, project_paths
from orgmem.cli.output import terminal
from orgmem.cli.output.canvas import Canvas, text
from orgmem.cli.output.fixes import add_fix
from orgmem.cli.output.records import add_hit
from orgmem.code_history.why import split_place
from orgmem.records.lesson import lesson_of

_REASON_LINES = 8


def why(
    context: typer.Context,
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE[-LINE]]", help="A file, a line of it, or several.")],
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Show why code is as it is: the commit that gave lines their meaning, earlier fixes, and the records that apply.

    For a whole file, it shows the fixes and reverts that matter most. It needs no `init`.

    Example: orgmem why src/cart.py:12-15
    """
    memory = open_memory(context, optional=True)
    path, lines = split_place(place)
    found = memory.why(project_paths(memory, [path])[0] + lines if path else place)
    if as_json:
        terminal.print_json(found.to_dict())
    elif found.commits or found.records:
        _print(found)
    else:
        terminal.say("No commit explains these lines." if lines else "No fix or revert has changed this file.")
    for note in found.notes:
        terminal.note(note)


def _print(found: Why) -> None:
    canvas = Canvas()

    def start_entry(heading: str, number: int) -> None:
        if number > 1:
            canvas.line()
        if heading:
            canvas.line(text(heading, "underline"))

    for number, fix in enumerate(found.commits, 1):
        is_origin = number <= found.origins
        start_entry("Earlier fixes of these lines" if found.origins and number == found.origins + 1 else "", number)
        add_fix(canvas, fix, f"{number}. ", reason_lines=_REASON_LINES if is_origin else 3, with_tests=True)
    for number, hit in enumerate(found.records, len(found.commits) + 1):
        start_entry("Records that apply" if hit is found.records[0] else "", number)
        add_hit(canvas, hit, f"{number}. ")
        for line in lesson_of(hit.data | {"outdated": None}):
            canvas.paragraph(text(line), " " * len(f"{number}. "), max_lines=2)
    canvas.print()
