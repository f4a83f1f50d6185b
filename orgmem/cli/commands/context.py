"""The command that gathers what an agent should know about a topic."""

from typing import Annotated

import typer

from orgmem.cli.free_text import given_text
from orgmem.cli.options import NO_LIMIT, Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.reporting import count
from orgmem.search.query import MAX_QUERY_CHARACTERS


def context(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(metavar="TOPIC", help="Plain text in any language, or - for stdin.", show_default=False),
    ],
    session: Annotated[str | None, option("--session", metavar="NAME", help="Include this conversation.")] = None,
    group: Annotated[str | None, option("--group", metavar="NAME", help="Whose working memory to use.")] = None,
    budget: Annotated[int, typer.Option("--budget", metavar="TOKENS", help="At most this many tokens.")] = 2_000,
    limit: Annotated[
        int,
        typer.Option(
            "--limit", "-n", "--max-results", metavar="N", min=0, help="At most this many records; 0 for all."
        ),
    ] = 5,
    days: Annotated[int | None, option("--days", metavar="N", help="Only records of the last N days.")] = None,
    threshold: Annotated[
        float,
        option(
            "--threshold",
            metavar="0..1",
            help="Least relevance: the share of the topic's words held, or the closeness in meaning.",
        ),
    ] = 0.0,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Print one Markdown block on a topic, within a token budget.

    It draws on preferences, records, working memory and, if you name one, a session.

    Example: orgmem context "database migration" --session deploy --budget 1000
    """
    topic = given_text(words, MAX_QUERY_CHARACTERS)
    block = open_memory(context, optional=True).context(
        topic,
        session=session,
        group=group,
        budget=budget,
        limit=limit or NO_LIMIT,
        days=days,
        threshold=threshold,
    )
    if as_json:
        terminal.print_json(block.to_dict())
        return
    if block.text:
        terminal.say(block.text)
    if block.left_out:
        terminal.note(f"{count(block.left_out, 'item')} did not fit. Use --budget for more.")
    elif not block.text:
        terminal.note("Nothing found.")
