"""What a run's output says about its tests, whichever tool ran them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from orgmem.text.lines import shorten

CAUSED_BY = "Caused by: "
_MAX_CAUSE, _MAX_CAUSES = 400, 5


class Frame(NamedTuple):
    """A place in the project's own code. `in_test` also covers fixtures and helpers of the tests."""

    file: str
    function: str = ""
    line: int = 0
    in_test: bool = False


class Failure(NamedTuple):
    """One failed test, or with no `test` the build's error. `frames` start with the innermost.

    `message` is whole, less the error's type and what the tool adds at some verbosities only, such as a diff. Where
    the tool has cut it, `...` stands for the gap.
    """

    test: str
    error_type: str = ""
    message: str = ""
    frames: tuple[Frame, ...] = ()
    task: str = ""
    """The package or service whose output it was in, where one command ran several."""

    @property
    def error(self) -> str:
        return ": ".join(filter(None, [self.error_type, self.message]))

    def caused_by(self, causes: Sequence[Failure]) -> Failure:
        """Return this error with the root causes that it wraps. Their frames come first, since the fault lies there."""
        causes = [cause for cause in causes if cause.error.strip(". ")]
        if not causes:
            return self
        errors = sorted({shorten(cause.error, _MAX_CAUSE, at="word") for cause in causes})[:_MAX_CAUSES]
        lines = [shorten(self.message, _MAX_CAUSE, at="word"), *(CAUSED_BY + error for error in errors)]
        first = min(causes, key=lambda cause: cause.error)
        return self._replace(message="\n".join(lines).strip(), frames=(*first.frames, *self.frames))


@dataclass
class Results:
    """Tests go by the id that their JUnit report gives them, as far as the output tells it."""

    failures: list[Failure] = field(default_factory=list)
    retried: list[Failure] = field(default_factory=list)  # failed first, and passed on a retry
    passed: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)
    lists_all: bool = False  # `passed` has every test that passed, so any other was left out
    ran: int = 0  # how many passed or failed; 0 if the output does not say
    skips: int = 0
    finished: bool = False  # the tool went through all it was asked to run, and `failures` lacks none
    platform: str = ""  # such as `linux, Python 3.12`, where the output says
    runner: str = ""

    def __or__(self, other: Results) -> Results:
        """Combine the results of two tools in one command."""
        return Results(
            self.failures + other.failures,
            self.retried + other.retried,
            self.passed | other.passed,
            self.skipped | other.skipped,
            self.lists_all and other.lists_all,
            self.ran + other.ran,
            self.skips + other.skips,
            self.finished and other.finished,
            self.platform or other.platform,
            self.runner or other.runner,
        )
