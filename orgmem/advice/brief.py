"""Advice as a brief of bounded size, in plain text or Markdown."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence

from orgmem.advice.advise import Advice, Tip
from orgmem.advice.guards import Violation
from orgmem.code_history.results import EarlierFix, Fix, Undo
from orgmem.errors import InvalidQueryError
from orgmem.records.kinds import CATEGORIES
from orgmem.reporting import count as counted
from orgmem.text.lines import one_line, visible
from orgmem.text.markdown import markdown_code, markdown_text

DEFAULT_BUDGET = 6_000
MIN_BUDGET = 60  # room to say what was left out
_FIRST_VIOLATIONS = 5
_HEADINGS = {
    "constraint": "Constraints",
    "anti-pattern": "Anti-patterns",
    "best-practice": "Best practices",
    "pattern": "Patterns",
    "failure": "Past failures",
    "decision": "Decisions",
    "learning": "Learnings",
    "success": "Successes",
    "procedure": "Procedures",
}

_Item = Tip | Violation | Undo | Fix


def brief(
    advice: Advice, *, markdown: bool = False, budget: int = DEFAULT_BUDGET, finish: Callable[[str], str] = str
) -> str:
    """Return as much as fits, best first, in fewer than `budget` characters, so that a final line break fits too.

    `finish` is a last change to the text, which counts against the budget.
    """
    if budget < MIN_BUDGET:
        raise InvalidQueryError(f"budget: must be at least {MIN_BUDGET} characters, but is {budget}.")
    items = _items_by_priority(advice)
    # Failures that only touched the same files are counted in a note, and so not also among those left out.
    same_file_count = len(advice.same_file_only)
    same_file_past_limit = advice.same_file_only - {tip.id for tip in advice.tips}
    past_limit = advice.left_out - len(same_file_past_limit)
    if not (items or past_limit or same_file_count):
        return "Nothing in memory applies."

    def page(shown: Sequence[_Item]) -> str:
        """Return the finished text of these items, with the note on the same files if there is room for it."""
        left_out = len(items) - len(shown) + past_limit
        text = _page(shown, left_out, markdown)
        failures = counted(same_file_count, "past failure")
        note = f"{failures} touched the same files; `orgmem advise --path FILE` lists them."
        with_note = finish(f"{text}\n\n{note}".strip())
        return with_note if same_file_count and len(with_note) < budget else finish(text)

    # A binary search for the number of items whose page is still shorter than the budget.
    fitting = bisect_left(range(1, len(items) + 1), budget, key=lambda count: len(page(items[:count])))
    shown = items[:fitting]
    next_item = items[fitting] if fitting < len(items) else None
    if isinstance(next_item, Tip):
        without_lesson = next_item._replace(lesson=[], title=one_line(next_item.title, 80))
        fuller_page = page([*shown, without_lesson])
        if len(fuller_page) < budget:
            return fuller_page
    return page(shown)


def _items_by_priority(advice: Advice) -> list[_Item]:
    """Return what a brief can list, starting with what most deserves the room."""
    mentioned_elsewhere = advice.same_file_only | {undo.record for undo in advice.undoes}
    tips = [tip for tip in advice.tips if tip.id not in mentioned_elsewhere]
    # A guard that flags a thousand lines must not crowd out the lesson behind it.
    first_violations = advice.violations[:_FIRST_VIOLATIONS]
    other_violations = advice.violations[_FIRST_VIOLATIONS:]
    return [*advice.undoes, *first_violations, *advice.earlier_fixes, *tips, *advice.fixes, *other_violations]


def _page(items: Sequence[_Item], left_out: int, markdown: bool) -> str:
    sections = {
        "Undone fixes": [_undo(item, markdown) for item in items if isinstance(item, Undo)],
        "Flagged lines": [_violation(item, markdown) for item in items if isinstance(item, Violation)],
    }
    sections["Earlier fixes here"] = [_commit(item, markdown) for item in items if isinstance(item, EarlierFix)]
    for group, heading in _HEADINGS.items():
        sections[heading] = [_tip(item, markdown) for item in items if isinstance(item, Tip) and item.group == group]
    sections["In the history"] = [_commit(item, markdown) for item in items if type(item) is Fix]
    blocks = [
        "\n".join([f"### {heading}\n" if markdown else heading, *entries])
        for heading, entries in sections.items()
        if entries
    ]
    return "\n\n".join([*blocks, f"{left_out:,} more left out; raise --max-chars or --limit."] if left_out else blocks)


def _undo(undo: Undo, markdown: bool) -> str:
    place = f"{undo.path}:{undo.line}"
    action = f"{undo.action}, as one of its commits says" if undo.intended else undo.action
    lines = [f"Commit: {undo.subject}"]
    if undo.reason and not any(undo.reason in line for line in undo.lesson):
        lines.append(f"Reason: {one_line(undo.reason, 400)}")
    lines += undo.lesson
    if undo.record:
        lines.append(f"Episode: {undo.record}")
    if markdown:
        return "\n  - ".join([f"- {markdown_code(place)} {action}", *map(markdown_text, lines)])
    return "\n    ".join([f"  {visible(place)} {action}", *map(visible, lines)])


def _commit(fix: Fix, markdown: bool) -> str:
    place = f"{fix.path}:{fix.line}" if isinstance(fix, EarlierFix) else ""
    lines = [f"Reason: {one_line(fix.reason, 400)}"] if fix.reason else []
    if fix.reverted_by:
        lines.append(f"Reverted by {fix.reverted_by.commit[:7]}: {one_line(fix.reverted_by.explanation, 400)}")
    if fix.record:
        lines.append(f"Episode: {fix.record}")
    if markdown:
        names = " ".join(markdown_code(name) for name in (place, fix.commit[:7]) if name)
        return "\n  - ".join([f"- {names} {markdown_text(fix.subject)}", *map(markdown_text, lines)])
    heading = "  ".join(filter(None, [place, fix.commit[:7], fix.subject]))
    return "\n    ".join([f"  {visible(heading)}", *map(visible, lines)])


def _violation(violation: Violation, markdown: bool) -> str:
    place = f"{violation.path}:{violation.line}"
    if markdown:
        return f"- {markdown_code(place)} trips {markdown_code(violation.id)}: {markdown_code(violation.text)}"
    return f"  {visible(place)}: {visible(violation.text)}  [{violation.id}]"


def _tip(tip: Tip, markdown: bool) -> str:
    marks = ", ".join(mark for mark, holds in (("disputed", tip.disputed), ("stale", tip.stale)) if holds)
    title = tip.title + (f" ({marks})" if marks else "")
    why = f"Why: {one_line(tip.why)}"
    if not markdown:
        return "\n    ".join([f"  {tip.id}  {visible(title)}", *map(visible, [*tip.lesson, why])])
    # Every line opens with words of ours, so that stored text cannot start a list, a heading or a quick action.
    lesson = tip.lesson if tip.group not in CATEGORIES else [f"Lesson: {line}" for line in tip.lesson]
    return "\n  - ".join([f"- {markdown_code(tip.id)} **{markdown_text(title)}**", *map(markdown_text, [*lesson, why])])
