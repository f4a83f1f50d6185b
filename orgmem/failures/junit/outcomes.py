"""Folds a report's cases into one outcome for each test, telling retries from namesakes."""

import re
from collections import Counter

from orgmem.failures.junit.cases import MOST_LISTED, Case, Suite
from orgmem.failures.junit.dialects import Dialect, brief_failure, identify, read_failure, with_printed_error
from orgmem.failures.model import Failure, Results

_MOST_BODIES, _MOST_FRAMES = 500, 50
# JUnit 5 names a parametrised case `[1] x`, without its method.
_NUMBERED = re.compile(r"\[\d+\]|repetition \d")
_Place = tuple[Suite, str, str]


class Outcomes:
    def __init__(self) -> None:
        self._failed: dict[str, Failure] = {}
        self._retried: dict[str, Failure] = {}
        self._passed: dict[str, Suite] = {}
        self._skipped: set[str] = set()
        self._may_recover: dict[str, _Place] = {}  # failed tests that a pass in the same place would be a retry of
        self._repeated: dict[str, Suite] = {}
        self._unlisted: Counter[str] = Counter()
        self._bodies = 0
        self._stopped = False

    def add(self, case: Case) -> None:
        dialect, test = identify(case)
        place = (case.suites[-1], case.attributes.get("file", ""), case.attributes.get("line", ""))
        if case.failed and not case.todo:
            self._fail(case, dialect, test, place)
        elif case.result == "passed":
            self._pass(case, dialect, test, place)
        elif len(self._passed) + len(self._skipped) < MOST_LISTED or test in self._passed:
            self._skipped.add(test)
        else:
            self._unlisted["skipped"] += 1

    def _fail(self, case: Case, dialect: Dialect, test: str, place: _Place) -> None:
        if test not in self._failed:
            self._failed[test] = self._read(case, dialect, test)
            lists_attempts = dialect not in (Dialect.JAVASCRIPT, Dialect.ONE_ENTRY)
            if lists_attempts and test not in self._passed and not _NUMBERED.match(case.attributes.get("name", "")):
                self._may_recover[test] = place
        elif self._may_recover.get(test) != place:
            self._may_recover.pop(test, None)
        self._stopped |= _left_tests_out(case, dialect)

    def _pass(self, case: Case, dialect: Dialect, test: str, place: _Place) -> None:
        again = self._passed.get(test) is place[0]
        if self._may_recover.get(test) == place:
            del self._may_recover[test]
            self._retried[test] = self._failed.pop(test)
        elif case.retried:
            self._retried[test] = self._read(case, dialect, test)
        elif again and dialect is Dialect.PYTEST:
            self._repeated[test] = place[0]
        elif again and dialect is Dialect.OTHER and test in self._retried:
            self._failed[test] = self._retried.pop(test)  # retries end at the first pass, so these are namesakes
        if len(self._passed) + len(self._skipped) < MOST_LISTED or test in self._retried:
            self._passed[test] = place[0]
        else:
            self._unlisted["passed"] += 1

    def _read(self, case: Case, dialect: Dialect, test: str) -> Failure:
        self._bodies += 1
        if not case.fault:
            return Failure(test)
        if self._bodies > _MOST_BODIES:
            return brief_failure(test, case.fault)
        failure = read_failure(test, case.fault, dialect)
        if case.failed and not failure.frames:
            failure = with_printed_error(failure, case.output)
        return failure._replace(frames=failure.frames[:_MOST_FRAMES])

    def results(self, declared: Counter[str], whole: bool) -> Results:
        """Return the results of the reports. `declared` are the counters of the reports that list no test."""
        passed = self._passed.keys() - self._failed.keys() - self._skipped
        # pytest-rerunfailures lists a failed attempt as a case without a result, which the suite does not count.
        reruns = {test: Failure(test) for test, suite in self._repeated.items() if _lists_more_than_it_counts(suite)}
        unlisted = self._unlisted + declared
        skipped = self._skipped - self._failed.keys()
        red = unlisted["failure"] + unlisted["error"]
        ran = len(passed) + len(self._failed) + unlisted["passed"] + red
        return Results(
            _without_parents(self._failed),
            [failure for failure in _without_parents(reruns | self._retried) if failure.test in passed],
            passed,
            skipped,
            lists_all=whole and bool(ran or skipped) and not unlisted["passed"],
            ran=ran,
            skips=len(skipped) + unlisted["skipped"],
            finished=whole and bool(ran or skipped) and not red and not self._stopped,
        )


def _lists_more_than_it_counts(suite: Suite) -> bool:
    counted = suite.attributes.get("tests", "")
    return counted.isdecimal() and len(counted) < 10 and suite.listed > int(counted)


def _left_tests_out(case: Case, dialect: Dialect) -> bool:
    """Return a file that did not load, or a hook that kept its suite from running."""
    message, name = case.fault.attributes if case.fault else {}, case.attributes.get("name", "")
    if dialect is Dialect.JAVASCRIPT:
        unloaded = name.endswith((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"))
        return unloaded or '" hook' in name or message.get("type") == "cancelledByParent"
    return message.get("message") == "collection failure" or name in ("[build failed]", "[setup failed]")


def _without_parents(failures: dict[str, Failure]) -> list[Failure]:
    """Go fails a test when one of its subtests fails."""
    parents = {test.rpartition("/")[0] for test in failures}
    return [one for test, one in failures.items() if test not in parents or one.error.lower() not in ("", "failed")]
