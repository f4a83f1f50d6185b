"""Commands about confidence: evidence, confirm and decay."""

from typing import Annotated

import typer

from orgmem import Hit, InvalidQueryError
from orgmem.cli.options import Id, Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.cli.output.times import short_span
from orgmem.reporting import count


def evidence(
    context: typer.Context,
    id: Id,
    supporting: Annotated[str | None, option("--for", metavar="EPISODE", help="An episode that bears it out.")] = None,
    against: Annotated[
        str | None, option("--against", metavar="EPISODE", help="An episode that contradicts it.")
    ] = None,
    relevance: Annotated[
        str, typer.Option("--relevance", metavar="0..1", help="How much the episode bears on it.")
    ] = "0.5",
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Count an episode for or against knowledge or a procedure.

    Example: orgmem evidence kn-20260219-001 --against ep-20260301-002
    """
    episode = supporting or against
    if not episode or (supporting and against):
        raise InvalidQueryError("Give either --for EPISODE or --against EPISODE.")
    memory = open_memory(context)
    before = memory.find(id)
    if not memory.add_evidence(before.id, episode, supports=bool(supporting), relevance=relevance):
        terminal.note(f"{episode} was counted already; an episode counts once.")
    _report_confidence(before, memory.find(before.id), as_json)


def confirm(context: typer.Context, id: Id, as_json: Json = False, root: Root = None) -> None:
    """Say that a record still holds: its age restarts and decay is undone.

    Example: orgmem confirm kn-20260219-001
    """
    memory = open_memory(context)
    before = memory.find(id)
    memory.confirm(before.id)
    _report_confidence(before, memory.find(before.id), as_json)


def decay(
    context: typer.Context,
    apply: Annotated[bool, option("--apply", help="Write the decayed confidences.")] = False,
    as_of: Annotated[str | None, option("--as-of", metavar="WHEN", help="A date or time instead of now.")] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Show how much confidence knowledge and procedures have lost with time.

    Example: orgmem decay --as-of 2027-01-01
    """
    report = open_memory(context).decay(as_of=as_of, apply=apply)
    due = [row for row in report if row.due]
    if as_json:
        records = [
            {"id": row.id, "confidence": row.confidence, "decayed": row.decayed, "ageDays": round(row.age_days, 1)}
            for row in report
        ]
        terminal.print_json({"records": records, "applied": apply, "lowered": len(due) if apply else 0})
    elif not due:
        terminal.say("Nothing has decayed.")
    else:
        from orgmem.cli.output.canvas import print_table, text

        rows = [
            (
                text(row.id, "cyan"),
                f"{row.confidence:.2f}",
                text(f"{row.decayed:.2f}", "yellow"),
                short_span(row.age_days),
                row.title,
            )
            for row in due
        ]
        print_table(("ID", "CONF", "DECAYED", "AGE", "TITLE"), rows, right=(2, 3))
        hint = "Run `orgmem confirm ID` on what still holds, then `orgmem decay --apply`."
        terminal.note(f"\nLowered {count(len(due), 'record')}." if apply else f"\n{hint}")


def _report_confidence(before: Hit, after: Hit, as_json: bool) -> None:
    old, new, disputed = before.data["confidence"], after.data["confidence"], after.data["disputed"]
    message = f"{after.id}: confidence " + (f"{old:.2f} -> {new:.2f}" if old != new else f"stays {new:.2f}")
    message += ", disputed until an episode supports it" if disputed else ""
    terminal.report({"id": after.id, "previous": old, "confidence": new, "disputed": disputed}, message, as_json)
