"""Plain output. Results go to stdout and all else to stderr; stored text never acts on the terminal."""

import io
import json
import os
import re
import sys
import time
from typing import TYPE_CHECKING, TextIO

from orgmem import Reporter

if TYPE_CHECKING:
    from rich.progress import Progress

# Control characters, and the marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Colour codes from pasted logs, and the first half of a Windows line end.
_DROPPED = re.compile(r"\x1b\[[0-9;]*[mK]|\r(?=\n)")
_WORKFLOW_COMMAND = re.compile(r"^[^\S\n]*::|##(?:vso)?\[", re.MULTILINE)
_QUIET_SECONDS = 0.7
_LOG_SECONDS = 10


def prepare_streams() -> None:
    """Set the encoding of stdout and stderr.

    Pipes and files get UTF-8 whatever the code page; a terminal shows `?` for what it cannot draw.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # started with the stream closed
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", _DROPPED.sub("", text))


def defused(lines: str) -> str:
    """Return finished lines that a CI runner cannot take for commands: `::` at the start of one, or `##[` anywhere."""
    return _WORKFLOW_COMMAND.sub(lambda match: f"{match[0][:-1]} {match[0][-1]}", lines)


def harmless_position(text: str, position: int) -> int:
    """Return where a position in `text` is once `harmless` has taken characters out."""
    dropped = (match.span() for match in _DROPPED.finditer(text) if match.start() < position)
    return position - sum(min(end, position) - start for start, end in dropped)


def uses_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def is_interactive() -> bool:
    return sys.stdin.isatty()


def say(text: str) -> None:
    print(defused(harmless(text)))


def note(text: str) -> None:
    sys.stdout.flush()  # keeps the order where both streams go to one log
    print(defused(harmless(text)), file=sys.stderr)


def fail(text: str) -> None:
    _labelled("error:", "1;31", text)


def warn(text: str) -> None:
    _labelled("warning:", "1;33", text)


def print_json(data: object) -> None:
    text = json.dumps(data, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    text = re.sub(r"#(?=#(?:vso)?\[)", r"\\u0023", text)  # the same string to a parser, but no command to a runner
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def report(data: object, message: str, as_json: bool) -> None:
    """Print a command's result, for a program or for a person."""
    if as_json:
        print_json(data)
    else:
        say(message)


def _labelled(label: str, colour: str, text: str) -> None:
    # Old Windows consoles print colour codes as they are.
    shown = f"\x1b[{colour}m{label}\x1b[0m" if uses_colour(sys.stderr) and os.name != "nt" else label
    print(shown, defused(harmless(text)).replace("\n", "\n" + " " * (len(label) + 1)), file=sys.stderr)


class TerminalReporter(Reporter):
    """Shows progress only for work that turns out to be long: a bar on a terminal, a line now and then in a log."""

    def __init__(self) -> None:
        self._task = ""
        self._show_at = 0.0
        self._bar: Progress | None = None

    def notice(self, message: str) -> None:
        note(message)

    def progress(self, task: str, done: int, total: int) -> None:
        if done >= total:
            self.finish()
        elif task != self._task:
            self.finish()
            self._task, self._show_at = (task, time.monotonic() + _QUIET_SECONDS * (1 if sys.stderr.isatty() else 4))
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif time.monotonic() > self._show_at:
            if sys.stderr.isatty():
                self._bar = _start_bar(task, done, total)
            else:
                note(f"{task}: {done:,} of {total:,}")
                self._show_at = time.monotonic() + _LOG_SECONDS

    def finish(self) -> None:
        if self._bar:
            self._bar.stop()
        self._task, self._bar = "", None


def _start_bar(task: str, done: int, total: int) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(
        stderr=True, color_system="auto" if uses_colour(sys.stderr) else None, markup=False, highlight=False
    )
    columns = (TextColumn(task), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    bar.add_task(task, total=total, completed=done)
    bar.start()
    return bar
