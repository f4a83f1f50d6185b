"""Commands that read: query, list, show and related."""

import sys
from typing import Annotated, Any

import typer

from orgmem import MemoryResult
from orgmem.cli import terminal
from orgmem.cli.options import Id, Json, Root, open_memory, option, project_paths


def _filter(*names: str, help: str, metavar: str | None = None) -> Any:
    return option(*names, help=help, metavar=metavar, panel="Filters")


Type = Annotated[str | None, _filter("--type", metavar="KIND", help="episode, knowledge or procedure.")]
Tags = Annotated[
    list[str] | None, _filter("--tag", "-t", metavar="TAG", help="Has any of these tags; more come first.")
]
AllTags = Annotated[bool, _filter("--all-tags", help="Require every --tag.")]
Since = Annotated[str | None, _filter("--since", metavar="WHEN", help="From a date, or a span such as 30d.")]
Until = Annotated[str | None, _filter("--until", metavar="WHEN", help="Up to and including a date.")]
MinConfidence = Annotated[str | None, _filter("--min-confidence", metavar="0..1", help="At least this confidence.")]
Category = Annotated[
    str | None, _filter("--category", metavar="NAME", help="pattern, anti-pattern, best-practice or constraint.")
]
EpisodeType = Annotated[
    str | None, _filter("--episode-type", metavar="NAME", help="failure, success, learning or decision.")
]
Paths = Annotated[list[str] | None, _filter("--path", metavar="PATH", help="Concerns this file or folder.")]
Status = Annotated[
    str | None, _filter("--status", metavar="NAME", help="active (default), superseded, archived or all.")
]
Sort = Annotated[str | None, option("--sort", metavar="BY", help="relevance, recency or confidence.")]
Limit = Annotated[int, typer.Option("--limit", "-n", metavar="N", min=0, help="At most this many; 0 for all.")]

_NOT_QUERY_FIELDS = ("words", "situation", "explain", "as_json", "root")


def query(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]", help="Plain text in any language, or - for stdin.", show_default=False),
    ] = None,
    type: Type = None,
    tags: Tags = None,
    all_tags: AllTags = False,
    keywords: Annotated[
        list[str] | None, _filter("--keyword", "-k", metavar="WORD", help="Holds any of these words.")
    ] = None,
    since: Since = None,
    until: Until = None,
    min_confidence: MinConfidence = None,
    category: Category = None,
    episode_type: EpisodeType = None,
    paths: Paths = None,
    status: Status = None,
    situation: Annotated[
        str | None, option("--context", metavar="TEXT", help="What you are doing. Ranks, never filters.")
    ] = None,
    sort: Sort = None,
    limit: Limit = 10,
    mode: Annotated[str | None, option("--mode", metavar="MODE", help="hybrid (default), keyword or vector.")] = None,
    rank: Annotated[
        str | None, option("--rank", metavar="RANK", help="hybrid (default), or spec: by tags and confidence.")
    ] = None,
    explain: Annotated[bool, option("--explain", help="Show each part of a score.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Search by keywords and by meaning, in English or Chinese.

    Example: orgmem query "token rejected after deploy" --tag jwt
    """
    text = sys.stdin.buffer.read(1_000_000).decode("utf-8-sig", "replace") if words == ["-"] else " ".join(words or ())
    result = _search(context, text=text, context=situation)
    if as_json:
        terminal.print_json(result.to_dict(explain=explain))
    elif _has_hits(result):
        from orgmem.cli.render import print_results

        print_results(result, explain=explain)
        _note_the_rest(result)


def list_records(
    context: typer.Context,
    type: Type = None,
    tags: Tags = None,
    all_tags: AllTags = False,
    since: Since = None,
    until: Until = None,
    min_confidence: MinConfidence = None,
    category: Category = None,
    episode_type: EpisodeType = None,
    paths: Paths = None,
    status: Status = None,
    sort: Sort = "recency",
    limit: Limit = 50,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """List records, newest first.

    Example: orgmem list --episode-type failure --since 30d
    """
    result = _search(context)
    if as_json:
        terminal.print_json(result.to_dict())
    elif _has_hits(result):
        from orgmem.cli.render import print_table

        print_table(result)
        _note_the_rest(result)


def show(context: typer.Context, id: Id, as_json: Json = False, root: Root = None) -> None:
    """Show one record in full.

    Example: orgmem show ep-20260218-003
    """
    memory = open_memory(context)
    hit = memory.find(id)
    if as_json:
        terminal.print_json(hit.data)
    else:
        from orgmem.cli.render import print_record

        print_record(hit, memory.backlinks(hit.id))


def related(
    context: typer.Context,
    id: Id,
    depth: Annotated[int, typer.Option("--depth", metavar="N", min=0, help="How many links to follow.")] = 1,
    limit: Limit = 10,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Show the records linked to one, then similar ones.

    Example: orgmem related ep-20260218-003 --depth 2
    """
    result = open_memory(context).related(id, limit or None, depth=depth)
    if as_json:
        terminal.print_json(result.to_dict())
    elif _has_hits(result):
        from orgmem.cli.render import print_results

        print_results(result)
        _note_the_rest(result)


def _search(command: typer.Context, /, **more: Any) -> MemoryResult:
    """Run the query that the command's options spell; they are named after its fields."""
    memory = open_memory(command)
    fields = {name: value for name, value in command.params.items() if name not in _NOT_QUERY_FIELDS}
    fields |= {"paths": project_paths(memory, fields["paths"]), "limit": fields["limit"] or None}
    return memory.query(fields | more)


def _has_hits(result: MemoryResult) -> bool:
    if not result.hits:
        terminal.say("Nothing found.")
    return bool(result.hits)


def _note_the_rest(result: MemoryResult) -> None:
    if result.total_found > len(result.hits):
        terminal.note(f"\nShowing {len(result.hits):,} of {result.total_found:,}. Use --limit for more.")
