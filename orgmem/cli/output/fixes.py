"""How past fixes look."""

from collections.abc import Sequence

from orgmem import Fix
from orgmem.cli.output.canvas import Canvas, text
from orgmem.text.lines import one_line

_MAX_PATHS = 2


def print_fixes(fixes: Sequence[Fix]) -> None:
    canvas, digits = Canvas(), len(str(len(fixes)))
    indent = " " * (digits + 2)
    for number, fix in enumerate(fixes, 1):
        if number > 1:
            canvas.line()
        canvas.paragraph(text(fix.subject, "bold"), text(f"{number:>{digits}}. ", "dim"), max_lines=2)
        more = len(fix.paths) - _MAX_PATHS
        paths = ", ".join(fix.paths[:_MAX_PATHS]) + (f" and {more} more" if more > 0 else "")
        facts = [text(fix.commit[:7], "cyan"), text(f"{fix.date:%Y-%m-%d}", "dim"), text(paths, "dim")]
        canvas.row([*facts, *([text(fix.record, "cyan")] if fix.record else [])], indent)
        if fix.reason:
            canvas.paragraph(text(one_line(fix.reason, 400)), indent, max_lines=2)
    canvas.print()
