"""Publish this repository's records to PostgreSQL, where `query --org` searches those of every team.

Example: orgmem org sync
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.cli.output.times import local_time
from orgmem.reporting import count

if TYPE_CHECKING:
    from orgmem.org.results import OrgStatus

Repository = Annotated[str, typer.Argument(metavar="REPOSITORY", help="Such as acme/payments.", show_default=False)]
Team = Annotated[str, typer.Argument(metavar="TEAM", help="A PostgreSQL role.", show_default=False)]


def init(
    context: typer.Context,
    rebuild: Annotated[
        bool, option("--rebuild", help="Discard the published records, for a new model or version. Grants stay.")
    ] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Create the tables in the database that ORGMEM_DATABASE_URL names. It can be repeated.

    Example: orgmem org init
    """
    state = open_memory(context).org.init(rebuild=rebuild)
    message = f"{_heading(state)}\nIt is ready. Run `orgmem org sync` in each repository."
    terminal.report(state.to_dict(), message, as_json)


def sync(
    context: typer.Context,
    name: Annotated[
        str | None, option("--name", metavar="NAME", help="The repository's name, if not that of its git remote.")
    ] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Publish the team's records as they are committed, deletions included. Private records stay here.

    Example: orgmem org sync --name acme/payments
    """
    done = open_memory(context).org.sync(name)
    counts = f"{done.added:,} added, {done.updated:,} updated, {done.removed:,} removed, {done.unchanged:,} unchanged"
    terminal.report(done.to_dict(), f"Published {done.repository}: {counts}.", as_json)


def status(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """List the repositories that you may see, and when each was published.

    Example: orgmem org status
    """
    state = open_memory(context).org.status()
    lines = [_heading(state)]
    width = max((len(repository.name) for repository in state.repositories), default=0)
    for repository in state.repositories:
        when = local_time(repository.synced_at) if repository.synced_at else "never synced"
        teams = ", ".join(f"{team} ({right})" for team, right in repository.teams.items())
        size = count(repository.records, "record")
        lines.append(
            f"{repository.name:<{width}}  {size:>15}  {when:<16}  {repository.commit[:7]:<7}  {teams}".rstrip()
        )
    if not state.repositories:
        lines.append("No repository is visible to this role. `orgmem org sync` publishes one.")
    terminal.report(state.to_dict(), "\n".join(lines), as_json)


def remove(context: typer.Context, repository: Repository, as_json: Json = False, root: Root = None) -> None:
    """Take a repository's records out of the database. Its files are not touched.

    Example: orgmem org remove acme/payments
    """
    removed = open_memory(context).org.remove(repository)
    message = f"Removed {count(removed, 'record')} of {repository}."
    terminal.report({"repository": repository, "removed": removed}, message, as_json)


def grant(
    context: typer.Context,
    repository: Repository,
    team: Team,
    write: Annotated[bool, option("--write", help="Also let the team publish it.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Let a team search a repository. Only the role that ran `org init` may.

    Example: orgmem org grant acme/payments payments_team --write
    """
    open_memory(context).org.grant(repository, team, write=write)
    message = f"{team} may {'search and publish' if write else 'search'} {repository}."
    terminal.report({"repository": repository, "team": team, "access": "write" if write else "read"}, message, as_json)


def revoke(
    context: typer.Context, repository: Repository, team: Team, as_json: Json = False, root: Root = None
) -> None:
    """Take back a team's grant on a repository.

    Example: orgmem org revoke acme/payments contractors
    """
    open_memory(context).org.revoke(repository, team)
    message = f"{team} no longer has a grant on {repository}."
    terminal.report({"repository": repository, "team": team, "access": None}, message, as_json)


def _heading(state: OrgStatus) -> str:
    return f"{state.database}, schema version {state.schema_version}, {state.model or 'keywords only'}."


SUBCOMMANDS: dict[str, Callable[..., None]] = {
    "init": init,
    "sync": sync,
    "status": status,
    "remove": remove,
    "grant": grant,
    "revoke": revoke,
}
