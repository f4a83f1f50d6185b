"""`cargo test`: plain, with -q and with --nocapture."""

import re

from orgmem.failures.model import Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import rust

_TOTALS = re.compile(r"^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored", re.MULTILINE)
_STARTED = re.compile(r"^running \d+ tests?$", re.MULTILINE)
MARK = re.compile(rf"{_TOTALS.pattern}|{_STARTED.pattern}|^---- .+ stdout ----$", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:test (.+?) \.\.\. ?|---- (.+) stdout ----$|(.+) --- FAILED$|(failures):$|successes:$|test result: )",
    re.MULTILINE,
)
_OUTCOME = re.compile(r"^(?:(ok|FAILED)$|ignored(?:$|, ))", re.MULTILINE)
_THREAD = re.compile(
    r"^(?=thread '([^'\n]*+)' )|^(?:test .+ \.\.\. |(?:ok|FAILED|failures:)$|test result: )", re.MULTILINE
)
# Without --no-fail-fast, cargo leaves out the targets after the first that fails.
_STOPPED = re.compile(r"^error: (?:could not compile|test failed, to rerun)", re.MULTILINE)


def read(log: str) -> Results:
    results = Results()
    failed: dict[str, None] = {}
    said = {_id_of(thread[1]): text for thread, text in blocks(log, _THREAD) if thread[1]}
    passes = 0
    for heading, text in blocks(log, _HEADING):
        test = _id_of(heading[1] or heading[2] or heading[3] or "")
        if heading[2]:
            said[test] = text
            if rust.PANIC.search(text) and test not in results.passed:
                failed[test] = None
        elif heading[3]:
            failed[test] = None
        elif heading[4]:
            names = text.strip("\n").partition("\n\n")[0].split("\n")
            failed |= dict.fromkeys(_id_of(name[4:]) for name in names if name[:4] == "    " and name[-3:] != "...")
        elif test and (outcome := _OUTCOME.search(text)):
            if outcome[1] == "FAILED":
                failed[test] = None
                said.setdefault(test, text[: outcome.start()])
            else:
                passes += bool(outcome[1])
                (results.passed if outcome[1] else results.skipped).add(test)
    totals = _TOTALS.findall(log)
    passed, failures, results.skips = (sum(int(total[index]) for total in totals) for index in range(3))
    results.failures = failures_of({test: said.get(test, "") for test in failed}, rust.failure_of)
    results.passed -= failed.keys() | results.skipped
    results.lists_all = bool(totals) and passes >= passed
    results.ran = passed + failures
    went_on = not _STOPPED.search(log) or bool(re.search(r"^error: \d+ targets? failed", log, re.MULTILINE))
    results.finished = 0 < len(totals) >= len(_STARTED.findall(log)) and went_on and len(failed) >= failures
    return results


def _id_of(name: str) -> str:
    """Return a test's id. A doctest's line changes with any edit above it."""
    return name.partition(" (line ")[0].removesuffix(" - should panic")
