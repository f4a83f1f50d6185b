"""One run's log and reports, read together."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from orgmem.failures.model import Failure, Results
from orgmem.records.symptoms import Symptoms

if TYPE_CHECKING:
    from orgmem.failures.junit import JUnitReport
    from orgmem.failures.logs.reader import LogSummary

MAX_COMPARED = 300
_RETRY_WORDS = ("etry", "ETRY", "rerun", "RERUN", "Flake", "flak", "FLAK", "re-run", "FAIL")


class Run:
    """`name`, such as the command, identifies a failure of which the output says nothing specific."""

    def __init__(self, log: LogSummary | None, report: JUnitReport | None, name: str) -> None:
        self.log, self.report, self._name = log, report, name

    @cached_property
    def results(self) -> Results | None:
        """From the reports, which are never cut, unless the log has failures that they lack."""
        logged, reported = self._logged, self.report.results if self.report else None
        if not (reported and (reported.ran or reported.skips)):
            return logged
        if not logged:
            return reported
        failures, retried = reported.failures or logged.failures, reported.retried or logged.retried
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
        if any(test.error.strip(". ") or test.frames for test in tests):
            return tests
        lines = self.log.signature.raw if self.log else ()
        specific = self.log and self.log.signature.specific
        # Some runners report a whole program as one test without a message; then only the log knows why.
        if tests and ((self._logged and self._logged.failures) or not specific):
            return tests
        message = stable_errors(lines if specific else [*lines, self._name])
        return [test._replace(message=message) for test in tests] or [Failure("", "", message)]

    @cached_property
    def symptoms(self) -> Symptoms:
        from orgmem.failures.symptoms import symptom_of

        ran = self.results.ran if self.results and self.results.finished else 0
        return Symptoms(list(map(symptom_of, self.failures[:MAX_COMPARED])), ran, len(self.failures) > MAX_COMPARED)

    @cached_property
    def fingerprint(self) -> str:
        from orgmem.failures.fingerprint import fingerprint

        return fingerprint(self.log, self.report.failed if self.report else [], self._name)

    @cached_property
    def _logged(self) -> Results | None:
        if not (self.log and self.log.text):
            return None
        from orgmem.failures.logs.text import plain
        from orgmem.failures.runners.registry import read_results, runners_of

        text = "\n".join(["", *plain(self.log.text.split("\n")), ""])
        results = read_results(text)
        if results:
            results.runner = runners_of(text)[0].__name__.rpartition(".")[2]
        return results
