"""`cargo test`: plain, with -q and with --nocapture."""

import re
from typing import NamedTuple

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


class _NamedTests(NamedTuple):
    output_of_failed: dict[str, str]
    passed: set[str]
    skipped: set[str]
    passing_lines: int  # can exceed the size of `passed`, since several targets may use one name


def read(log: str) -> Results:
    """Return what a log of `cargo test` says about its tests. Cargo prints totals for each target that it runs."""
    tests = _named_tests(log)
    totals = _TOTALS.findall(log)
    passes_counted = sum(int(passed) for passed, _, _ in totals)
    failures_counted = sum(int(failed) for _, failed, _ in totals)
    every_target_ended = bool(totals) and len(totals) >= len(_STARTED.findall(log))
    stopped_early = _STOPPED.search(log) and not re.search(r"^error: \d+ targets? failed", log, re.MULTILINE)
    return Results(
        failures_of(tests.output_of_failed, rust.failure_of),
        passed=tests.passed,
        skipped=tests.skipped,
        lists_all=bool(totals) and tests.passing_lines >= passes_counted,
        ran=passes_counted + failures_counted,
        skips=sum(int(ignored) for _, _, ignored in totals),
        finished=every_target_ended and not stopped_early and len(tests.output_of_failed) >= failures_counted,
    )


def _named_tests(log: str) -> _NamedTests:
    """Return the tests that the log names, by outcome."""
    # With --nocapture, a panic is printed as it happens, under its thread's name, which is that of its test.
    output = {_id_of(thread[1]): text for thread, text in blocks(log, _THREAD) if thread[1]}
    failed: list[str] = []
    passed: set[str] = set()
    skipped: set[str] = set()
    passing_lines = 0
    for heading, text in blocks(log, _HEADING):
        started_test, captured_test, quietly_failed_test, list_of_failures = heading.groups()
        test = _id_of(started_test or captured_test or quietly_failed_test or "")
        if captured_test:  # "---- NAME stdout ----"
            output[test] = text
            if rust.PANIC.search(text) and test not in passed:
                failed.append(test)
        elif quietly_failed_test:  # "NAME --- FAILED"
            failed.append(test)
        elif list_of_failures:  # "failures:"
            failed += _tests_in_list(text)
        elif test:  # "test NAME ... "
            outcome = _OUTCOME.search(text)
            if not outcome:
                continue
            if outcome[1] == "FAILED":
                failed.append(test)
                output.setdefault(test, text[: outcome.start()])
            elif outcome[1] == "ok":
                passed.add(test)
                passing_lines += 1
            else:
                skipped.add(test)
    output_of_failed = {test: output.get(test, "") for test in failed}
    return _NamedTests(output_of_failed, passed.difference(failed, skipped), skipped, passing_lines)


def _tests_in_list(text: str) -> list[str]:
    """Return the ids of the tests that are indented under `failures:`, less one whose name was cut short."""
    first_paragraph = text.strip("\n").partition("\n\n")[0]
    lines = first_paragraph.split("\n")
    return [_id_of(line.removeprefix("    ")) for line in lines if line.startswith("    ") and not line.endswith("...")]


def _id_of(name: str) -> str:
    """Return a test's id. A doctest's line changes with any edit above it."""
    return name.partition(" (line ")[0].removesuffix(" - should panic")
