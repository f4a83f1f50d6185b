"""Commands that move records in and out: import, export and schema."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from orgmem import ConflictError, InvalidQueryError, Memory
from orgmem.cli.options import Json, Root, complete_kind, open_memory, option
from orgmem.cli.output import terminal
from orgmem.reporting import count
from orgmem.store.named_files import write_named_file

_FORMATS_BY_SUFFIX = {".csv": "csv", ".md": "markdown", ".markdown": "markdown"}


def import_files(
    context: typer.Context,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files or folders; with --git, commits or ranges.", show_default=False),
    ],
    kind: Annotated[
        str | None,
        option(
            "--type",
            "--as",
            metavar="NAME",
            help="Instead of a guess: decision, failure, learning, knowledge, procedure or rules.",
        ),
    ] = None,
    git: Annotated[bool, option("--git", help="Make episodes of these commits, or of the fixes in a range.")] = False,
    dry_run: Annotated[bool, option("--dry-run", help="Count what would happen, and write nothing.")] = False,
    prune: Annotated[bool, option("--prune", help="Archive the records of files that were deleted.")] = False,
    encoding: Annotated[
        str | None, option("--encoding", metavar="NAME", help="Read every file in this encoding, such as cp949.")
    ] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Import Markdown, YAML, JSON, spreadsheets or commits. Safe to repeat.

    Example: orgmem import docs/ incidents.csv
    """
    if git and (kind or encoding or prune):
        raise InvalidQueryError("--git reads commits, so it takes neither --type nor --encoding nor --prune.")
    memory = open_memory(context)
    if git:
        report = memory.fixes.import_commits(paths, dry_run=dry_run)
    else:
        report = memory.import_files(paths, kind=kind, dry_run=dry_run, encoding=encoding, prune=prune)
    for skipped in report.skipped:
        terminal.note(f"Skipped {skipped.path}{f':{skipped.line}' if skipped.line else ''}: {skipped.reason}")
    for old, new in report.renamed.items():
        terminal.note(f"Followed the rename of {old} to {new}.")
    for gone in report.gone:
        advice = "" if prune else f" Add --prune to archive its {count(len(gone.ids), 'record')}."
        terminal.note(f"{gone.path} is gone.{advice}")
    summary = f"{report.added:,} added, {report.updated:,} updated, {report.unchanged:,} unchanged"
    summary += f", {len(report.skipped):,} skipped"
    summary += f", {report.archived:,} archived" if prune else ""
    summary += f"; {count(report.signals, 'signal')}" if report.signals else ""
    terminal.report(report.to_dict(), f"{summary} (dry run)" if dry_run else summary, as_json)
    if not (report.added or report.updated or report.unchanged or report.signals or report.gone):
        from orgmem.import_export.sources import is_fault

        if any(map(is_fault, report.skipped)):
            raise typer.Exit(1)
        reads = "orgmem reads Markdown, reStructuredText, YAML, JSON, JSON Lines, CSV and TSV files."
        terminal.note(f"Found nothing to import. {'The range holds no fix.' if git else reads}")


def export(
    context: typer.Context,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="Else stdout.", show_default=False)] = None,
    format: Annotated[
        str | None, option("--format", "-f", metavar="NAME", help="jsonl, csv or markdown; else by FILE's name.")
    ] = None,
    output: Annotated[str | None, option("--output", "-o", metavar="FILE", help="The same as FILE.")] = None,
    private: Annotated[bool, option("--private", help="Include your private records.")] = False,
    force: Annotated[bool, option("--force", help="Replace FILE even if it is not your last export.")] = False,
    as_json: Annotated[bool, option("--json", help="With FILE, report in JSON; without, print JSON Lines.")] = False,
    root: Root = None,
) -> None:
    """Write every record as JSON Lines, CSV or Markdown.

    Example: orgmem export memory.csv
    """
    if file and output:
        raise InvalidQueryError("Give FILE or --output, not both.")
    name = file or output
    target = Path(name) if name and name != "-" else None
    format = format or _FORMATS_BY_SUFFIX.get(target.suffix.lower() if target else "", "jsonl")
    memory = open_memory(context)
    text = memory.export(format, private=private)
    if target:
        # Without the mark, Excel reads Chinese in the system's code page.
        data = text.encode("utf-8-sig" if format.lower() == "csv" else "utf-8")
        try:
            write_named_file(memory.root, target, data, force=force)
        except ConflictError as error:
            raise ConflictError(f"{error} Choose another name, or add --force to replace it.") from None
        terminal.report({"path": str(target), "format": format}, f"Wrote {target}", as_json)
    elif sys.stdout.isatty():
        terminal.say(text.rstrip("\r\n"))
    else:
        sys.stdout.buffer.write(text.encode())


def schema(
    kind: Annotated[
        str, typer.Argument(metavar="KIND", help="episode, knowledge or procedure.", autocompletion=complete_kind)
    ],
) -> None:
    """Print the JSON Schema of a kind's files, for your editor.

    Example: orgmem schema episode
    """
    terminal.say(json.dumps(Memory.schema(kind), indent=2))
