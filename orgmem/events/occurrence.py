"""An event with its gaps filled and its log and reports read. Bad input costs a notice, never the event."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orgmem.errors import InvalidQueryError, InvalidRecordError
from orgmem.events.checkout import Checkout
from orgmem.events.types import File, ProjectEvent
from orgmem.failures.model import CAUSED_BY
from orgmem.failures.run import Run
from orgmem.forges.ci import ci_fields, ci_leg, ci_system, understand
from orgmem.forges.payloads import Said, outcome_of, read_payload
from orgmem.records.globs import alternatives
from orgmem.records.ids import random_suffix
from orgmem.records.kinds import Flat, fold
from orgmem.records.symptoms import words_of
from orgmem.reporting import Reporter, count
from orgmem.text.lines import shorten, storable
from orgmem.text.secrets.redaction import redact

if TYPE_CHECKING:
    from orgmem.failures.junit import JUnitReport
    from orgmem.failures.logs.reader import LogSummary
    from orgmem.failures.model import Failure

_TEXT_FIELDS = ("description", "command", "job", "branch", "commit", "url", "environment")
_MAX_TEXT = 2000
_MAX_TITLE = 200
_MAX_PARAMETERS = 40
_MAX_WRAPPER = 60
_WRAPPER = re.compile(r"(?:^|: )Command failed\b|:$|^\w+: expect\(")


class Occurrence:
    def __init__(self, event: ProjectEvent, project: Path, reporter: Reporter) -> None:
        if not event.name.strip():
            raise InvalidQueryError("An event needs a name, such as failure, success or deployment.")
        if event.outcome and not outcome_of(event.outcome):
            raise InvalidQueryError(f"outcome: {event.outcome!r} is not one of failure, success.")
        self._reporter, self.checkout = reporter, Checkout(project)
        said = self._said_by(event.payload)
        for fields in (said.fields, ci_fields()):
            event = _filled(event, fields)
        if not (event.job or event.command or outcome_of(event.name)):
            event = replace(event, job=event.name)  # or a deployment would answer a red test run
        if not (event.commit and event.branch):
            event = _filled(event, self.checkout.fields())
        cleaned: dict[str, Any] = {name: _clean(getattr(event, name), log=False)[:_MAX_TEXT] for name in _TEXT_FIELDS}
        self.event = replace(event, **cleaned)
        self.outcome = outcome_of(event.name) or outcome_of(event.outcome)
        self.unfinished = "" if self.outcome else said.unfinished
        if not self.outcome and not self.unfinished and self._report and self._report.results.failures:
            self.outcome = "failure"
        self.names = _raised(event.name.strip(), *said.also, self.outcome)
        self.is_deployment = "deployment" in map(fold, self.names)
        if self.is_deployment and not self.outcome and not self.unfinished:
            self.outcome = "success"
        self.id = f"run-{random_suffix(10)}"

    @cached_property
    def log(self) -> LogSummary | None:
        from orgmem.failures.logs.reader import LogSummary, read_log

        given = self.event.log
        try:
            if isinstance(given, str | os.PathLike):
                with open(given, "rb") as stream:
                    summary = read_log(stream)
            elif given is None or isinstance(given, LogSummary):
                return given
            else:
                summary = read_log(given)
        except OSError as error:
            self._reporter.notice(f"Cannot read the log {error.filename or ''}: {error.strerror}.")
            return None
        if summary.note:
            self._reporter.notice(f"{given}: {summary.note}" if isinstance(given, str | os.PathLike) else summary.note)
        return summary

    @cached_property
    def _report(self) -> JUnitReport | None:
        if not self.event.junit:
            return None
        from orgmem.failures.junit import read_junit

        files = list(_reports_in(self.event.junit))
        stale = [file for file in files if self.event.started and _is_older(file, self.event.started)]
        if stale:
            self._reporter.notice(
                f"Left out {count(len(stale), 'test report')} from before the command, such as {stale[0]}."
            )
        report = read_junit(file for file in files if file not in stale)
        for problem in report.problems:
            self._reporter.notice(problem)
        return report

    @cached_property
    def run(self) -> Run:
        event = self.event
        name = event.description or event.command or event.job or event.name
        return Run(self.log, self._report, name, is_described=bool(event.description))

    @cached_property
    def test_names(self) -> list[str]:
        """The failed tests, as the reports spell them if there are any."""
        if not (self._report and self._report.failed):
            return names_of(failure.test for failure in self.run.failures)
        retried = {words_of(failure.test) for failure in self._report.results.retried[:100]}
        return names_of(test.name for test in self._report.failed if words_of(test.name) not in retried)

    @cached_property
    def excerpt(self) -> str:
        """From the log, else the failed tests' messages."""
        if self.log and self.log.excerpt:
            return _clean(self.log.excerpt)
        return "\n".join(
            _first_line(f"{failure.test}: {failure.error}", 300) for failure in self.run.failures[:30] if failure.test
        )

    @cached_property
    def headline(self) -> str:
        """The line of the log that best says what went wrong."""
        return _clean(self.log.headline) if self.log else ""

    def details_of(self, failures: Sequence[Failure]) -> str:
        """Return an excerpt of these failures alone, for a run that also has others."""
        lines = []
        for failure in failures[:5]:
            lines += [failure.test, *(f"  {line}" for line in failure.error.split("\n")[:8])]
            lines += [f"  at {frame.file}:{frame.line} {frame.function}".rstrip() for frame in failure.frames[:3]]
        return "\n".join(shorten(line, 300) for line in _clean("\n".join(lines)).split("\n")[:30])

    def title_of(self, failures: Sequence[Failure] = ()) -> str:
        """Return the title of an episode of these failures, or of an event that is no failure."""
        event = self.event
        if not failures:
            place = f" to {event.environment}" if event.environment else ""
            deployed = f"Deployed {event.commit[:7] or event.branch}".strip() + place
            return _first_line(event.description) or (deployed if self.is_deployment else _first_line(event.name))
        is_whole_run = self.outcome == "failure" and len(failures) == len(self.run.failures)
        if is_whole_run and event.description:
            return _first_line(event.description)
        if failures[0].test:
            return _first_line(_title_of_tests(failures))
        subject = event.command or event.job or ("A deployment" if self.is_deployment else "A build")
        own_headline = self.run.headlines.get(failures[0].task) or (failures[0].error if failures[0].error_type else "")
        return _first_line(own_headline or self.headline or f"{subject} failed")

    @cached_property
    def source(self) -> Flat:
        """What tells this run from others, as episodes and signals keep it."""
        event, results = self.event, self.run.results
        source: Flat = {"by": ci_system() or "orgmem", "url": event.url, "job": event.job, "command": event.command}
        source |= {"branch": event.branch, "commit": event.commit, "changes": self.checkout.changes}
        given = [*_reports_in(event.junit), *([Path(event.log)] if isinstance(event.log, str | os.PathLike) else [])]
        source |= {"untracked": self.checkout.untracked({file.resolve() for file in given}), "leg": ci_leg()}
        if results:
            source |= {"runner": results.runner, "platform": results.platform}
            source |= {"ran": results.ran, "skips": results.skips} if results.finished else {}
        return {key: value for key, value in source.items() if value} | {"run": self.id}

    def _said_by(self, payload: File | Mapping[str, Any] | None) -> Said:
        if payload is None:
            return Said({})
        try:
            said = understand(payload if isinstance(payload, Mapping) else read_payload(payload))
        except InvalidRecordError as error:
            self._reporter.notice(f"Ignored the payload {error}")
            return Said({})
        if not any(said.fields.values()):
            self._reporter.notice("The payload has no field that orgmem knows, so git and the environment fill in.")
        return said


