"""Gradle's test task, with its short and full exception formats."""

import re

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.blocks import blocks, failures_of, is_cut
from orgmem.failures.traces import jvm

_TOTALS = re.compile(r"^(\d{1,9}) tests? completed, (\d{1,9}) failed(?:, (\d{1,9}) skipped)?$", re.MULTILINE)
_EVENT = re.compile(r"^([^\s>][^>\n]*+>.+) (FAILED|PASSED|SKIPPED)$", re.MULTILINE)
_TASK = re.compile(r"^> Task \S*:\w{0,40}[tT]est(?: (FAILED|UP-TO-DATE|FROM-CACHE))?$", re.MULTILINE)
MARK = re.compile(
    rf"{_TOTALS.pattern}|{_TASK.pattern}|^[\w.$]++ > .+ (?:FAILED\n    \w++\.\w|PASSED$)",
    re.MULTILINE,
)
_WORKER = re.compile(r"^Gradle Test Run \S+ > Gradle Test Executor \d+ > ")
_UNINDENTED = re.compile(r"\n\S")
_SHORT = re.compile(r"\s*+(?:\w++\.)++(?:\w++\$)*+(\w++)(?: at \S++)?(?:\n ++Caused by: .*+)*+\s*+$")
_BROKEN = re.compile(r"^> Task (\S++) FAILED$", re.MULTILINE)


def read(log: str) -> Results:
    results = Results()
    traces: dict[str, str] = {}
    failings = 0
    for event, text in blocks(log, _EVENT):
        path = _WORKER.sub("", event[1])
        if " > " not in path:
            continue
        test = _id_of(path)
        if event[2] == "FAILED":
            failings += 1
            traces.setdefault(test, _UNINDENTED.split(text, 1)[0])
        else:
            (results.passed if event[2] == "PASSED" else results.skipped).add(test)
    totals = _TOTALS.findall(log)
    completed, failed, skips = (sum(int(total[index] or 0) for total in totals) for index in range(3))
    green = "\nBUILD SUCCESSFUL" in log
    # The retry plug-in lets the build pass. In a red build, the test that passed may be a namesake.
    retried = results.passed & traces.keys() if green else set()
    for failure in failures_of(traces, _failure_of):
        (results.retried if failure.test in retried else results.failures).append(failure)
    results.passed -= traces.keys() - retried
    results.skips = skips if totals else len(results.skipped)
    results.lists_all = bool(results.passed) and not is_cut(log) and len(results.passed) >= completed - failed - skips
    results.ran = max(0, completed - skips) if totals else len(results.passed) if results.lists_all else 0
    only_tests_failed = len(set(_BROKEN.findall(log))) <= len(totals) > 0 and "\nBUILD FAILED" in log
    results.finished = (green or only_tests_failed) and failings >= failed
    return results


def _id_of(path: str) -> str:
    """Return a test's id.

    The log leaves out the package. Between a class and a case it names the method, which the report does not.
    """
    owner, *inner, name = path.split(" > ")
    nested = [part for part in inner if part.isidentifier() and part[0].isupper()]
    return f"{'$'.join([owner, *nested])}.{name}"


def _failure_of(test: str, trace: str) -> Failure:
    """Return a test's failure. The short format has no message, and of the frames only the test's own line."""
    short = _SHORT.match(trace)
    return Failure(test, short[1], "...") if short else jvm.failure_of(test, trace)
