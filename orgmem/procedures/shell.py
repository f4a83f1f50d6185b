"""Running a procedure's commands through the system shell."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orgmem.errors import OrgmemError
from orgmem.procedures.guide import Guide
from orgmem.procedures.script import posix_command, windows_command
from orgmem.text.lines import storable

RUN_VARIABLE = "ORGMEM_RUN"
"""Holds the procedure's id in the environment of its commands."""

_CLEAN_UP_SECONDS = 5


class NotStartedError(OrgmemError):
    """The system would not start the shell, which says nothing about the procedure."""


class Shell:
    def __init__(self, folder: Path, procedure: str, env: Mapping[str, str], guide: Guide) -> None:
        self._folder, self._guide = folder, guide
        # Event text comes from logs, and may hold what no environment can.
        given = {name: storable(value.replace("\0", "")) for name, value in env.items()}
        self._env = {**os.environ, **given, RUN_VARIABLE: procedure}

    def run(self, command: str) -> str:
        """Run a command to its end. Returns how it failed, or nothing if it succeeded."""
        self._guide.command_started(command)
        process = self._start(command)
        try:
            code = process.wait()
        except KeyboardInterrupt:
            _stop(process)
            raise
        return "" if code == 0 else f"was ended by signal {-code}" if code < 0 else f"exited with {code}"

    def _start(self, command: str) -> subprocess.Popen[bytes]:
        stdin, stdout, stderr = (subprocess.DEVNULL if stream is None else stream for stream in self._guide.streams())
        on_windows = os.name == "nt"
        try:
            arguments = windows_command(command) if on_windows else posix_command(command)
            return subprocess.Popen(
                arguments, shell=on_windows, cwd=self._folder, env=self._env, stdin=stdin, stdout=stdout, stderr=stderr
            )
        except (OSError, ValueError) as error:
            raise NotStartedError(f"its command could not be started ({error})") from error


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Stop the command.

    The terminal sent Ctrl-C to the command too, so it gets a moment to clean up. A second one cuts that short.
    """
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        process.wait(_CLEAN_UP_SECONDS)
    process.kill()
    process.wait()
