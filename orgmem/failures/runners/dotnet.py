"""`dotnet test`, through VSTest or Microsoft.Testing.Platform."""

from __future__ import annotations

import re
from collections import Counter

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.runners.outline import results_of
from orgmem.failures.traces import dotnet

_END = r"^(?:(?:Passed|Failed|Skipped)! +- Failed: .*|(?:Total tests: |Test run summary: ).*(?:\n +\S.*)*)"
_ABORTED = re.compile(r"^The active test run was aborted\. Reason: (.*)", re.MULTILINE)
MARK = re.compile(rf"{_END}|^  Failed .* \[.*s\]\n  Error Message:|{_ABORTED.pattern}", re.MULTILINE)
_HEADING = re.compile(
    r"^  (Passed|Failed|Skipped) (.+?)(?: \[[<\d .hms]+\])?$|^(passed|failed|skipped) (.+) \([\d hms]+\)$"
    rf"|{_END}|^\[xUnit\.net |^Test Run |^Results File: ",
    re.MULTILINE,
)
_COUNT = re.compile(r"(?i)\b(passed|succeeded|failed|skipped): +(\d{1,9})")
_CRASHED_IN = re.compile(r"^The test running when the crash occurred: ?\n(.+)", re.MULTILINE)


def read(log: str) -> Results:
    traces: dict[str, str] = {}
    listed: dict[str, list[str]] = {"passed": [], "skipped": []}
    for heading, text in blocks(log, _HEADING):
        outcome, test = (heading[1] or heading[3] or "").lower(), heading[2] or heading[4]
        if outcome == "failed":
            traces.setdefault(test, re.sub(r"(?m)^  from \S+\.dll .*\n", "", text))
        elif outcome:
            listed[outcome].append(test)
    ends = re.findall(_END, log, re.MULTILINE)
    counts: Counter[str] = Counter()
    for word, number in _COUNT.findall("\n".join(ends)):
        counts[word.lower().replace("succeeded", "passed")] += int(number)
    failures = failures_of(traces, dotnet.failure_of)
    aborted = _ABORTED.search(log)
    if aborted:
        running = _CRASHED_IN.search(log)
        failures.append(Failure(running[1].strip() if running else "", "Aborted", aborted[1].strip()))
    # A retry runs a failed test again, and the run then ends without it.
    recovered = set(listed["passed"]) if not counts["failed"] or "Retry" in log else set()
    finished = bool(ends) and not aborted and len(traces) >= counts["failed"]
    still_failing = [failure for failure in failures if failure.test not in recovered]
    results = results_of(still_failing, listed["passed"], listed["skipped"], counts, finished)
    results.retried = [failure for failure in failures if failure.test in recovered]
    return results
