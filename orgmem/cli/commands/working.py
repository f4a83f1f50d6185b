"""Keep what a group has just found out, for a day.

Example: orgmem working add "The staging database is read-only until the migration ends" --confidence 0.9
"""

from datetime import UTC, datetime
from typing import Annotated

import typer

from orgmem.cli.commands.inbox import Kind, Private, Tags, Words, report_promoted
from orgmem.cli.free_text import given_text
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.records.trust import DEFAULT_CONFIDENCE
from orgmem.reporting import count

Group = Annotated[str, option("--group", metavar="NAME", help="Whose working memory, if not the default group's.")]


def add(
    context: typer.Context,
    words: Words = None,
    confidence: Annotated[
        float, option("--confidence", metavar="0..1", help=f"How sure it is; {DEFAULT_CONFIDENCE} unless given.")
    ] = DEFAULT_CONFIDENCE,
    group: Group = "default",
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Keep an entry, if it is sure and long enough.

    Example: orgmem working add "The staging database is read-only until the migration ends" --confidence 0.9
    """
    from orgmem.inbox.working import MAX_CHARACTERS

    working = open_memory(context).working
    entry = working.add(given_text(words, MAX_CHARACTERS, stored=True), confidence=confidence, group=group)
    terminal.report(entry.to_dict(), f"Keeping {entry.id} for {_time_left(entry.expires_at)}", as_json)


def list_entries(
    context: typer.Context,
    group: Group = "default",
    everything: Annotated[bool, option("--all", help="Also those that expired or made way for newer ones.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """List a group's entries, newest first.

    Example: orgmem working list --group release
    """
    working = open_memory(context).working
    entries = working.list_all(group) if everything else working.list(group)
    if as_json:
        terminal.print_json({"entries": [entry.to_dict() for entry in entries]})
    elif entries:
        from orgmem.cli.output.canvas import Canvas, text

        canvas = Canvas()
        for entry in entries:
            expired = entry.expires_at <= datetime.now(UTC)
            lifetime = "expired" if expired else f"{_time_left(entry.expires_at)} left"
            facts = f"confidence {entry.confidence:.2f}  {lifetime}"
            canvas.row([text(entry.id, "cyan"), text(facts, "dim")])
            canvas.paragraph(text(entry.text), "  ")
        canvas.print()
    else:
        terminal.say(f"The group {group!r} has no entries.")


def promote(
    context: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="An entry's id, or the start of one.", show_default=False)],
    kind: Kind = None,
    tags: Tags = None,
    private: Private = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Make a record of an entry, or add evidence to the one that it repeats.

    Example: orgmem working promote wk-k7f --type knowledge
    """
    report_promoted(open_memory(context).working.promote(id, kind=kind, tags=tags or (), private=private), as_json)


def clear(context: typer.Context, group: Group = "default", as_json: Json = False, root: Root = None) -> None:
    """Drop a group's entries.

    Example: orgmem working clear --group release
    """
    working = open_memory(context).working
    ids = [entry.id for entry in working.list_all(group)]
    working.clear(group)
    terminal.report({"cleared": ids}, f"Cleared {count(len(ids), 'entry', 'entries')}.", as_json)


def _time_left(expiry: datetime) -> str:
    minutes = max(1, round((expiry - datetime.now(UTC)).total_seconds() / 60))
    return count(round(minutes / 60), "hour") if minutes >= 60 else count(minutes, "minute")


SUBCOMMANDS = {"add": add, "list": list_entries, "promote": promote, "clear": clear}
