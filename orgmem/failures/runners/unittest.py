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
    traces: dict[str, str] = {}
    reported = fixtures = 0
    for heading, text in blocks(log, _HEADING):
        if heading[1]:
            reported += 1
            fixtures += heading[2].startswith("setUp")
            outcome = heading[1].lower() if " " in heading[1] else ""  # such as "unexpected success"
            trace = _BUFFERED.split(text.partition(_RULE)[2], 1)[0] or outcome
            traces.setdefault(_id_of(heading[2], heading[3]), trace)
    passed, skipped = set(), set()
    for heading, text in blocks(log, _VERBOSE):
        outcome = _OUTCOME.search(text)
        if outcome and outcome[1] == "ok":
            passed.add(_id_of(heading[1], heading[2]))
        elif outcome and outcome[1].startswith(("skipped", "expected")):
            skipped.add(_id_of(heading[1], heading[2]))
    totals = _RAN.findall(log)
    counts: Counter[str] = Counter()
    for _, verdict in totals:
        counts.update({word: int(number) for word, number in re.findall(r"[(,] ?(\w[\w ]*)=(\d{1,9})", verdict)})
    skips = counts["skipped"] + counts["expected failures"]
    ran = max(0, sum(int(number) for number, _ in totals) - skips)
    unloaded = fixtures or "(unittest.loader._FailedTest" in log
    passed -= traces.keys()
    # A run that -f stopped looks like one whose last test failed.
    may_have_stopped = len(traces) == 1 and bool(re.search(r"(?:[FE]|FAIL\n|ERROR\n)\n={70}\n", log))
    return Results(
        failures_of(traces, python.failure_of),
        passed=passed,
        skipped=skipped,
        lists_all=bool(totals) and len(passed) + len(traces) - fixtures >= ran,
        ran=ran,
        skips=skips,
        finished=bool(totals)
        and not (unloaded or may_have_stopped)
        and reported >= counts["failures"] + counts["errors"],
    )


def _id_of(name: str, owner: str) -> str:
    """Return a test's id. Since Python 3.11 the brackets hold the method too."""
    if owner.startswith("unittest.loader._FailedTest"):
        return name
    return owner if f".{owner}".endswith(f".{name}") else f"{owner}.{name}"
