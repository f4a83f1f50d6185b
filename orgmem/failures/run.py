"""One run's log and reports, read together."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING

from orgmem.failures.model import CAUSED_BY, Failure, Results
from orgmem.records.symptoms import Symptoms

if TYPE_CHECKING:
    from orgmem.failures.junit import JUnitReport
    from orgmem.failures.logs.reader import LogSummary

MAX_COMPARED = 300
_MAX_TASKS = 20
_RETRY_WORDS = ("etry", "ETRY", "rerun", "RERUN", "Flake", "flak", "FLAK", "re-run", "FAIL", "...***", "  Failed ")


class Run:
    """`name`, such as the command, identifies a failure of which the output says nothing specific.

    If the run `is_described`, the name is someone's account of the failure.
    """

    def __init__(
        self, log: LogSummary | None, report: JUnitReport | None, name: str, *, is_described: bool = False
    ) -> None:
        self.log = log
        self.report = report
        self._name = name
        self._is_described = is_described
        self.headlines: dict[str, str] = {}
        """The line that best says what went wrong, for each task whose build is among the `failures`."""

    @cached_property
    def results(self) -> Results | None:
        """From the reports, which are never cut, unless the log has failures that they lack."""
        logged, reported = self._logged, self.report.results if self.report else None
        if not (reported and (reported.ran or reported.skips)):
            return logged
        if not logged:
            return reported
        failures = [_with_root_cause(failure, logged.failures) for failure in reported.failures] or logged.failures
        retried = reported.retried or logged.retried
        known = {"platform": logged.platform, "runner": logged.runner, "finished": logged.finished}
        return replace(reported, failures=failures, retried=retried, **known)  # type: ignore[arg-type]

    @cached_property
    def retried(self) -> list[Failure]:
        """Most green logs speak of no retry, and need not be read for one."""
        may_have = self.report or (self.log and any(word in self.log.text for word in _RETRY_WORDS))
        return self.results.retried if may_have and self.results else []

    @cached_property
    def failures(self) -> list[Failure]:
        """Of a red run: its failed tests, else the build's error."""
        from orgmem.failures.symptoms import stable_errors

        tests = self.results.failures if self.results else []
        builds = self._failed_builds(tests)
        if any(test.error.strip(". ") or test.frames for test in tests) or (builds and not tests):
            return tests + builds
        lines = self.log.signature.raw if self.log else ()
        specific = self.log and self.log.signature.specific
        # Some runners report a whole program as one test without a message; then only the log knows why.
        if tests and ((self._logged and self._logged.failures) or not specific):
            return tests
        if tests and not (self.log and self.log.signature.has_error):
            return tests
        message = stable_errors(lines if specific else [*lines, self._name])
        return [test._replace(message=message) for test in tests] or [Failure("", "", message)]

    def _failed_builds(self, tests: list[Failure]) -> list[Failure]:
        """Return the error of each task that failed without a failed test, if there are several tasks."""
        if len(self._tasks) < 3 or not self.log:
            return []
        from orgmem.failures.logs.reader import summary_of
        from orgmem.failures.symptoms import stable_errors

        builds = []
        for task in sorted(set(self.log.failed_tasks) - {test.task for test in tests})[:_MAX_TASKS]:
            log = summary_of(self._tasks.get(task, ""))
            if log.signature.specific and log.signature.has_error:
                builds.append(Failure("", "", stable_errors(log.signature.raw), task=task))
                self.headlines[task] = log.headline
        return builds

    @cached_property
    def _tasks(self) -> dict[str, str]:
        from orgmem.failures.logs.tasks import by_task

        return by_task(self.log.text) if self.log and self.log.text else {}

    @cached_property
    def symptoms(self) -> Symptoms:
        from orgmem.failures.symptoms import symptom_of

        ran = self.results.ran if self.results and self.results.finished else 0
        each = list(map(symptom_of, self.failures[:MAX_COMPARED]))
        is_only_a_log = not (self.results and self.results.failures) and not self.headlines
        if is_only_a_log and self.log and not (self.log.signature.has_error or self._is_described):
            each = [symptom._replace(is_unread=True) for symptom in each]
        return Symptoms(each, ran, len(self.failures) > MAX_COMPARED)

    @cached_property
    def fingerprint(self) -> str:
        from orgmem.failures.fingerprint import fingerprint

        return fingerprint(self.log, self.report.failed if self.report else [], self._name)

    @cached_property
    def _logged(self) -> Results | None:
        found = [results for task, text in self._tasks.items() if (results := _results_in(task, text))]
        if not found:
            return None
        combined = reduce(or_, found)
        combined.passed -= {failure.test for failure in combined.failures}  # a namesake in another package
        return combined


def _results_in(task: str, output: str) -> Results | None:
    from orgmem.failures.logs.text import plain
    from orgmem.failures.runners.registry import read_results, runners_of

    text = "\n".join(["", *plain(output.split("\n")), ""])
    results = read_results(text)
    if results:
        results.runner = runners_of(text)[0].__name__.rpartition(".")[2]
        results.failures = [failure._replace(task=task) for failure in results.failures]
    return results


def _with_root_cause(reported: Failure, logged: list[Failure]) -> Failure:
    """Return a reported failure as the log has it, if only the log says what caused it."""
    from orgmem.failures.symptoms import same_test

    for failure in logged[:MAX_COMPARED] if CAUSED_BY not in reported.message else ():
        if CAUSED_BY in failure.message and same_test(failure.test, reported.test):
            return failure._replace(test=reported.test)
    return reported
