"""The `advise` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from orgmem import Advice, InvalidQueryError, Memory, OrgmemError
from orgmem.advice.brief import DEFAULT_BUDGET, MIN_BUDGET, brief
from orgmem.advice.gates import missing_inputs
from orgmem.advice.unchecked import Check
from orgmem.cli.options import NO_LIMIT, Json, Limit, Root, open_memory, option, project_paths
from orgmem.cli.output import terminal
from orgmem.git.work_tree import work_tree_of
from orgmem.reporting import count
from orgmem.text.decoding import decode_output

_REQUESTS = "Pull and merge requests"


def advise(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]", help="What you are about to do.", show_default=False)
    ] = None,
    paths: Annotated[
        list[str] | None, option("--path", metavar="PATH", help="A file or folder you will touch. Repeatable.")
    ] = None,
    diff: Annotated[bool, option("--diff", help="The uncommitted change, new files included.")] = False,
    base: Annotated[
        str | None, option("--base", metavar="REV", help="The whole change since the merge base with REV.")
    ] = None,
    diff_file: Annotated[
        str | None, option("--diff-file", metavar="FILE", help="A unified diff; - reads stdin.")
    ] = None,
    org: Annotated[bool, option("--org", help="Add the lessons of the organisation's other repositories.")] = False,
    strict: Annotated[
        bool, option("--strict", help="Exit 1 if a guard flags an added line, or one cannot be checked.")
    ] = False,
    fail_on_undo: Annotated[
        bool,
        option("--fail-on-undo", help="Exit 1 if the change undoes a fix without reverting it, or cannot be checked."),
    ] = False,
    limit: Limit = 10,
    budget: Annotated[
        int, typer.Option("--max-chars", metavar="N", min=MIN_BUDGET, help="The most characters in the brief.")
    ] = DEFAULT_BUDGET,
    markdown: Annotated[bool, option("--markdown", help="Print Markdown, for a pull request or an agent.")] = False,
    annotate: Annotated[
        bool, option("--annotate", help="Mark undone fixes and flagged lines in GitHub Actions.", panel=_REQUESTS)
    ] = False,
    code_quality: Annotated[
        str | None,
        option("--code-quality", metavar="FILE", help="Write those marks as GitLab's report.", panel=_REQUESTS),
    ] = None,
    comment: Annotated[
        bool, option("--comment", help="Keep one comment up to date, with ORGMEM_COMMENT_TOKEN.", panel=_REQUESTS)
    ] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Show the fixes that a change undoes, and the lessons that apply to it, to a task or to paths.

    It always looks at the uncommitted change, unless --base or --diff-file gives another.

    Example: orgmem advise "add an index to users" --path migrations/
    """
    if markdown and as_json:
        raise InvalidQueryError("Give either --markdown or --json.")
    if diff_file is not None and base is not None:
        raise InvalidQueryError("Give either --base or --diff-file.")
    memory = open_memory(context, optional=True)
    checks: list[Check] = []
    if strict:
        checks.append("guards")
    if fail_on_undo:
        checks.append("undoes")
    change: str | None
    given_diff = None
    if diff_file is not None:
        given_diff = decode_output(sys.stdin.buffer.read() if diff_file == "-" else Path(diff_file).read_bytes())
        change = given_diff
    elif checks or diff or base is not None or not (words or paths):
        change = memory.diff(base)
        if not change:
            terminal.note("Nothing has changed.")
    else:
        change = _change_if_any(memory)
    adviser = memory.org if org else memory
    advice = adviser.advise(
        " ".join(words or ()), paths=project_paths(memory, paths), diff=change, base=base, limit=limit or NO_LIMIT
    )
    if checks:
        from orgmem.forges.markers import in_ci

        missing = missing_inputs(memory.root, checks, given_diff, base, in_ci=in_ci())
        advice.unchecked = [*advice.unchecked, *missing]
        for gap in missing:
            terminal.warn(str(gap))
    memory.worth.note_advice(advice, is_committed=base is not None or diff_file is not None)
    if as_json:
        terminal.print_json(advice.to_dict())
    else:
        terminal.say(brief(advice, markdown=markdown, budget=budget, finish=terminal.defused))
    if annotate or code_quality or comment:
        from orgmem.cli.output import feedback

        if annotate:
            feedback.annotate(advice, memory.root)
        if code_quality:
            feedback.write_code_quality(advice, memory.root, code_quality)
        if comment:
            feedback.comment(advice, memory.root, budget)
    failures = _gate_failures(advice, checks)
    for failure in failures:
        terminal.fail(failure)
    if failures:
        raise typer.Exit(1)


def _change_if_any(memory: Memory) -> str | None:
    """Return the uncommitted change. A question about a task or paths is answered even where git cannot give one."""
    if not work_tree_of(memory.root):
        return None
    try:
        return memory.diff()
    except OrgmemError as error:
        terminal.warn(str(error))
        return None


def _gate_failures(advice: Advice, checks: list[Check]) -> list[str]:
    """Return each reason why the gates for these checks do not pass."""
    failures = []
    undone = [undo.commit[:7] for undo in advice.undoes if not undo.intended]
    if "undoes" in checks and undone:
        line = f"This reverts commit {undone[0]}."
        way_out = f'If that is meant, put the line "{line}" into one of its commits, and use --base.'
        failures.append(f"The change undoes {', '.join(undone)}. {way_out}")
    if "guards" in checks and advice.violations:
        failures.append(f"Guards flag {count(len(advice.violations), 'added line')}.")
    unchecked = dict.fromkeys(gap.what for gap in advice.unchecked if gap.check in checks)
    if unchecked:
        failures.append(f"The gate fails, because it could not check {', '.join(unchecked)}.")
    return failures
