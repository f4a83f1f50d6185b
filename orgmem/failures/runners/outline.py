"""What the readers of JavaScript's runners share: suites shown by indentation, and totals to check a list against."""

import re
from collections import Counter
from collections.abc import Iterable

from orgmem.failures.model import Failure, Results
from orgmem.failures.traces.javascript import id_of

_DEEPEST, _LONGEST_TITLE = 12, 300


class Outline:
    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, indent: int, title: str) -> None:
        self._leave(indent)
        if len(self._open) < _DEEPEST:
            self._open.append((indent, title[:_LONGEST_TITLE]))

    def test(self, indent: int, title: str) -> str:
        self._leave(indent)
        return id_of(*(suite for _, suite in self._open), title)

    def _leave(self, indent: int) -> None:
        while self._open and self._open[-1][0] >= indent:
            self._open.pop()


def totals(lines: Iterable[str]) -> Counter[str]:
    """Add up lines such as `2 failed, 5 passed`."""
    counts: Counter[str] = Counter()
    for line in lines:
        for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", line):
            counts[word] += int(number)
    return counts


def results_of(
    failures: Iterable[Failure], passed: list[str], skipped: list[str], counts: Counter[str], finished: bool
) -> Results:
    """Return the results of a run. A test counts once, and has not passed if a namesake failed or was skipped."""
    first: dict[str, Failure] = {}
    for failure in failures:
        first.setdefault(failure.test, failure)
    return Results(
        list(first.values()),
        passed=set(passed).difference(first, skipped),
        skipped=set(skipped).difference(first),
        lists_all=0 < counts["passed"] == len(passed),
        ran=counts["passed"] + counts["failed"],
        skips=counts["skipped"] + counts["todo"],
        finished=finished,
    )
