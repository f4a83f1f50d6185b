"""gotestsum, in any format, with its re-runs."""

from __future__ import annotations

import re

from orgmem.failures.model import Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import go

MARK = re.compile(r"^DONE (?:(\d{1,9}) runs, )?(\d{1,9}) tests?\b(.*) in [\d.]+s$", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:=== (FAIL|SKIP): (\S+) (\S*) (?:\(re-run (\d{1,9})\) )?\(.*\)$|=== (?:Failed|Skipped|Errors)$|DONE \d)",
    re.MULTILINE,
)
_PASSED = re.compile(r"^PASS (\S*\.(?:Test|Example|Fuzz)\S*) \(", re.MULTILINE)
_CRASH = re.compile(r"^(?:panic|fatal error): ", re.MULTILINE)


def read(log: str) -> Results:
    results = Results(passed={test.lstrip(".") for test in _PASSED.findall(log)})
    traces: dict[str, str] = {}
    last_failed_run: dict[str, int] = {}
    for heading, text in blocks(log, _HEADING):
        test = f"{heading[2]}.{heading[3]}".strip(".")
        if heading[1] == "SKIP":
            results.skipped.add(test)
        elif heading[1] == "FAIL":
            traces.setdefault(test, text)
            last_failed_run[test] = int(heading[4] or 0)
    # A test that fails only because its subtests do is no failure of its own.
    parents = {test[: match.start()] for test in traces for match in re.finditer("/", test)}
    own = {test: text for test, text in traces.items() if test not in parents or text.strip()}
    runs, tests, rest = MARK.findall(log)[-1]
    for failure in failures_of(own, go.failure_of):
        # Each run tries again what failed in the one before, so a test that is missing from the next has passed.
        has_recovered = last_failed_run[failure.test] < int(runs or 1) - 1
        (results.retried if has_recovered else results.failures).append(failure)
    results.passed |= {failure.test for failure in results.retried}
    results.passed -= {failure.test for failure in results.failures}
    results.skips = len(results.skipped)
    results.ran = max(0, int(tests) - results.skips - sum(last_failed_run.values()) - len(results.retried))
    results.finished = " error" not in rest and not _CRASH.search(log)
    return results
