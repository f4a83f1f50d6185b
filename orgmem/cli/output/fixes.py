"""How commits look."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from orgmem.cli.output.canvas import Canvas, text
from orgmem.text.lines import one_line

if TYPE_CHECKING:
    from orgmem import Fix

_MAX_PATHS, _MAX_TESTS = 2, 3
_LABEL_WIDTH = 14


def add_fix(canvas: Canvas, fix: Fix, lead: str, *, reason_lines: int = 2, with_tests: bool = False) -> None:
    """Add a commit as an entry of a list, after its number."""
    indent = " " * len(lead)
    canvas.paragraph(text(fix.subject or "(no message)", "bold"), text(lead, "dim"), max_lines=2)
    canvas.row(_facts(fix, _some(fix.paths, _MAX_PATHS)), indent)
    if fix.reason:
        canvas.paragraph(text(one_line(fix.reason, 2_000)), indent, max_lines=reason_lines)
    if with_tests and fix.tests:
        canvas.paragraph(text("tests: ", "dim") + text(_some(fix.tests, _MAX_TESTS)), indent, max_lines=2)
    if fix.reverted_by:
        label = text(f"Reverted by {fix.reverted_by.commit[:7]}: ", "yellow")
        canvas.paragraph(label + text(one_line(fix.reverted_by.explanation, 400)), indent, max_lines=2)


def print_commit(fix: Fix) -> None:
    """Print a commit in full."""
    canvas = Canvas()
    canvas.paragraph(text(fix.subject or "(no message)", "bold"))
    canvas.row(_facts(fix, ""))
    if fix.reason:
        canvas.line()
        for line in fix.reason.split("\n"):
            canvas.line(text(line))
    canvas.line()
    fields = {"paths": "\n".join(fix.paths), "tests": "\n".join(fix.tests)}
    if fix.reverted_by:
        revert = fix.reverted_by
        fields["reverted by"] = f"{revert.commit[:7]} {revert.subject}\n{revert.reason}".strip()
    for label, value in fields.items():
        if value:
            canvas.field(label, value, _LABEL_WIDTH)
    canvas.print()


def _facts(fix: Fix, paths: str) -> list[Text]:
    facts = [text(fix.commit[:7], "cyan"), text(f"{fix.date:%Y-%m-%d}", "dim")]
    if paths:
        facts.append(text(paths, "dim"))
    if fix.record:
        facts.append(text(fix.record, "cyan"))
    return facts


def _some(names: Sequence[str], most: int) -> str:
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
