"""Jest's default reporter, with and without --verbose."""

import re
from collections.abc import Iterator

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.outline import Outline, results_of, totals
from orgmem.failures.traces.javascript import GAP, failure_of, id_of

MARK = re.compile(r"\n(?:Test Suites: \d|  ● .++\n\n    \S)")
_FILE = re.compile(r"^ ?(?:PASS|FAIL) (.++)\n", re.MULTILINE)
_TOTALS = re.compile(r"^Test Suites: (.*+)\nTests: (.*+)", re.MULTILINE)
_FAILED = re.compile(r"^  ● (.++)\n((?:(?:    .*+| *+)\n)*+)", re.MULTILINE)
_RETRIED = re.compile(r"^ LOGGING RETRY ERRORS  (.++)\n RETRY 1 ?\n((?:(?:    .*+)?\n)*+)", re.MULTILINE)
_LISTED = re.compile(r"( ++)(?:([✓√✕×])|(○ skipped|✎ todo)) (.*)")
_TIME = re.compile(r" \([\d.]++ ?m?s\)$")
_UNLOADED = "Test suite failed to run"


def read(log: str) -> Results:
    failures: dict[tuple[str, str], Failure] = {}  # the summary of a long run repeats them
    listed: dict[str, list[str]] = {"passed": [], "failed": [], "skipped": []}
    ends: list[tuple[str, str]] = []
    for file, output in _by_file(log + "\n"):
        ends += _TOTALS.findall(output)[:1]  # --bail prints them twice
        if file:
            _list(output.partition("\n\n")[0], listed)
        for title, trace in _FAILED.findall(output):
            if title != "Console" and not title.startswith(("Cannot log after", "Validation Warning")):
                failures.setdefault((file, title), failure_of(file if title == _UNLOADED else id_of(title), trace))
    counts = totals(tests for _, tests in ends)
    finished = (
        bool(ends)
        and not (failures and GAP.search(log))
        and not any(" of " in suites for suites, _ in ends)
        and not any(title == _UNLOADED for _, title in failures)
        and len(failures) >= max(counts["failed"], totals(suites for suites, _ in ends)["failed"])
    )
    # Where lines are missing, a test may stand under another's suite.
    passed = listed["passed"] if len(listed["passed"]) == counts["passed"] else []
    results = results_of(failures.values(), passed, listed["skipped"], counts, finished)
    first_tries = {id_of(title): trace for title, trace in _RETRIED.findall(log)}
    failed = {failure.test for failure in results.failures}
    results.retried = [
        failure_of(test, trace)
        for test, trace in first_tries.items()
        if test in results.passed or (finished and test not in failed)
    ]
    results.passed.update(failure.test for failure in results.retried)
    return results


def _by_file(log: str) -> Iterator[tuple[str, str]]:
    for part in GAP.split(log):
        pieces = _FILE.split(part)
        for heading, output in zip(["", *pieces[1::2]], pieces[::2], strict=True):
            yield heading.partition(" (")[0].strip().rpartition(" ")[2], output


def _list(tree: str, listed: dict[str, list[str]]) -> None:
    outline = Outline()
    for line in tree.split("\n"):
        found = _LISTED.match(line)
        if found:
            outcome = "skipped" if found[3] else "passed" if found[2] in "✓√" else "failed"
            listed[outcome].append(outline.test(len(found[1]), _TIME.sub("", found[4])))
        elif line.startswith("  "):
            outline.enter(len(line) - len(line.lstrip()), line)
