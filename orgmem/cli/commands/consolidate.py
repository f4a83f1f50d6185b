"""The `consolidate` command."""

from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from orgmem import InvalidQueryError, Memory
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.reporting import count
from orgmem.text.lines import one_line
from orgmem.text.markdown import markdown_code, markdown_text
from orgmem.upkeep.consolidation.consolidate import Consolidation

_EPISODES_SHOWN = 10
_Style = Callable[[str], str]


def consolidate(
    context: typer.Context,
    apply: Annotated[bool, option("--apply", help="Merge the duplicates and write the knowledge.")] = False,
    fold_signals: Annotated[
        bool,
        option("--fold-signals", help="Fold old months' signals into one file each instead. Needs --apply to act."),
    ] = False,
    markdown: Annotated[bool, option("--markdown", help="Print Markdown, for a report.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Propose merging duplicates, and knowledge from episodes that recur.

    Example: orgmem consolidate --apply
    """
    if markdown and as_json:
        raise InvalidQueryError("Give either --markdown or --json.")
    if fold_signals:
        _fold(open_memory(context), apply, as_json)
        return
    result = open_memory(context).consolidate(apply=apply)
    if as_json:
        terminal.print_json(result.to_dict())
    elif not (result.merges or result.lessons or result.possible_duplicates):
        terminal.say("Nothing to consolidate.")
    else:
        terminal.say(_report(result, markdown))
        hint = "Review it with `git diff`." if apply else "Nothing was changed. `orgmem consolidate --apply` does this."
        if result.merges or result.lessons:
            terminal.note(f"\n{hint}")
        if result.possible_duplicates:
            terminal.note("\nIf two are one rule, run `orgmem supersede OLD NEW`. If not, `orgmem link` them.")


def _fold(memory: Memory, apply: bool, as_json: bool) -> None:
    folding = memory.consolidate(apply=apply, fold_signals=True)
    lines = [f"- {month}: {count(files, 'signal file')}" for month, files in folding.months.items()]
    text = "\n".join(["Folded:" if apply else "To fold:", *lines]) if lines else "Nothing to fold."
    terminal.report(folding.to_dict(), text, as_json)
    if lines and not as_json:
        hint = "Commit the new files and the deletions together." if apply else "Nothing was changed. Add --apply."
        terminal.note(f"\n{hint}")


def _report(result: Consolidation, markdown: bool) -> str:
    styles: tuple[_Style, _Style] = (markdown_code, markdown_text) if markdown else (str, str)
    heading, entry, detail = ("### {}\n", "- ", "\n  - ") if markdown else ("{}", "  ", "\n    ")
    sections = {
        "Duplicates merged" if result.applied else "Duplicates to merge": list(_merges(result, *styles)),
        "Knowledge written" if result.applied else "Knowledge to write": list(_lessons(result, *styles)),
        "Possible duplicates, for you to decide": list(_possible_duplicates(result, *styles)),
    }
    return "\n\n".join(
        "\n".join([heading.format(f"{title} ({len(entries):,})"), *(entry + detail.join(lines) for lines in entries)])
        for title, entries in sections.items()
        if entries
    )


def _merges(result: Consolidation, code: _Style, text: _Style) -> Iterator[list[str]]:
    for merge in result.merges:
        others = [f"Supersedes {code(id)} ({why}): {text(one_line(title))}" for id, title, why in merge.duplicates]
        yield [f"{code(merge.keep)} {text(one_line(merge.title))}", *others]


def _possible_duplicates(result: Consolidation, code: _Style, text: _Style) -> Iterator[list[str]]:
    for pair in result.possible_duplicates:
        yield [f"{code(id)} {text(one_line(title))}" for id, title in pair.titles.items()]


def _lessons(result: Consolidation, code: _Style, text: _Style) -> Iterator[list[str]]:
    for lesson in result.lessons:
        name = f"{code(lesson.id)} " if lesson.id else ""
        evidence = [f"Evidence: {code(id)} {text(one_line(title))}" for id, title in lesson.episodes.items()]
        if len(evidence) > _EPISODES_SHOWN:
            evidence[_EPISODES_SHOWN:] = [f"and {len(evidence) - _EPISODES_SHOWN:,} more"]
        title = f"{name}{text(lesson.record['concept'])} (seen {lesson.seen:,} times)"
        yield [title, text(one_line(lesson.record["definition"])), *evidence]
