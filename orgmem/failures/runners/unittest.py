"""Python's unittest, and so Django's runner, with and without -v."""

import re
from collections import Counter

from orgmem.failures.model import Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import python

_RAN = re.compile(r"^Ran (\d{1,9}) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(.*)", re.MULTILINE)
MARK = re.compile(rf"{_RAN.pattern}|^={{70}}\n(?:FAIL|ERROR): \w+ \([\w.]+\)", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:={70}\n)?(FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \(([\w.]+)\).*|^-{70}\nRan |^={70}$", re.MULTILINE
)
_VERBOSE = re.compile(r"^(\w+) \(([\w.]+)\)(?=$| \.\.\. )", re.MULTILINE)
_OUTCOME = re.compile(r"(?: \.\.\. |\n)(ok$|FAIL$|ERROR$|skipped ['\"]|expected failure$|unexpected)", re.MULTILINE)
_BUFFERED = re.compile(r"\n\nStd(?:out|err):\n")
_RULE = "-" * 70


def read(log: str) -> Results:
    """Return what a log of unittest says about its tests. The log may hold several runs."""
    traces: dict[str, str] = {}
    failures_reported = 0  # a test with subtests can be reported more than once
    failed_fixtures = 0  # such as `setUpClass`, which is reported like a test but not counted as one
    for heading, text in blocks(log, _HEADING):
        outcome, name, owner = heading.groups()
        if not outcome:
            continue  # a rule that only ends the previous traceback
        failures_reported += 1
        if name.startswith("setUp"):
            failed_fixtures += 1
        below_rule = text.partition(_RULE)[2]
        trace = _BUFFERED.split(below_rule, 1)[0]
        if not trace and outcome == "UNEXPECTED SUCCESS":
            trace = outcome.lower()
        traces.setdefault(_id_of(name, owner), trace)
    passed, skipped = _passed_and_skipped(log)
    passed -= traces.keys()

    totals = _RAN.findall(log)
    counts: Counter[str] = Counter()
    for _, verdict in totals:  # such as " (failures=2, skipped=1)"
        counts.update({word: int(number) for word, number in re.findall(r"[(,] ?(\w[\w ]*)=(\d{1,9})", verdict)})
    skips = counts["skipped"] + counts["expected failures"]
    ran = max(0, sum(int(number) for number, _ in totals) - skips)

    some_never_started = failed_fixtures > 0 or "(unittest.loader._FailedTest" in log
    # A run that -f stopped looks like one whose last test failed.
    may_have_stopped = len(traces) == 1 and bool(re.search(r"(?:[FE]|FAIL\n|ERROR\n)\n={70}\n", log))
    has_every_failure = failures_reported >= counts["failures"] + counts["errors"]
    return Results(
        failures_of(traces, python.failure_of),
        passed=passed,
        skipped=skipped,
        lists_all=bool(totals) and len(passed) + len(traces) - failed_fixtures >= ran,
        ran=ran,
        skips=skips,
        finished=bool(totals) and has_every_failure and not some_never_started and not may_have_stopped,
    )


def _passed_and_skipped(log: str) -> tuple[set[str], set[str]]:
    """Return the tests that -v lists as passed, and those that it lists as skipped or as expected failures."""
    passed, skipped = set(), set()
    for heading, text in blocks(log, _VERBOSE):
        name, owner = heading.groups()
        outcome = _OUTCOME.search(text)
        if outcome and outcome[1] == "ok":
            passed.add(_id_of(name, owner))
        elif outcome and outcome[1].startswith(("skipped", "expected")):
            skipped.add(_id_of(name, owner))
    return passed, skipped


def _id_of(name: str, owner: str) -> str:
    """Return a test's id. Since Python 3.11 the brackets hold the method too."""
    if owner.startswith("unittest.loader._FailedTest"):
        return name
    return owner if f".{owner}".endswith(f".{name}") else f"{owner}.{name}"
