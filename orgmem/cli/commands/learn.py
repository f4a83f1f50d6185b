"""The command that writes a failure's lesson."""

from typing import Annotated

import typer

from orgmem import Memory
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal


def learn(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="CAUSE", help="Why it failed.")],
    prevention: Annotated[str, option("--prevention", metavar="TEXT", help="How to keep it from returning.")] = "",
    id: Annotated[str | None, option("--id", metavar="ID", help="The failure, if not the last one here.")] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Write down why the last run here failed. The cause is shown whenever that failure returns.

    Example: orgmem learn "PyYAML was only a transitive dependency" --prevention "Declare what you import"
    """
    memory = open_memory(context)
    if id is None and terminal.is_interactive():
        id = _ask_which(memory)
    learned = memory.failures.learn(" ".join(words), prevention=prevention, id=id)
    shared = " It was private, and is now the team's." if learned.shared else ""
    message = f"Wrote the cause of {learned.id}.{shared}\n  {learned.title}\n  {learned.path}"
    terminal.report(learned.to_dict(), message, as_json)


def _ask_which(memory: Memory) -> str | None:
    choices = memory.failures.unexplained()
    if len(choices) < 2:
        return None
    for number, hit in enumerate(choices, 1):
        terminal.note(f"{number}. {hit.title.text}")
    while True:
        chosen = int(typer.prompt("Which failure", type=int, err=True))
        if 1 <= chosen <= len(choices):
            return choices[chosen - 1].id
        terminal.note(f"Give a number from 1 to {len(choices)}.")
