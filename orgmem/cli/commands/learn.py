"""The command that writes a failure's lesson."""

from typing import Annotated

import typer

from orgmem import InvalidQueryError, Memory
from orgmem.cli.external_editor import edit_until_valid
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.store.file_text import decode_file


def learn(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[CAUSE]", help="Why it failed.", show_default=False)
    ] = None,
    prevention: Annotated[str, option("--prevention", metavar="TEXT", help="How to keep it from returning.")] = "",
    id: Annotated[str | None, option("--id", metavar="ID", help="The failure, if not the last one here.")] = None,
    yes: Annotated[bool, option("--yes", help="Accept the reason in the fix's commit message unasked.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Write down why the last run here failed. The cause is shown whenever that failure returns.

    With no words, it offers the reason in the fix's commit message, to accept or edit.

    Example: orgmem learn "PyYAML was only a transitive dependency" --prevention "Declare what you import"
    """
    memory = open_memory(context)
    if id is None and terminal.is_interactive():
        id = _ask_which(memory)
    cause = " ".join(words or ())
    if not words:
        id, cause = _reason_of_fix(memory, id, is_accepted=yes)
    elif id and not terminal.is_interactive() and _hold_for_review(memory, id, cause, prevention, as_json):
        return
    learned = memory.failures.learn(cause, prevention=prevention, id=id)
    shared = " It was private, and is now the team's." if learned.shared else ""
    message = f"Wrote the cause of {learned.id}.{shared}\n  {learned.title}\n  {learned.path}"
    terminal.report(learned.to_dict(), message, as_json)


def _reason_of_fix(memory: Memory, id: str | None, *, is_accepted: bool) -> tuple[str, str]:
    """Return the failure, and the reason of its fix as the user accepts or rewrites it."""
    id, reason = memory.failures.reason_of_fix(id)
    reason = " ".join(reason.split())
    if not reason:
        raise InvalidQueryError(f'No fix of {id} gives a reason. Write one: orgmem learn "the cause"')
    if is_accepted:
        return id, reason
    if not terminal.is_interactive():
        raise InvalidQueryError(f"The fix of {id} says: {reason}\nAccept that with --yes, or give your own words.")
    terminal.note(f"The fix of {id} says:\n  {reason}")
    while True:
        choice = typer.prompt("Accept it, edit it or quit? [A/e/q]", "a", show_default=False, err=True).lower()[:1]
        if choice == "q":
            raise typer.Exit(1)
        if choice == "a":
            return id, reason
        if choice == "e":
            return id, edit_until_valid(f"{reason}\n", "cause.txt", decode_file) or reason


def _hold_for_review(memory: Memory, id: str, cause: str, prevention: str, as_json: bool) -> bool:
    """Put the cause that the hook asked an agent for into the failure's inbox item, if the team reviews such writes."""
    items = memory.inbox.about(memory.resolve(id)) if memory.inbox.takes_agent_writes else []
    if not items:
        return False
    headline, _, rest = items[0].text.partition("\n")
    lines = [
        f"{label}: {' '.join(text.split())}" for label, text in (("Cause", cause), ("Prevention", prevention)) if text
    ]
    item = memory.inbox.correct(items[0].id, "\n".join([headline, "", *lines]) + rest)
    message = f"This team reviews agents' writes, so the cause waits in the inbox as {item.id}."
    terminal.report({"id": id, "inbox": item.id}, message, as_json)
    return True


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
