"""Commands that read: query, list, show and related."""

import re
from contextlib import suppress
from itertools import takewhile
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError, Memory, MemoryResult, NotFoundError, OrgmemError
from orgmem.cli.free_text import given_text
from orgmem.cli.options import Id, Json, Limit, Root, open_memory, option, project_paths
from orgmem.cli.output import terminal
from orgmem.records.dates import utc_now
from orgmem.records.kinds import CATEGORIES, EPISODE_TYPES, KINDS, choose, find_kind
from orgmem.records.text import is_unexplained
from orgmem.reporting import count
from orgmem.search.query import MAX_QUERY_CHARACTERS, make_search
from orgmem.store.layout import STORE


def _filter(*names: str, help: str, metavar: str | None = None) -> Any:
    return option(*names, help=help, metavar=metavar, panel="Filters")


Type = Annotated[
    str | None,
    _filter("--type", metavar="KIND|TYPE", help="episode, knowledge, procedure or all; or a type, such as failure."),
]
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

_COMMITS_SHOWN = 5
_NOT_QUERY_FIELDS = ("words", "situation", "explain", "org", "git", "history", "clear_history", "as_json", "root")
# A shell pastes a completion unquoted, so only words that mean nothing to it are offered.
_PLAIN_WORDS = r"\w[\w./:+-]*( \w[\w./:+-]*)*"


def _complete_question(ctx: typer.Context, incomplete: str) -> list[str]:
    """Return the rest of each past question that starts with the words typed so far."""
    before = "".join(f"{word} " for word in ctx.params.get("words") or ())
    try:
        past = open_memory(ctx).queries.list()
    except (OrgmemError, OSError):
        return []
    typed = before + incomplete
    texts = (item.text.rstrip("?？") for item in past if item.total_found != 0)
    fitting = (text for text in texts if text[: len(typed)].lower() == typed.lower())
    return [incomplete + text[len(typed) :] for text in fitting if re.fullmatch(_PLAIN_WORDS, text)][:20]


def query(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT]",
            help="Plain text in any language, or - for stdin.",
            show_default=False,
            autocompletion=_complete_question,
        ),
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
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit", "-n", metavar="N", min=0, help="At most this many, weak ones too; 0 for all.", show_default=False
        ),
    ] = None,
    mode: Annotated[str | None, option("--mode", metavar="MODE", help="hybrid (default), keyword or vector.")] = None,
    rank: Annotated[
        str | None, option("--rank", metavar="RANK", help="hybrid (default), or spec: by tags and confidence.")
    ] = None,
    org: Annotated[bool, option("--org", help="Search every repository that the organisation publishes.")] = False,
    git: Annotated[bool, option("--git", help="Search commits alone.")] = False,
    explain: Annotated[bool, option("--explain", help="Show each part of a score.")] = False,
    history: Annotated[
        bool, option("--history", help="List your past questions, or those that start with TEXT.")
    ] = False,
    clear_history: Annotated[
        bool, option("--clear-history", help="Forget your past questions and what they found.")
    ] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Search records and commits by keywords and by meaning, in English or Chinese.

    Example: orgmem query "token rejected after deploy" --tag jwt
    """
    text = given_text(words, MAX_QUERY_CHARACTERS) if words else ""
    memory = open_memory(context, optional=git or bool(text))
    if git:
        _search_fixes(memory, context, text)
        return
    if clear_history:
        if text:
            raise InvalidQueryError("--clear-history forgets every question, so it takes no text.")
        cleared = memory.queries.clear()
        terminal.report({"cleared": cleared}, f"Forgot {count(cleared, 'question')}.", as_json)
        return
    if history:
        _print_history(memory, text, 20 if limit is None else limit or None, as_json)
        return
    result = _search(memory, context, text=text, context=situation)
    if as_json:
        terminal.print_json(result.to_dict(explain=explain))
    elif result.hits or result.fixes:
        _print_answer(result, is_brief=limit is None and not explain, explain=explain, at_least=org and bool(text))
    else:
        terminal.say("Nothing found.")
        _suggest(memory, text)


def _print_answer(result: MemoryResult, *, is_brief: bool, explain: bool, at_least: bool) -> None:
    """Print the written lessons, then the commits, then the failures that nobody has explained."""
    from orgmem.cli.output.records import print_results

    hits, fixes = result.hits, result.fixes
    if is_brief:
        strong = [hit for hit in hits if not hit.weak]
        hits = strong if strong or fixes else hits
        fixes = fixes[:_COMMITS_SHOWN]
    lessons = list(takewhile(lambda hit: not is_unexplained(hit.data), hits))
    print_results([*lessons, *fixes, *hits[len(lessons) :]], explain=explain)
    _note_the_rest(MemoryResult(hits, result.total_found), at_least=at_least, weaker=len(hits) < len(result.hits))
    if len(fixes) < len(result.fixes):
        terminal.note("\nMore commits match. Use --git or --limit to see them.")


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

    Example: orgmem list --type failure --since 30d
    """
    memory = open_memory(context)
    result = _search(memory, context, type=type or "all")  # preferences are for `query` alone
    if as_json:
        terminal.print_json(result.to_dict())
    elif _has_hits(result):
        from orgmem.cli.output.records import print_list

        print_list(result)
        _note_the_rest(result)
    else:
        _suggest(memory, "")


