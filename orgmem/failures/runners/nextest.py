"""cargo-nextest."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import rust

_SUMMARY = re.compile(r"^ +Summary \[[ \d.]+s\] (\d{1,9})(/\d+)? tests? run: (.*)", re.MULTILINE)
_STATUS = r"^ *+(?:TRY \d+ )?([A-Z+-]++(?: SIG \d+)?)(?: \d+/\d+)? \[[ >\d.s]++\] (?:\([^)\n]*+\) )?(\S++) (\S++)$"
MARK = re.compile(rf"{_SUMMARY.pattern}|^ +Starting \d+ tests? across \d+ binar|^ +FAIL \[[ \d.]+s\] ", re.MULTILINE)
_HEADING = re.compile(rf"{_STATUS}|^─{{12}}$|^-{{12}}$|^ +Cancel+ing due to", re.MULTILINE)
_STDERR = re.compile(r"^(?:  stderr ───|[─-]{3,} (?:TRY \d+ )?STDERR: .*)$", re.MULTILINE)
_SIGNAL = re.compile(r"\(test aborted with signal (\d+): (\w+)\)")
_PASSES = ("PASS", "FLAKY", "LEAK")
_NO_OUTCOME = ("START", "SLOW", "TERMINATING", "TRMNTG", "RETRY", "DELAY", "SETUP")


def read(log: str) -> Results:
    results = Results()
    first_failures: dict[str, str] = {}
    for heading, text in blocks(log, _HEADING):
        status = heading[1]
        if not status or status in _NO_OUTCOME:
            continue
        test = f"{heading[2]}.{heading[3]}"
        if status in _PASSES:
            results.passed.add(test)
        elif status == "SKIP":
            results.skipped.add(test)
        elif not first_failures.get(test, "").partition("\n")[2].strip():
            first_failures[test] = f"{status}\n{text}"
    for failure in failures_of(first_failures, _failure_of):
        (results.retried if failure.test in results.passed else results.failures).append(failure)
    summary = _SUMMARY.search(log)
    if summary:
        counts = {word: int(number) for number, word in re.findall(r"(\d{1,9}) (passed|skipped)", summary[3])}
        results.ran, results.skips = int(summary[1]), counts.get("skipped", 0)
        results.lists_all = len(results.passed) >= counts.get("passed", 0)
        results.finished = not summary[2] and len(results.failures) >= results.ran - counts.get("passed", 0)
    return results


def _failure_of(test: str, text: str) -> Failure:
    """Read a failure from its status and the output below it, in the words of nextest's JUnit report."""
    status, _, output = text.partition("\n")
    signal = _SIGNAL.search(output)
    if status in ("TIMEOUT", "TMT"):
        return Failure(test, "test timeout")
    if signal:
        return Failure(test, "test abort", f"process aborted with signal {signal[1]} ({signal[2]})")
    _, *printed = _STDERR.split(re.sub(r"(?m)^    ", "", output))
    failure = rust.failure_of(test, printed[0]) if printed else Failure(test)
    return failure if failure.error or "FAIL" in status else Failure(test, "test abort", status)
