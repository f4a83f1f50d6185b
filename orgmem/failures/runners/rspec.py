"""RSpec's progress and documentation formats, with rspec-retry."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import ruby

_TOTALS = re.compile(r"^(\d{1,9}) examples?, (\d{1,9}) failures?(?:, (\d{1,9}) pending)?(.*)", re.MULTILINE)
_RERUN = re.compile(r"^rspec '?(\S+?)'? # (.*)", re.MULTILINE)
MARK = re.compile(rf"{_TOTALS.pattern}|{_RERUN.pattern}", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:  \d+\) (.*)|(Failures:$|Pending: )|An error occurred (?:while loading|in an?) (.*)|Finished in )",
    re.MULTILINE,
)
_FIRST_TRY = re.compile(r"^1st Try error in (\S+):\n((?:.*\n){1,20}?)\s*RSpec::Retry: ", re.MULTILINE)


def read(log: str) -> Results:
    results = Results()
    traces: dict[str, str] = {}
    unloaded: dict[str, str] = {}
    is_pending = False
    for heading, text in blocks(log, _HEADING):
        if heading[2]:
            is_pending = heading[2] != "Failures:"
        elif heading[1] and is_pending:
            results.skipped.add(heading[1].strip())
        elif heading[1]:
            traces.setdefault(heading[1].strip(), text)
        elif heading[3]:
            unloaded.setdefault("", text[max(0, text.find("Failure/Error:")) :])
    failed = dict(_RERUN.findall(log))
    traces |= {title.strip(): "" for title in failed.values() if title.strip() not in traces}
    results.failures = failures_of(traces | unloaded, ruby.failure_of)
    # rspec-retry names an example only by its place.
    results.retried = [
        Failure(place.removeprefix("./"), "", error.strip())
        for place, error in _FIRST_TRY.findall(log)
        if place not in failed
    ]
    totals = _TOTALS.findall(log)
    results.skips = sum(int(pending or 0) for _, _, pending, _ in totals)
    results.ran = sum(int(examples) for examples, *_ in totals) - results.skips
    results.finished = bool(totals) and not any("outside of examples" in rest for *_, rest in totals)
    return results
