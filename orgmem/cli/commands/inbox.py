"""Keep raw text outside git and every search, until someone decides.

Example: orgmem inbox add "The deploy failed because the region was not set"
"""

from typing import TYPE_CHECKING, Annotated

import typer

from orgmem.cli.free_text import given_text
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.errors import InvalidQueryError, NotFoundError, OrgmemError
from orgmem.reporting import count

if TYPE_CHECKING:
    from orgmem.inbox.promotion import Promoted

Words = Annotated[
    list[str] | None, typer.Argument(metavar="TEXT", help="The text, or - for stdin.", show_default=False)
]
Kind = Annotated[str | None, option("--type", metavar="KIND", help="Make only episodes, knowledge or procedures.")]
Tags = Annotated[list[str] | None, option("--tag", "-t", metavar="TAG", help="Tag the records. Repeatable.")]
Private = Annotated[bool, option("--private", help="Keep the records to yourself, outside git.")]
_ID = typer.Argument(metavar="ID", help="An item's id, or the start of one.", show_default=False)
_DONE = {
    "added": "Added {}",
    "seen": "Seen again: {}",
    "supported": "Added evidence for {}",
    "contradicted": "Added evidence against {}",
    "updated": "Updated {}",
}
_FAILURES_IN_A_ROW = 3


def add(
    context: typer.Context,
    words: Words = None,
    session: Annotated[str | None, option("--session", metavar="NAME", help="Take this conversation.")] = None,
    source: Annotated[str | None, option("--source", metavar="WHO", help="Who or what it comes from.")] = None,
    url: Annotated[str | None, option("--url", metavar="URL", help="Where it comes from.")] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Keep text, or a conversation, for later.

    Example: orgmem inbox add "The deploy failed because the region was not set"
    """
    from orgmem.inbox.inbox import MAX_CHARACTERS

    if words and session is not None:
        raise InvalidQueryError("Give text or --session, not both.")
    inbox, origin = open_memory(context).inbox, {"by": source or "", "url": url or ""}
    if session is None:
        item = inbox.add(given_text(words, MAX_CHARACTERS, stored=True), origin=origin)
    else:
        item = inbox.add_session(session, origin=origin)
    message = f"Added {item.id} to the inbox" if item.seen == 1 else f"Already in the inbox as {item.id}"
    terminal.report({"id": item.id, "seen": item.seen}, message, as_json)


def list_items(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """List what waits, oldest first.

    Example: orgmem inbox list
    """
    items = open_memory(context).inbox.list()
    if as_json:
        terminal.print_json({"items": [item.to_dict() for item in items]})
    elif items:
        from orgmem.cli.output.inbox import print_items

        print_items(items)
        terminal.note("\nTo go through them: orgmem inbox review")
    else:
        terminal.say("The inbox is empty.")


def show(context: typer.Context, id: Annotated[str, _ID], as_json: Json = False, root: Root = None) -> None:
    """Show an item, and what promoting it would write.

    Example: orgmem inbox show in-k7f
    """
    from orgmem.cli.output.inbox import print_item

    inbox = open_memory(context).inbox
    item, proposals = inbox.get(id), inbox.preview(id)
    if as_json:
        terminal.print_json(
            item._replace(proposals=tuple(proposals), proposed_by=item.proposed_by or "rules").to_dict()
        )
    else:
        print_item(item, proposals)


def review(context: typer.Context, root: Root = None) -> None:
    """Go through the inbox, deciding each item with one key.

    Example: orgmem inbox review
    """
    from orgmem.cli.inbox_review import walk

    walk(open_memory(context).inbox, lambda done: report_promoted(done, as_json=False))


def promote(
    context: typer.Context,
    id: Annotated[str, _ID],
    kind: Kind = None,
    tags: Tags = None,
    private: Private = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Make records of an item, or add evidence to those that it repeats.

    Example: orgmem inbox promote in-k7f --tag deploy
    """
    report_promoted(open_memory(context).inbox.promote(id, kind=kind, tags=tags or (), private=private), as_json)


def reject(context: typer.Context, ids: Annotated[list[str], _ID], as_json: Json = False, root: Root = None) -> None:
    """Drop items for good.

    Example: orgmem inbox reject in-k7f
    """
    inbox = open_memory(context).inbox
    known = list(dict.fromkeys(inbox.get(id).id for id in ids))
    for id in known:
        inbox.reject(id)
    terminal.report({"rejected": known}, f"Rejected {', '.join(known)}", as_json)


def extract(
    context: typer.Context, id: Annotated[str | None, _ID] = None, as_json: Json = False, root: Root = None
) -> None:
    """Propose records for one item, or for all that have none, by your language model or else by rules.

    Example: orgmem inbox extract
    """
    inbox = open_memory(context).inbox
    waiting = [item for item in inbox.list() if not item.proposals] if id is None else [inbox.get(id)]
    done, failed, in_a_row = [], [], 0
    for item in sorted(waiting, key=lambda item: bool(item.error)):  # those that failed must not hold up the rest
        if in_a_row == _FAILURES_IN_A_ROW:
            terminal.note(f"Stopped after {in_a_row} failures in a row.")
            break
        try:
            item, in_a_row = inbox.extract(item.id), 0
        except NotFoundError:
            continue  # decided in the meantime
        except OrgmemError as error:
            terminal.fail(f"{item.id} stays in the inbox: {error}")
            failed.append({"id": item.id, "error": str(error)})
            in_a_row += 1
            continue
        done.append(item.to_dict())
        if not as_json:
            terminal.say(f"{item.id}: {count(len(item.proposals), 'record')} proposed by {item.proposed_by}")
    if as_json:
        terminal.print_json({"items": done, "failed": failed})
    elif not waiting:
        terminal.say("Nothing waits for extraction.")
    if failed:
        raise typer.Exit(1)


def report_promoted(done: "list[Promoted]", as_json: bool) -> None:
    lines = (f"{_DONE[item.action].format(item.id)}\n  {item.path}" for item in done)
    terminal.report({"id": done[0].id, "records": [item.to_dict() for item in done]}, "\n".join(lines), as_json)


SUBCOMMANDS = {
    "add": add,
    "list": list_items,
    "show": show,
    "review": review,
    "promote": promote,
    "reject": reject,
    "extract": extract,
}
