"""Commands that pass records on: share, and push and pull for the review branch."""

from typing import TYPE_CHECKING, Annotated

import typer

from orgmem.cli.options import Id, Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.reporting import count

if TYPE_CHECKING:
    from orgmem.review_branch.results import Transfer

Remote = Annotated[str | None, option("--remote", metavar="NAME", help="The git remote, if not origin.")]
Branch = Annotated[
    str | None, option("--branch", metavar="NAME", help="The review branch, if not the `reviewBranch` setting.")
]
DryRun = Annotated[bool, option("--dry-run", help="Only show the summary.")]


def share(context: typer.Context, id: Id, as_json: Json = False, root: Root = None) -> None:
    """Move a private record into the team's store.

    Example: orgmem share kn-20260218-001
    """
    memory = open_memory(context)
    id = memory.resolve(id)
    path = memory.share(id)
    terminal.report({"id": id, "path": path}, f"Shared {id}\n  {path}", as_json)


def push(
    context: typer.Context,
    remote: Remote = None,
    branch: Branch = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Send new records and signals to the review branch, leaving the checkout as it is.

    Example: orgmem push --dry-run
    """
    transfer = open_memory(context).push(remote=remote, branch=branch, dry_run=dry_run)
    done = f"{'Would push' if dry_run else 'Pushed'} {count(len(transfer.files), 'file')} to"
    _report(transfer, f"{done} {transfer.remote}/{transfer.branch}:" if transfer.files else "Nothing to push.", as_json)


def pull(
    context: typer.Context,
    remote: Remote = None,
    branch: Branch = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Copy what is waiting on the review branch into the store, uncommitted.

    Example: orgmem pull
    """
    transfer = open_memory(context).pull(remote=remote, branch=branch, dry_run=dry_run)
    where = f"{transfer.remote}/{transfer.branch}"
    done = f"{'Would copy' if dry_run else 'Copied'} {count(len(transfer.files), 'file')} from {where}:"
    _report(transfer, done if transfer.files else f"Nothing new is waiting on {where}.", as_json)
    if transfer.files and not (dry_run or as_json):
        terminal.note("Read them with `orgmem show ID` and commit them. To reject one, delete it in a later commit.")


def _report(transfer: "Transfer", heading: str, as_json: bool) -> None:
    for path, reason in transfer.skipped.items():
        terminal.warn(f"Skipped {path}, which {reason}")
    terminal.report(transfer.to_dict(), f"{heading}\n\n{transfer.to_text()}".rstrip(), as_json)