def _filled(event: ProjectEvent, fields: Mapping[str, Any]) -> ProjectEvent:
    return replace(event, **{name: value for name, value in fields.items() if value and not getattr(event, name)})


def _title_of_tests(failures: Sequence[Failure]) -> str:
    """Return a title that names the first failed test and its error."""
    first = failures[0]
    error = first.error.removeprefix("AssertionError: ") if first.message.startswith("assert") else first.error
    error, _, root_cause = error.partition(f"\n{CAUSED_BY}")
    lines = error.split("\n")
    only_announces_cause = _WRAPPER.search(lines[0])
    summary = ": ".join(lines[:2]) if only_announces_cause else lines[0]
    if root_cause:
        summary = f"{shorten(summary, _MAX_WRAPPER, at='word')}, caused by {root_cause}"
    name, bracket, parameters = first.test.partition("[")
    if len(parameters) > _MAX_PARAMETERS and parameters.endswith("]"):
        parameters = "…]"  # or they would crowd out the error
    more = f" and {len(failures) - 1:,} more" if len(failures) > 1 else ""
    return f"{name}{bracket}{parameters}{more} failed: {summary}".strip().removesuffix(":")


def _raised(*names: str) -> list[str]:
    """Return the names that an event raises. Event X also raises `after_X`."""
    own = [name for name in names if name]
    after = [f"after_{name}" for name in own if not fold(name).startswith(("before", "after"))]
    return list(dict.fromkeys(own + after))


def names_of(tests: Iterable[str]) -> list[str]:
    return [name[:300] for name in _clean("\n".join(test[:1000] for test in tests)).split("\n") if name]


def _is_older(file: Path, moment: float) -> bool:
    """Tell whether a file was last written before a moment.

    A copy may keep its old date, but gets a new ctime. File times lag the clock, on some disks by seconds.
    """
    try:
        status = file.stat()
    except OSError:
        return False
    written = max(status.st_mtime, status.st_ctime)
    return written < moment - (2 if written.is_integer() else 0.02)


def _clean(text: str, *, log: bool = True) -> str:
    return redact(storable(text).replace("\0", ""), log=log).strip("\n")


def _first_line(text: str, limit: int = _MAX_TITLE) -> str:
    return shorten(_clean(text[:10_000]).strip().partition("\n")[0].strip(), limit)


def _reports_in(given: Sequence[File]) -> Iterator[Path]:
    for name in [given] if isinstance(given, str | os.PathLike) else given:
        path = Path(name)
        if path.is_dir():
            yield from sorted(path.rglob("*.xml"))
        else:
            globs = () if path.exists() else alternatives(str(name))
            matches = sorted({match for plain in globs for match in glob.glob(plain, recursive=True)})
            yield from map(Path, matches or [str(name)])
