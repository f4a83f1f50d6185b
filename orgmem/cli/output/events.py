"""An event's report as lines for a log, and as Markdown for GitHub's step summary."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from orgmem import EventReport, FailureReport, Pointer
from orgmem.cli.output import terminal
from orgmem.forges.ci import ci_fields
from orgmem.forges.markers import in_ci
from orgmem.records.lesson import marked_cause
from orgmem.text.lines import one_line
from orgmem.text.markdown import markdown_block, markdown_text

_ROLES = {"lesson": "Lesson", "runbook": "Runbook", "similar": "Similar", "proposed": "Consider"}
_LOUD = "This failure came back after its lesson was written."
_MAX_DETAIL = 400
_MAX_LISTED = 5

_Row = tuple[str, str]


class _Section(NamedTuple):
    heading: str
    rows: list[_Row]
    loud: bool = False


def describe(report: EventReport) -> str:
    """Empty when there is nothing to say, as after a routine success."""
    lines = []
    for heading, rows, loud in _sections(report):
        if report.failures:
            lines.append("")
        if heading:
            lines.append(heading)
        if loud:
            lines.append(f"!!! {_LOUD}")
        for label, value in rows:
            lines += textwrap.wrap(
                value, 100, initial_indent=f"  {label:<12}", subsequent_indent=" " * 14, break_on_hyphens=False
            )
    heading = _heading(report)
    return "\n".join([f"orgmem: {heading}", *lines]) if heading or lines else ""


def report_to_ci(report: EventReport) -> None:
    """Write the report into the job's summary, and leave its verdicts in ORGMEM_VERDICTS for the job that comments."""
    sections = _sections(report)
    folder = os.environ.get("ORGMEM_VERDICTS")
    if folder and not report.dry_run:
        _hand_over(Path(folder), sections[: len(report.failures)])
    if not os.environ.get("GITHUB_STEP_SUMMARY") or report.dry_run or not (sections or report.seen):
        return
    parts = [f"### orgmem: {markdown_text(_heading(report))}"]
    for heading, rows, loud in sections:
        if heading:
            parts.append(f"#### {markdown_text(heading)}")
        if loud:
            parts.append(f"> [!WARNING]\n> {_LOUD}")
        parts.append("\n".join(f"- **{label}:** {markdown_text(value)}" for label, value in rows))
    if report.excerpt:
        parts.append(markdown_block(report.excerpt))
    append_summary("\n\n".join(parts))


def append_summary(markdown: str) -> None:
    file = os.environ.get("GITHUB_STEP_SUMMARY")
    if not file:
        return
    try:
        with open(file, "a", encoding="utf-8", errors="replace") as summary:
            summary.write(f"\n{markdown}\n")
    except OSError as error:
        terminal.note(f"Cannot write the step summary: {error.strerror}.")


def _hand_over(folder: Path, sections: Sequence[_Section]) -> None:
    from orgmem.forges.verdicts import FailureNote, write_verdicts

    job = ci_fields()["job"]
    verdicts = [
        FailureNote(job, heading, [("Warning", _LOUD), *rows] if loud else rows) for heading, rows, loud in sections
    ]
    try:
        write_verdicts(folder, verdicts)
    except OSError as error:
        terminal.note(f"Cannot write the verdicts to {folder}: {error.strerror}.")


def _heading(report: EventReport) -> str:
    dry = " (dry run)" if report.dry_run else ""
    if report.failures:
        verdicts = Counter(failure.verdict for failure in report.failures)
        return ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items()) + dry
    if report.episode:
        return f"Recorded {report.episode}."
    if report.seen:
        return f"A new episode, not recorded{dry}."
    if report.resolved:
        return f"Green again{dry}."
    if report.flaky_tests:
        return f"Green, after a retry{dry}."
    quiet = not (report.weighed or report.pointers or report.runs) and (report.outcome == "success" or not report.note)
    return "" if quiet else f"{report.event}{dry}"


def _sections(report: EventReport) -> list[_Section]:
    sections = [
        _Section(_verdict(failure), _filled(_failure_rows(failure)), failure.after_lesson)
        for failure in report.failures
    ]
    return sections + [_Section("", rows) for rows in [_filled(_run_rows(report))] if rows]


def _verdict(failure: FailureReport) -> str:
    if failure.verdict == "known":
        since = f" since {failure.first_seen[:10]}" if failure.first_seen else ""
        return f"Seen before: with this run, it was seen {failure.seen:,} times{since} ({failure.episode})."
    if failure.like and failure.like == failure.episode:
        return f"Looks like {failure.like}, and is counted with it, but may be another."
    recorded = f"recorded as {failure.episode}" if failure.episode else "not recorded"
    return f"Looks like {failure.like}, but may be another: {recorded}." if failure.like else f"New: {recorded}."


