"""Keep conversations, with summaries and checkpoints, outside git.

Example: orgmem session append deploy "Why did the rollout stall?"
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from orgmem import InvalidQueryError
from orgmem.cli.free_text import given_text
from orgmem.cli.options import Json, Limit, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.personal.sessions.arguments import MAX_TEXT
from orgmem.reporting import count

if TYPE_CHECKING:
    from orgmem.personal.sessions.results import Checkpoint

Name = Annotated[str, typer.Argument(metavar="NAME", help="The session's name.", show_default=False)]
Words = Annotated[list[str], typer.Argument(metavar="TEXT", help="Plain text, or - for stdin.", show_default=False)]


def append(
    context: typer.Context,
    name: Name,
    words: Words,
    role: Annotated[str, option("--role", metavar="ROLE", help="user (default), assistant, tool or another.")] = "user",
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Add a turn, starting the session if it is new.

    Example: orgmem session append deploy "The pool was exhausted." --role assistant
    """
    turn = open_memory(context).sessions.append(name, _text(words), role=role)
    terminal.report(turn.to_dict(), f"Added turn {turn.number:,} to {name}.", as_json)


def show(
    context: typer.Context,
    name: Name,
    all_turns: Annotated[bool, option("--all", help="Every turn as it was said, instead of the summary.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Show a session's summary, recent turns, state and checkpoints.

    Example: orgmem session show deploy --all
    """
    conversation = open_memory(context).sessions.get(name, all_turns=all_turns)
    if as_json:
        terminal.print_json(conversation.to_dict())
    else:
        from orgmem.cli.output.sessions import print_conversation

        print_conversation(conversation, all_turns=all_turns)


def list_sessions(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """List the sessions, most recently used first.

    Example: orgmem session list
    """
    sessions = open_memory(context).sessions.list()
    if as_json or not sessions:
        found = {"sessions": [session.to_dict() for session in sessions]}
        terminal.report(found, "No sessions. `orgmem session append NAME TEXT` starts one.", as_json)
    else:
        from orgmem.cli.output.sessions import print_sessions

        print_sessions(sessions)


def search(
    context: typer.Context,
    words: Words,
    session: Annotated[str | None, option("--session", metavar="NAME", help="Only in this session.")] = None,
    limit: Limit = 10,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Find turns by their words, summarised ones included.

    Example: orgmem session search "connection pool" --session deploy
    """
    text = _text(words)
    turns = open_memory(context).sessions.search(text, session=session, limit=limit or None)
    if as_json or not turns:
        terminal.report({"turns": [turn.to_dict() for turn in turns]}, "Nothing found.", as_json)
    else:
        from orgmem.cli.output.sessions import print_matches

        print_matches(turns, text)


def checkpoint(
    context: typer.Context,
    name: Name,
    label: Annotated[
        str | None, typer.Argument(metavar="[LABEL]", help="A name to roll back by.", show_default=False)
    ] = None,
    state: Annotated[
        str | None, option("--state", metavar="JSON", help="State to keep with it, or - for stdin.")
    ] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Save a session as it is now.

    Example: orgmem session checkpoint deploy planned --state '{"step": 2}'
    """
    try:
        value = None if state is None else json.loads(_text([state]))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InvalidQueryError(f"--state is not JSON: {error}.") from None
    except ValueError as error:
        raise InvalidQueryError(f"--state: {error}") from None
    saved = open_memory(context).sessions.checkpoint(name, label, state=value)
    terminal.report(saved.to_dict(), f"Saved {name} as {_described(saved)}.", as_json)


def rollback(
    context: typer.Context,
    name: Name,
    checkpoint: Annotated[
        str | None,
        typer.Argument(metavar="[CHECKPOINT]", help="An id or a label; by default the newest.", show_default=False),
    ] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Restore a checkpoint's turns, summary and state. It can be undone.

    Example: orgmem session rollback deploy planned
    """
    done = open_memory(context).sessions.rollback(name, checkpoint)
    message = f"Restored {name} to {_described(done.restored)}. To undo this, roll back to {done.undo.id}."
    terminal.report(done.to_dict(), message, as_json)


def resume(context: typer.Context, name: Name, as_json: Json = False, root: Root = None) -> None:
    """Print what an agent needs to go on: summary, state and recent turns.

    Example: orgmem session resume deploy --json
    """
    conversation = open_memory(context).sessions.resume(name)
    if as_json:
        terminal.print_json(conversation.to_dict())
    else:
        from orgmem.cli.output.sessions import resumption

        terminal.say(resumption(conversation))


def clear(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The session's name.", show_default=False)
    ] = None,
    idle: Annotated[bool, option("--idle", help="Instead, those past sessionIdleDays or maxSessions, if set.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Delete a session with its turns and checkpoints.

    Example: orgmem session clear deploy
    """
    if idle == (name is not None):
        raise InvalidQueryError("Give either a session's name or --idle.")
    sessions = open_memory(context).sessions
    if name is None:
        names = sessions.clean_up()
    else:
        sessions.clear(name)
        names = [name]
    terminal.report({"cleared": names}, f"Cleared {name or count(len(names), 'session')}.", as_json)


def _text(words: list[str]) -> str:
    return given_text(words, MAX_TEXT, stored=True)


def _described(checkpoint: Checkpoint) -> str:
    label = f" ({checkpoint.label})" if checkpoint.label else ""
    return f"checkpoint {checkpoint.id}{label}, with {count(checkpoint.turn_count, 'turn')}"


SUBCOMMANDS: dict[str, Callable[..., None]] = {
    "append": append,
    "show": show,
    "list": list_sessions,
    "search": search,
    "checkpoint": checkpoint,
    "rollback": rollback,
    "resume": resume,
    "clear": clear,
}
