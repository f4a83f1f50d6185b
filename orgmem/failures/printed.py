"""The error in what a whole test program printed, for runners that only say that it failed."""

from __future__ import annotations

from orgmem.failures.logs.reader import summary_of
from orgmem.failures.model import Failure
from orgmem.failures.traces.registry import failure_of

_MAX_LINES = 20


def error_printed(test: str, output: str, *, ending: str = "") -> Failure:
    """Return the failure that a program's output shows. Its other output is left out, since that varies.

    `ending` is how the runner says that it ended, such as `Timeout`. The last words before that are no error.
    """
    traced = failure_of(test, output)
    if traced and traced.error_type and traced.frames:
        return traced
    log = summary_of(output)
    if not log.signature.has_error or (ending and not log.signature.specific):
        return Failure(test, ending)
    places = {line: output.find(line) for line in log.signature.raw}
    return Failure(
        test, ending, "\n".join(line.strip() for line in sorted(places, key=places.__getitem__)[:_MAX_LINES])
    )
