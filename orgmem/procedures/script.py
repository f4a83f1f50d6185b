"""Turning a step's text into a shell command that fails at its first failing line."""

from __future__ import annotations

import re
import shutil
import subprocess

_SH = "/bin/sh"
# `sh -e` passes over a failing `a && b` or `! a`. This repeats its status as a plain command, and keeps `$?`.
_REPEAT_STATUS = "(exit $?)"
_CMD_COMMENT = re.compile(r"@?(rem(\s|$)|::)", re.IGNORECASE)


def posix_command(text: str) -> list[str]:
    """Return the arguments that run the text in a POSIX shell. Raises OSError if no shell can be started."""
    shell = _shell_for_pipelines() if "|" in text else [_SH]
    script: list[str] = []
    unfinished: list[str] = []
    *lines, last_line = text.rstrip("\n").split("\n")
    for line in lines:
        unfinished.append(line)
        if _is_whole_command(shell, "\n".join(unfinished)):
            script += [*unfinished, _REPEAT_STATUS]
            unfinished = []
    return [*shell, "-e", "-c", "\n".join([*script, *unfinished, last_line])]


def windows_command(text: str) -> str:
    """Return the text as one line for cmd.exe, which would silently drop every line but the first."""
    lines = [line.strip() for line in re.sub(r"\^\r?\n", "", text).splitlines()]
    commands = [line for line in lines if line and not _CMD_COMMENT.match(line)]
    if len(commands) == 1:
        return commands[0]
    # Without brackets, an `if` or an `||` would take the following lines for its own.
    return " && ".join(f"({command})" for command in commands)


def _shell_for_pipelines() -> list[str]:
    """Return a shell in which a pipeline fails if any part does. The `sh` of Debian and Ubuntu may lack that."""
    if _succeeds([_SH, "-c", "set -o pipefail"]):
        return [_SH, "-o", "pipefail"]
    bash = shutil.which("bash")
    return [bash, "--posix", "-o", "pipefail"] if bash else [_SH]


def _is_whole_command(shell: list[str], text: str) -> bool:
    """Ask the shell, which runs nothing under `-n`, whether a new command may start on the next line.

    A line that starts with `|` is valid only in a here-document or after a backslash.
    """
    parse = [*shell, "-n", "-c"]
    return _succeeds([*parse, text]) and not _succeeds([*parse, f"{text}\n| :"])


def _succeeds(arguments: list[str]) -> bool:
    return subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0
