"""Running a command as if orgmem were not there, while keeping what its log says."""

from __future__ import annotations

import shlex
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from orgmem.events.types import ProjectEvent
from orgmem.events.wrapper.output import Output
from orgmem.events.wrapper.signals import Signals, blocked
from orgmem.events.wrapper.starting import start
from orgmem.failures.logs.reader import LogReader, LogSummary

_A_MOMENT_SECONDS = 1.0
_HELD_BLOCKS = 16  # 32 MB of log wait in memory, unsearched


class Captured(NamedTuple):
    """`status` is negative if a signal ended the command. `write_error` says why some of its output was lost."""

    event: ProjectEvent
    status: int
    write_error: str


def capture(command: Sequence[str], *, stdout: int = 1, stderr: int = 2) -> ProjectEvent:
    """Run a command without a shell, copying its output to these descriptors, and return the event for it.

    The event is `success`, `failure`, or `interrupted` if it was told to stop or its output had nowhere to go. A
    command killed by a signal has the exit code a shell would give it, and one that succeeded although its output
    could not be written has 1. Raises OSError if it cannot start.
    """
    return run_command(command, stdout=stdout, stderr=stderr).event


def run_command(
    command: Sequence[str], *, stdout: int = 1, stderr: int = 2, meanwhile: Callable[[], object] = lambda: None
) -> Captured:
    """Run a command as `capture` does. If it takes more than a moment, `meanwhile` is called on another thread."""
    log, started = _Log(), time.time()
    waiting = threading.Timer(_A_MOMENT_SECONDS, meanwhile)
    waiting.daemon = True
    with Output(stdout, stderr, log.feed) as output, Signals(output.resize) as signals:
        process = start(command, stdout=output.stdout, stderr=output.stderr, before=signals.before_start())
        signals.after_start(process)
        output.copy()
        with blocked():
            waiting.start()
        status = signals.wait_for(process)
        waiting.cancel()
        output.drain()
    waiting.join()
    if output.write_error and (status == 0 or output.cut_off):
        name, status = "interrupted", 1
    elif status == 0:
        name = "success"
    else:
        name = "interrupted" if output.cut_off or signals.interrupted(status) else "failure"
    code = 128 - status if status < 0 else status
    event = ProjectEvent(
        name, log=log.finish(), command=shlex.join(command), exit_code=code, started=started, automatic=True
    )
    return Captured(event, status, output.write_error)


class _Log:
    """A fault in reading the log must not reach the command."""

    def __init__(self) -> None:
        self._reader: LogReader | None = LogReader(hold=_HELD_BLOCKS)
        self._lock = threading.Lock()

    def feed(self, chunk: bytes) -> None:
        with self._lock:
            try:
                if self._reader:
                    self._reader.feed(chunk)
            except Exception:
                self._reader = None

    def finish(self) -> LogSummary | None:
        with self._lock, suppress(Exception):
            reader, self._reader = self._reader, None
            return reader.finish() if reader else None
        return None
