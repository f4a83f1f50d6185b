"""Starting git, which only this package does. Everything works without git installed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

# A git hook inherits these. They would point our commands at its repository and index, or change what a path means.
_INHERITED = (
    *("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_COMMON_DIR"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)


class GitResult:
    def __init__(self, code: int, output: bytes, error: str) -> None:
        self.code, self.output, self.error = code, output, error

    @property
    def ok(self) -> bool:
        return self.code == 0

    @property
    def text(self) -> str:
        """The output, or nothing if the command failed."""
        return self.output.decode("utf-8", "replace").strip() if self.ok else ""

    @property
    def names(self) -> list[str]:
        """The items of `-z` output."""
        return [os.fsdecode(name) for name in self.output.split(b"\0") if name] if self.ok else []


def git(
    folder: Path, *arguments: str, input: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 60
) -> GitResult:
    """Run git in `folder`. A missing or hung git is a failed result, never an exception."""
    import subprocess

    command, environment = _prepared(folder, arguments, env)
    try:
        done = subprocess.run(command, input=input, capture_output=True, env=environment, timeout=timeout, check=False)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:  # ValueError: an argument holds a NUL
        return GitResult(127, b"", f"git could not run: {error}")
    return GitResult(done.returncode, done.stdout, done.stderr.decode("utf-8", "replace").strip())


def git_stream(folder: Path, *arguments: str, input: bytes, env: Mapping[str, str]) -> Iterator[bytes]:
    """Yield its output in pieces, for when there may be too much to hold. Raises ChildProcessError if it fails."""
    import subprocess
    import tempfile

    command, environment = _prepared(folder, arguments, env)
    with tempfile.TemporaryFile() as stdin:
        stdin.write(input)
        stdin.seek(0)
        with subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        ) as process:
            while process.stdout and (piece := process.stdout.read(1 << 18)):
                yield piece
    if process.returncode:
        raise ChildProcessError(f"git exited with {process.returncode}")


def _prepared(
    folder: Path, arguments: Sequence[str], env: Mapping[str, str] | None
) -> tuple[list[str], dict[str, str]]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED} | dict(env or {})
    # A bare repository can be committed inside a checkout, and its config could name commands to run.
    options = ["-c", "safe.bareRepository=explicit", "-c", "log.follow=false", "-C", str(folder)]
    return ["git", *options, *arguments], environment
