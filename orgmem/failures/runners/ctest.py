"""CTest. It shows a test's error only with --output-on-failure."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Results
from orgmem.failures.printed import error_printed
from orgmem.failures.runners.blocks import blocks, failures_of

_RESULT = r"^ *+(?:\d+/\d+ +)?Test +#\d+: (.+?) \.*+ *+(?:\*\*\*)?([A-Z].*?) +[\d.]+ sec$"
_TOTALS = re.compile(r"^\d+% tests passed(?:, \d+ tests? failed)? out of (\d{1,9})", re.MULTILINE)
MARK = re.compile(rf"{_RESULT}|{_TOTALS.pattern}", re.MULTILINE)
_HEADING = re.compile(rf"{_RESULT}|^ +Start +\d+: |^\d+% tests passed", re.MULTILINE)
_LISTED = re.compile(r"^\s+\d+ - (.+?) \(([^()\n]+)\)", re.MULTILINE)


def read(log: str) -> Results:
    results = Results()
    outputs: dict[str, str] = {}
    for heading, text in blocks(log, _HEADING):
        test, outcome = heading[1], heading[2]
        if outcome == "Passed":
            results.passed.add(test)
        elif outcome in ("Skipped", "Not Run (Disabled)"):
            results.skipped.add(test)
        elif test:
            outputs.setdefault(test, text)
    endings = dict(_LISTED.findall(log.partition("The following tests FAILED:")[2]))

    def failure_of(test: str, output: str) -> Failure:
        return error_printed(test, output, ending=endings.get(test, "").removeprefix("Failed"))

    for failure in failures_of(dict.fromkeys(endings, "") | outputs, failure_of):
        if failure.message == "..." and endings.get(failure.test, "Failed") != "Failed":
            failure = Failure(failure.test, endings[failure.test])
        (results.retried if failure.test in results.passed else results.failures).append(failure)
    totals = _TOTALS.findall(log)
    results.skips = len(results.skipped)
    results.ran = len(results.passed) + len(results.failures)
    results.finished = bool(totals)
    results.lists_all = bool(totals) and results.ran + results.skips >= sum(map(int, totals))
    return results