def _failure_rows(failure: FailureReport) -> Iterator[_Row]:
    yield "Failure", failure.title
    if len(failure.tests) > 1:
        cases = Counter(test.partition("[")[0] for test in failure.tests)
        yield "Tests", _some([f"{test} ({number:,} cases)" if number > 1 else test for test, number in cases.items()])
    yield "Cause", marked_cause(failure.root_cause, failure.cause_from) if failure.cause_from else failure.root_cause
    yield "Prevention", failure.prevention
    yield "Outdated", failure.outdated
    yield "Fixed by", _commits(failure.fixed_by)
    if failure.added_by and failure.added_by.commit not in failure.fixed_by:
        yield "History", f"This test came with {failure.added_by.commit[:7]}: {failure.added_by.subject}"
        yield "Its reason", failure.added_by.reason
    if failure.verdict != "new":
        yield "Why", f"{failure.why[:1].upper()}{failure.why[1:]}."
    yield from _pointer_rows((pointer for pointer in failure.pointers if pointer.role == "like"), failure.title)
    yield "Its fix", _commits(failure.like_fixed_by)
    yield from _pointer_rows((pointer for pointer in failure.pointers if pointer.role != "like"), failure.title)
    yield "Is it me?", _is_it_me(failure)


def _is_it_me(failure: FailureReport) -> str:
    on_default = {
        True: "It fails on the default branch.",
        False: "It is not known to fail on the default branch.",
        None: "",
    }
    flaky = f"It is flaky: it has passed {_times(failure.flaky_times)} on a retry or with no change to the code."
    return f"{on_default[failure.on_default_branch]} {flaky if failure.flaky else ''}".strip()


def _pointer_rows(pointers: Iterable[Pointer], own_title: str) -> Iterator[_Row]:
    for pointer in pointers:
        title = "The same error" if pointer.title == own_title else pointer.title
        if pointer.role == "like":
            yield "That was", "" if pointer.title == own_title else title
            yield "Its cause", pointer.detail
        else:
            runnable = f" (orgmem run {pointer.id})" if pointer.role in ("runbook", "proposed") else f" ({pointer.id})"
            yield _ROLES[pointer.role], title + runnable + (f": {pointer.detail}" if pointer.detail else "")


def _run_rows(report: EventReport) -> Iterator[_Row]:
    """Yield the rows about the run as a whole, which follow those of its failures. `_filled` drops the empty ones."""
    yield from _undo_rows(report)
    yield "Episode", "" if report.failures else report.title
    yield from _pointer_rows((pointer for pointer in report.pointers if pointer.role == "proposed"), report.title)
    for tip in report.elsewhere:
        lesson = "".join(f" {line}" for line in tip.lesson)
        yield (
            "Elsewhere",
            f"Another team has hit this: {tip.repository} had {tip.why} ({tip.id}), “{tip.title}”.{lesson}",
        )
    for flake in report.flaky_tests:
        episode = f" ({flake.episode})" if flake.episode else ""
        yield "Flaky", f"{flake.test} passed on a retry; it has been flaky {_times(flake.times)}{episode}."
    for resolved in report.resolved:
        by = f" by {_some([commit[:7] for commit in resolved.commits])}" if resolved.commits else ""
        yield "Flaky" if resolved.flaky else "Fixed", f"{resolved.title} ({resolved.id}){by}"
    for id, supports in report.weighed:
        yield "Supports" if supports else "Contradicts", id
    for run in report.runs:
        yield "Procedure", run.message if run.message.startswith(run.id) else f"{run.id}: {run.message}"
    if report.outcome != "success" or report.written or report.seen:
        yield "Note", report.note
    if report.private:
        yield "Private", "It stays out of git until you write its cause or share it."
    all_explained = all(failure.after_lesson or failure.root_cause for failure in report.failures)
    if report.written and not all_explained:
        yield "Next", 'Once you know why: orgmem learn "the cause"' + _which(report)
    for failure in report.failures:
        has_own_episode = failure.episode not in (None, failure.like)
        if failure.like and has_own_episode:
            yield "If the same", f"orgmem supersede {failure.episode} {failure.like}"


def _undo_rows(report: EventReport) -> Iterator[_Row]:
    """Yield each earlier fix that the change undoes, with its reason unless a failure's rows already give that."""
    quoted_commits = {failure.cause_from for failure in report.failures}
    quoted_commits |= {
        failure.added_by.commit for failure in report.failures if failure.added_by and not failure.fixed_by
    }
    quoted_causes = {failure.root_cause for failure in report.failures}
    for undo in report.undoes[:_MAX_LISTED]:
        yield "Undone", f"{undo.path}:{undo.line} {undo.action}: {undo.subject}"
        if undo.commit not in quoted_commits and undo.reason not in quoted_causes:
            yield "Its reason", undo.reason


def _which(report: EventReport) -> str:
    """Return the `--id` that `learn` needs in CI. A CI job's failure is explained in another checkout, which does not
    know it as its last.
    """
    unexplained = [failure.episode for failure in report.failures if not failure.root_cause]
    return f" --id {unexplained[0] if len(unexplained) == 1 else 'ID'}" if in_ci() else ""


def _filled(rows: Iterable[_Row]) -> list[_Row]:
    return [(label, one_line(value, _MAX_DETAIL)) for label, value in rows if value]


def _commits(subjects: Mapping[str, str]) -> str:
    return _some([f"{commit[:7]} {subject}".strip() for commit, subject in subjects.items()])


def _times(number: int) -> str:
    return "once" if number == 1 else f"{number:,} times"


def _some(items: Sequence[str]) -> str:
    listed = "; ".join(items[:_MAX_LISTED])
    return f"{listed}; and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else listed
