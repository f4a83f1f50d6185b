"""Playwright's list, line and dot reporters. A test's id starts with its file, and leaves out the browser."""

from __future__ import annotations

import re
from collections import Counter

from orgmem.failures.model import Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.runners.outline import results_of
from orgmem.failures.traces.javascript import failure_of, id_of

_TEST = r"(?:\[[^\]\n]*+\] › )?(\S[^:\n]*+):\d+:\d+ › (.*)"
MARK = re.compile(rf"^Running \d+ tests? using \d+ workers?|^  \d+\) {_TEST}", re.MULTILINE)
_COUNT = r"^  (\d{1,9}) (failed|flaky|passed|skipped|interrupted|did not run)\b.*"
_FAILED = re.compile(rf"^  \d+\) {_TEST}|{_COUNT}|^\[\d+/\d+\] ", re.MULTILINE)
_LISTED = re.compile(rf"^  (✓|ok|-) +\d+ {_TEST}", re.MULTILINE)
_NAMED = re.compile(rf"^    {_TEST}", re.MULTILINE)
_NOTES = re.compile(r"(?: \(retry #\d+\))?(?: \([\d.]+m?[sm]\))? *─*$")


def read(log: str) -> Results:
    traces: dict[str, str] = {}
    counts: Counter[str] = Counter()
    named: dict[str, set[str]] = {"failed": set(), "flaky": set()}
    for heading, text in blocks(log, _FAILED):
        if heading[1]:
            traces.setdefault(_id_of(heading[1], heading[2]), text)
        elif heading[3]:
            counts[heading[4]] += int(heading[3])
            named.setdefault(heading[4], set()).update(_id_of(*test) for test in _NAMED.findall(text))
    flaky = named["flaky"] - named["failed"]
    # An error inside a step has the step's name after the test's.
    tests = sorted(named["failed"] | flaky, key=len, reverse=True)
    by_test: dict[str, str] = {}
    for title, trace in traces.items():
        by_test.setdefault(next((test for test in tests if f"{title} ".startswith(f"{test} ")), title), trace)
    found = failures_of(by_test | dict.fromkeys(named["failed"] - by_test.keys(), ""), failure_of)
    listed = [(sign, _id_of(file, title)) for sign, file, title in _LISTED.findall(log)]
    counts["passed"] += counts["flaky"]
    results = results_of(
        [failure for failure in found if failure.test not in flaky],
        [test for sign, test in listed if sign != "-"],
        [test for sign, test in listed if sign == "-"],
        counts,
        finished=bool(counts.total()) and not (counts["interrupted"] or counts["did not run"]),
    )
    results.retried = [failure for failure in found if failure.test in flaky]
    results.passed |= flaky
    return results


def _id_of(file: str, title: str) -> str:
    return id_of(file.replace("\\", "/"), _NOTES.sub("", title, count=1))