def show(
    context: typer.Context,
    id: Id,
    repository: Annotated[
        str | None, option("--repository", metavar="NAME", help="Read what this repository has published.")
    ] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Show one record in full, or a commit with its whole reason.

    Example: orgmem show ep-20260218-003
    """
    may_be_commit = not repository and bool(re.fullmatch(r"[0-9a-fA-F]{4,64}", id))
    memory = open_memory(context, optional=may_be_commit)
    try:
        hit = memory.org.find(repository, id) if repository else memory.find(id)
    except NotFoundError:
        if not (may_be_commit and _show_commit(memory, id, as_json)):
            raise
        return
    if as_json:
        terminal.print_json(hit.data)
    else:
        from orgmem.cli.output.records import print_record

        print_record(hit, [] if repository else memory.backlinks(hit.id))


def _show_commit(memory: Memory, id: str, as_json: bool) -> bool:
    """Show a commit, and tell whether there is one with that id."""
    from orgmem.cli.output.fixes import print_commit

    try:
        fix = memory.fixes.get(id)
    except NotFoundError:
        return False
    if as_json:
        terminal.print_json(fix.to_dict())
    else:
        print_commit(fix)
    return True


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
        from orgmem.cli.output.records import print_results

        print_results(result.hits)
        _note_the_rest(result)


def _search(memory: Memory, command: typer.Context, /, **more: Any) -> MemoryResult:
    """Run the query that the command's options spell; they are named after its fields."""
    fields = {name: value for name, value in command.params.items() if name not in _NOT_QUERY_FIELDS}
    limit = fields.pop("limit")
    if limit is not None:
        fields["limit"] = limit or None
    searched = memory.org if command.params.get("org") else memory
    fields |= {"paths": project_paths(memory, fields["paths"]), **more}
    result = searched.query(fields | _narrowed_type(fields))
    if result.undated:
        terminal.note(f"The dates leave out {count(result.undated, 'record')} with no date.")
    return result


def _given(command: typer.Context, *, but: tuple[str, ...]) -> list[str]:
    """Return the options that choose among records."""
    chosen = (name for name, value in command.params.items() if value and name not in (*_NOT_QUERY_FIELDS, *but))
    return [*chosen, *(name for name in ("org", "history", "clear_history") if command.params[name])]


def _search_fixes(memory: Memory, command: typer.Context, text: str) -> None:
    from orgmem.cli.output.records import print_results

    options = command.params
    others = _given(command, but=("paths", "limit", "mode", "since", "until"))
    if others:
        flag = next(parameter.opts[0] for parameter in command.command.params if parameter.name == others[0])
        raise InvalidQueryError(f"--git searches commits, so it takes --path, --since and --limit, but not {flag}.")
    fields = {name: options[name] for name in ("mode", "since", "until")}
    search = make_search(text, fields, utc_now())
    fixes = memory.fixes.search(
        text,
        paths=project_paths(memory, options["paths"]),
        limit=10 if options["limit"] is None else options["limit"] or None,
        mode=search.mode,
        since=search.since,
        until=search.until,
    )
    if options["as_json"] or not fixes:
        terminal.report({"fixes": [fix.to_dict() for fix in fixes]}, "Nothing found.", options["as_json"])
    else:
        print_results(fixes)


def _narrowed_type(fields: dict[str, Any]) -> dict[str, str]:
    """Return the filters for a `--type` such as `failure`.

    `--type` also takes what `add --type` does, and the TYPE column shows.
    """
    if not fields["type"] or find_kind(fields["type"]):
        return {}
    try:
        word = choose(fields["type"], (*(kind.name for kind in KINDS), "all", *EPISODE_TYPES, *CATEGORIES))
    except ValueError as error:
        raise InvalidQueryError(f"type: {error}.") from None
    if word not in (*EPISODE_TYPES, *CATEGORIES):
        return {}
    kind, field = ("episode", "episode_type") if word in EPISODE_TYPES else ("knowledge", "category")
    if fields[field]:
        raise InvalidQueryError(f"Give either --type {word} or --{field.replace('_', '-')}.")
    return {"type": kind, field: word}


def _suggest(memory: Memory, text: str) -> None:
    if not (memory.root / STORE).is_dir():
        terminal.note(f"There is no {STORE} here yet. Run `orgmem init` to start one.")
        return
    if not memory.ids():
        terminal.note("The memory is empty. Fill it with `orgmem add` or `orgmem import`.")
        return
    with suppress(OrgmemError):  # the query has named the database's fault already
        if text and (similar := memory.queries.suggest(text)):
            terminal.note("\n  ".join(["Earlier questions that found something:", *(item.text for item in similar)]))


def _print_history(memory: Memory, prefix: str, limit: int | None, as_json: bool) -> None:
    past = memory.queries.list(prefix, limit=limit)
    if as_json or not past:
        terminal.report({"queries": [item.to_dict() for item in past]}, "No past questions.", as_json)
        return
    from orgmem.cli.output.canvas import print_table
    from orgmem.cli.output.times import age

    rows = [
        (f"{item.times:,}", "" if item.total_found is None else f"{item.total_found:,}", age(item.asked_at), item.text)
        for item in past
    ]
    print_table(("TIMES", "FOUND", "AGE", "QUESTION"), rows, right=(0, 1, 2))


def _has_hits(result: MemoryResult) -> bool:
    if not result.hits:
        terminal.say("Nothing found.")
    return bool(result.hits)


def _note_the_rest(result: MemoryResult, *, at_least: bool = False, weaker: bool = False) -> None:
    rest = result.total_found - len(result.hits)
    bound = "at least " if at_least else ""
    if weaker:
        terminal.note(f"\nLeft out {bound}{count(rest, 'weaker match', 'weaker matches')}. Use --limit to see more.")
    elif rest > 0:
        terminal.note(f"\nShowing {len(result.hits):,} of {bound}{result.total_found:,}. Use --limit for more.")
