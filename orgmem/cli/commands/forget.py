"""The command that keeps the store within a size."""

from typing import TYPE_CHECKING, Annotated

import typer

from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.cli.output.times import age
from orgmem.reporting import count

if TYPE_CHECKING:
    from orgmem.upkeep.forgetting import Forgetting


def forget(
    context: typer.Context,
    max_records: Annotated[
        int | None, option("--max-records", metavar="N", help="Active records to keep; by default, maxRecords.")
    ] = None,
    policy: Annotated[
        str | None,
        option("--policy", metavar="NAME", help="oldest, least-used or lowest-confidence; by default, forgetPolicy."),
    ] = None,
    apply: Annotated[bool, option("--apply", help="Archive them, instead of showing which.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Archive the team's records that exceed a limit. Pinned ones and evidence are spared.

    Example: orgmem forget --max-records 500 --policy oldest
    """
    plan = open_memory(context).forget(max_records=max_records, policy=policy, apply=apply)
    if as_json:
        terminal.print_json(plan.to_dict())
    elif plan.max_records is None:
        terminal.say("No limit is set. Give --max-records, or set maxRecords in .claude/memory/config.yaml.")
    elif plan.records:
        _print_records(plan)
    else:
        terminal.say(f"Nothing to archive: {count(plan.active, 'active record')}, for a limit of {plan.max_records:,}.")
    if not plan.within_limit:
        terminal.warn(
            f"The limit of {plan.max_records:,} cannot be reached: {count(plan.spared, 'record')} must stay, "
            "being pinned, cited as evidence, or of an id that two files claim."
        )


def _print_records(plan: "Forgetting") -> None:
    from orgmem.cli.output.canvas import print_table, text

    rows = [
        (text(record.id, "cyan"), f"{record.uses:,}", f"{record.confidence:.2f}", age(record.date), record.title)
        for record in plan.records
    ]
    print_table(("ID", "USES", "CONF", "AGE", "TITLE"), rows, right=(1, 3))
    share = f"{len(plan.records):,} of {count(plan.active, 'active record')} ({plan.policy} first)"
    terminal.note(f"\nArchived {share}." if plan.applied else f"\nWould archive {share}. Add --apply to do it.")
    terminal.note("Archived files stay: `orgmem list --status archived` shows them.")
    terminal.note("To undo: orgmem update ID --set status=active")
