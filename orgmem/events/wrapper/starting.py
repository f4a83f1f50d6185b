"""Finding and starting a command the way `env` does."""

from __future__ import annotations

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence

_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")


def start(
    command: Sequence[str], *, stdout: int | None, stderr: int | None, before: Callable[[], object] | None
) -> subprocess.Popen[bytes]:
    """Start a command. `before` runs in the new process. Raises OSError if the command cannot start."""
    if not command[0]:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), "")

    def run(words: Sequence[str], executable: str | None = None) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            words,
            executable=executable,
            stdout=stdout,
            stderr=stderr,
            env=_environment(),
            close_fds=False,  # make's job server passes descriptors down
            preexec_fn=before,
        )

    program = shutil.which(command[0])
    if os.name == "nt":
        return run([program or command[0], *command[1:]])
    try:
        return run(command, executable=program)
    except OSError as error:
        if program and error.errno == errno.ENOEXEC:  # a script without `#!`
            return run(["/bin/sh", program, *command[1:]])
        if program and error.errno == errno.ENOENT:  # its interpreter is missing, so the rest of PATH has its turn
            return run(command)
        raise


def _environment() -> dict[str, str] | None:
    """Return the command's environment, or none if ours will do.

    In the C locale, Python sets LC_CTYPE for itself as it starts.
    """
    if os.environ.get("LC_CTYPE") not in _COERCED_LOCALES:
        return None
    others = {name: value for name, value in os.environ.items() if name != "LC_CTYPE"}
    try:
        with open("/proc/self/environ", "rb") as file:
            given = [os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0")]
    except OSError:
        # The C locale also turns on UTF-8 mode, which gives it away unless someone asked for that.
        asked = "PYTHONUTF8" in os.environ or "utf8" in sys._xoptions
        return others if sys.flags.utf8_mode and not asked else None
    return others | {name: value for name, _, value in given if name == "LC_CTYPE"}
