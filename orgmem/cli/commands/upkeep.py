"""Commands about the store as a whole: init, stats, reindex and doctor."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.records.plain import plain
from orgmem.reporting import count


def init(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """Start a memory in this repository, and say what it can start from. Running it again changes nothing.

    Example: orgmem init
    """
    from orgmem.upkeep.survey import survey

    memory = open_memory(context, create=True)
    found = list(survey(memory.root, memory.fixes.count()))
    lines = [f"The memory is in {memory.root / '.claude' / 'memory'}"]
    for one in found:
        lines += ["", one.summary, f"  Next: {one.next}"]
    if not (found or memory.ids()):
        lines.append('Next: orgmem add episode "what happened" --type failure, or orgmem import docs/')
    result = {"root": str(memory.root), "path": ".claude/memory", "found": list(map(plain, found))}
    terminal.report(result, "\n".join(lines), as_json)


def stats(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """Count what the memory holds.

    Example: orgmem stats --json
    """
    numbers = open_memory(context).stats()
    if as_json:
        terminal.print_json(numbers)
        return
    from rich.text import Text

    from orgmem.cli.output.canvas import Canvas, text

    inactive = {status: number for status, number in numbers["statuses"].items() if status != "active"}
    rows = {
        "records": f"{numbers['total']:,}  {_breakdown(inactive)}",
        "episodes": f"{numbers['totalEpisodes']:,}  {_breakdown(numbers['episodeTypes'])}",
        "knowledge": f"{numbers['totalSemantic']:,}  {_breakdown(numbers['categories'])}",
        "procedures": f"{numbers['totalProcedural']:,}",
        "last 7 days": f"{numbers['lastWeekAdded']:,}",
        "confidence": f"{numbers['meanConfidence']:.2f} on average" if numbers["total"] else "",
        "top tags": _breakdown(numbers["topTags"]).strip("()"),
        "stale": _some(numbers["stale"]),
        "disputed": _some(numbers["disputed"]),
        "signals": f"{numbers['signals']:,}" if numbers["signals"] else "",
        "inbox": f"{numbers['inbox']:,} waiting  (see `orgmem inbox review`)" if numbers["inbox"] else "",
        "broken files": f"{numbers['brokenFiles']:,}  (see `orgmem check`)" if numbers["brokenFiles"] else "",
    }
    canvas = Canvas()
    for label, value in rows.items():
        if value:
            canvas.field(label, value, 14)

    worth = _worth(numbers)
    if worth:
        canvas.line()
        canvas.line(text("What the memory did", "bold"))
    for line in worth:
        canvas.paragraph(text(line), "  ")

    def cell(column: str, value: Any) -> Text:
        return text(f"{value:,}" if column == "TIMES" else value, "cyan" if column == "ID" else "")

    def ranking(heading: str, ranked: list[dict[str, Any]], total: int, **columns: str) -> None:
        shown = ranked[:10]
        if shown:
            canvas.line()
            share = f" ({len(shown)} of {total:,})" if total > len(shown) else ""
            canvas.line(text(heading + share, "bold"))
            cells = [[cell(name, item[key]) for name, key in columns.items()] for item in shown]
            canvas.table(tuple(columns), cells, right=(list(columns).index("TIMES"),))

    recurring, returned = numbers["recurring"], numbers["returnedAfterLesson"]
    ranking("Most frequent failures", recurring, numbers["totalRecurring"], ID="id", TIMES="seen", TITLE="title")
    heading = "Came back after their lesson was written"
    ranking(heading, returned, len(returned), ID="id", TIMES="afterLesson", TITLE="title")
    ranking("Flaky tests", numbers["flakyTests"], numbers["totalFlakyTests"], ID="episode", TIMES="times", TEST="test")
    heading = "Your frequent questions that found nothing"
    ranking(heading, numbers["unanswered"], numbers["totalUnanswered"], TIMES="times", QUESTION="text")
    canvas.print()


def _worth(numbers: Mapping[str, Any]) -> list[str]:
    """Return a sentence for each thing that the memory is known to have done."""
    lines = []
    recent = numbers.get("recentHelp", {})
    lately = f"In your last {recent.get('days')} days,"
    if recent.get("failuresAnswered"):
        lines.append(f"{lately} it answered {count(recent['failuresAnswered'], 'failure')} with a cause.")
    if recent.get("lessonsGiven") or recent.get("commitsGiven"):
        given = f"{count(recent['lessonsGiven'], 'lesson')} and {count(recent['commitsGiven'], 'commit')}"
        lines.append(f"{lately} it gave agents {given}.")
    if recent.get("warnings"):
        lines.append(f"{lately} it showed {count(recent['warnings'], 'warning')}.")
    if recent.get("warningsSettled"):
        settled = count(recent["warningsSettled"], "warned change")
        lines[-1] += f" Gone by the next commit: {recent['warningsHeeded']:,} of {settled}."
    for side, words in (("withLesson", "with a lesson"), ("withoutLesson", "without a lesson")):
        fixed, returned = (numbers["returns"][side][key] for key in ("fixed", "returned"))
        if fixed:
            lines.append(f"Of the team's {count(fixed, 'fixed failure')} {words}, {returned:,} came back.")
    return lines


def reindex(
    context: typer.Context,
    rebuild: Annotated[bool, option("--rebuild", help="Discard this work tree's cache first.")] = False,
    approve_model: Annotated[bool, option("--approve-model", help="Allow the model that config.yaml names.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Embed every record and commit message now, so that they are found by meaning. Resumable.

    Example: orgmem reindex
    """
    done = open_memory(context, optional=True).reindex(rebuild=rebuild, approve_model=approve_model)
    message = f"Indexed {count(done.records, 'record')}, {done.embedded:,} of them by meaning too."
    if done.commits:
        message += f" {count(done.commits, 'commit')} can be found by meaning."
    terminal.report(plain(done), message, as_json)


def _breakdown(counts: Mapping[str, int]) -> str:
    return f"({', '.join(f'{name} {number:,}' for name, number in counts.items())})" if counts else ""


def _some(ids: list[str]) -> str:
    more = ", …" if len(ids) > 5 else ""
    return f"{len(ids):,}  ({', '.join(ids[:5])}{more})" if ids else ""


def doctor(context: typer.Context, as_json: Json = False, root: Root = None) -> None:
    """Check the store, caches, database, model and hooks, and say how to mend each fault.

    Example: orgmem doctor
    """
    findings = open_memory(context).doctor()
    if as_json:
        terminal.print_json({"findings": [plain(finding) for finding in findings]})
    else:
        from orgmem.cli.output.canvas import Canvas, text

        canvas = Canvas()
        for subject, state, detail, remedy in findings:
            lead = text(f"{state:<9}", {"ok": "green", "warning": "yellow", "error": "bold red"}[state])
            canvas.paragraph(text(detail), lead + text(f"{subject:<12}", "bold"))
            if remedy:
                canvas.paragraph(text(remedy, "cyan"), " " * 21)
        canvas.print()
    if any(finding.state == "error" for finding in findings):
        raise typer.Exit(1)
