"""Reads JUnit XML, in any of its dialects, as a stream."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from orgmem.failures.junit.cases import MOST_LISTED, Case, Collector
from orgmem.failures.junit.outcomes import Outcomes
from orgmem.failures.junit.stream import parse
from orgmem.failures.model import Results


class FailedTest(NamedTuple):
    name: str
    message: str


class Counts(NamedTuple):
    tests: int = 0
    passed: int = 0
    failed: int = 0
    errors: int = 0
    skipped: int = 0


class JUnitReport(NamedTuple):
    """`failed` includes tests that ended in an error. `flaky` names those that the report marks as flaky.

    Stored fingerprints are made from `failed`, so it never changes. `results` is the reading that agrees with the log.
    """

    failed: list[FailedTest]
    flaky: list[str]
    counts: Counts
    problems: list[str]
    results: Results


def read_junit(files: Iterable[Path]) -> JUnitReport:
    """Read JUnit reports.

    It never raises for a missing or broken file: it is named in `problems`, and what could be read of it counts.
    """
    tally, outcomes, problems = _Tally(), Outcomes(), []
    for file in dict.fromkeys(files):
        tally.namesakes.clear()
        collector = Collector(tally.add, outcomes.add)
        problem = parse(file, collector)
        collector.flush()
        if problem:
            problems.append(f"{file}: {problem}")
        elif not collector.count:
            tally.declared += collector.declared
    total = tally.declared + tally.listed
    return JUnitReport(
        list(tally.failed.values()),
        list(tally.flaky),
        Counts(total.total(), total["passed"], total["failure"], total["error"], total["skipped"]),
        problems,
        outcomes.results(tally.declared, whole=not problems),
    )


class _Tally:
    """A test that fails twice (pytest: then again in its teardown), or is in two reports, counts once.

    Namesakes that do not fail in one report are the cases of a parametrised test, and producers count each.
    """

    def __init__(self) -> None:
        self.failed: dict[str, FailedTest] = {}
        self.flaky: dict[str, None] = {}
        self.listed: Counter[str] = Counter()
        self.declared: Counter[str] = Counter()
        self.namesakes: Counter[int] = Counter()
        self._seen: set[int] = set()  # hashes, which take a fraction of the names' memory

    def add(self, case: Case) -> None:
        if case.retried and case.result == "passed":
            self.flaky[case.name] = None
        test = hash((case.place, case.name, case.failed))
        key = test + self.namesakes[test]
        if case.failed or len(self.namesakes) < MOST_LISTED:
            self.namesakes[test] += not case.failed
        if key in self._seen:
            return
        if case.failed or len(self._seen) < MOST_LISTED:
            self._seen.add(key)
        self.listed[case.result] += 1
        if case.failed:
            self.failed[case.name] = FailedTest(case.name, case.message)
