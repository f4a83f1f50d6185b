"""Dividing a log at its headings, and the limits that keep a huge one cheap."""

import re
from collections.abc import Callable, Iterator, Mapping

from orgmem.failures.model import Failure

_MOST_TRACES = 500
_LONGEST_TRACE, _SHORT_TRACE = 200_000, 1_000
# What coding agents put in place of the middle of a long output.
_CUT = re.compile(r"\n(?:\.\.\.|…|\[(?![A-Z]+\])).{0,50}?\b(?:truncated|omitted)\b|…\d{1,12} \w{1,12} truncated…")


def blocks(log: str, heading: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each heading and the text up to the next.

    Text ends with `...` at a cut, since the rest is another test's.
    """
    headings = heading.finditer(log)
    current = next(headings, None)
    while current:
        following = next(headings, None)
        text = log[current.end() : following.start() if following else len(log)]
        cut = _CUT.search(text)
        yield current, text[: cut.start()].rstrip() + "..." if cut else text
        current = following


def parts(log: str) -> list[str]:
    """Return what lies between the cuts; all but the last end with `...`."""
    *cut, last = _CUT.split(log)
    return [part.rstrip() + "\n..." for part in cut] + [last]


def is_cut(log: str) -> bool:
    return bool(_CUT.search(log))


def failures_of(traces: Mapping[str, str], failure_of: Callable[[str, str], Failure]) -> list[Failure]:
    """Return a failure for each failed test.

    A test without a trace has gaps for its error. Past the first few hundred, a trace gives one line.
    """
    failures = []
    for index, (test, trace) in enumerate(traces.items()):
        if not trace.strip():
            failures.append(Failure(test, "...", "..."))
        elif index < _MOST_TRACES:
            failures.append(failure_of(test, _ends(trace, _LONGEST_TRACE)))
        else:
            failure = failure_of(test, _ends(trace, _SHORT_TRACE))
            line = failure.message.partition("\n")[0][:200].removesuffix("...")
            failures.append(Failure(test, failure.error_type, f"{line}..."))
    return failures


def _ends(trace: str, most: int) -> str:
    return trace if len(trace) <= most else f"{trace[: most // 2]}...{trace[-most // 2 :]}"
