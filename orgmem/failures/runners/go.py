"""`go test`, with and without -v."""

import re
from collections import defaultdict

from orgmem.failures.model import Results
from orgmem.failures.runners.blocks import blocks, failures_of, is_cut, parts
from orgmem.failures.traces import go

MARK = re.compile(r"^ *+--- (?:FAIL|PASS): \S++ \(|^(?:ok  |FAIL)\t\S++[\t ]", re.MULTILINE)
_PACKAGE = re.compile(r"^(ok  |FAIL)\t(\S+).*$", re.MULTILINE)
_EVENT = re.compile(
    r"^=== (?:RUN|CONT|NAME|PAUSE) ++(\S*)$|--- (FAIL|PASS|SKIP): (\S++) \([\d.]++s\)$|^(?:FAIL|PASS|exit status \d+)$",
    re.MULTILINE,
)
_CRASH = re.compile(r"^(?:panic|fatal error): ", re.MULTILINE)
_TIMED_OUT = re.compile(r"^\t?running tests:\n((?:\t++\S++ \(.*\n)++)", re.MULTILINE)


def read(log: str) -> Results:
    results, cut = Results(), is_cut(log)
    traces: dict[str, str] = {}
    explained = bool(_PACKAGE.search(log)) or log.rstrip().endswith(("\nPASS", "\nFAIL"))
    for part in parts(log):
        # A package is named after its tests' output.
        pieces = _PACKAGE.split(part)
        for output, verdict, package in zip(pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True):
            failed = _read_package(results, output, f"{package}." if package else "")
            explained &= bool(failed) or verdict != "FAIL"
            traces |= failed
    results.failures = failures_of(traces, go.failure_of)
    results.lists_all = "=== RUN " in log and not cut
    results.ran = len(results.passed) + len(traces) if results.lists_all else 0
    results.skips = len(results.skipped)
    results.finished = explained and not cut and not _CRASH.search(log)
    return results


def _read_package(results: Results, output: str, prefix: str) -> dict[str, str]:
    """Note which tests passed or were skipped, and return the output of those that failed."""
    said: defaultdict[str, list[str]] = defaultdict(list)
    outcomes: dict[str, str] = {}
    for event, text in blocks(output, _EVENT):
        test = event[1] or event[3] or ""
        said[test].append(text)
        if event[2] and outcomes.get(test) != "FAIL":
            outcomes[test] = event[2]
        elif test and test not in outcomes and _CRASH.search(text):
            outcomes[test] = "FAIL"
    timed_out = _TIMED_OUT.search(output)
    if timed_out:
        for line in timed_out[1].splitlines():
            test = line.split()[0]
            outcomes[test] = "FAIL"
            said[test] = [output[output.rfind("panic: ", 0, timed_out.start()) : timed_out.start()]]
    results.passed |= {prefix + test for test, outcome in outcomes.items() if outcome == "PASS"}
    results.skipped |= {prefix + test for test, outcome in outcomes.items() if outcome == "SKIP"}
    failed = {test: "".join(said[test]) for test, outcome in outcomes.items() if outcome == "FAIL"}
    # A test that fails only because its subtests do is no failure of its own. A subtest's name may hold slashes.
    parents = {test.rsplit("/", depth)[0] for test in failed for depth in range(1, min(test.count("/"), 8) + 1)}
    return {prefix + test: text for test, text in failed.items() if test not in parents or go.MARK.search(text)}
