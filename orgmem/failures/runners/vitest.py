"""Vitest's default, verbose, dot and TAP reporters. A test's id starts with its file."""

import re
from collections import Counter
from itertools import chain

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.outline import Outline, results_of, totals
from orgmem.failures.traces.javascript import GAP, failure_of, id_of

_FILE = r"\S+\.[cm]?[jt]sx?"
_TAP = re.compile(rf"\n1\.\.(\d{{1,9}})\n(?:not )?ok 1 - {_FILE}\s")
MARK = re.compile(rf"\n(?: Test Files  \d|⎯++ Failed (?:Tests|Suites) \d|{_TAP.pattern[2:]})")
_PROJECT = r"(?:\|[^|\n]++\| | \S++  )?"
_TOTALS = re.compile(r"^ Test Files  (.*+)\n +Tests  (.*+)", re.MULTILINE)
# Tests with the same error are listed together above it.
_FAILED = re.compile(r"^((?: FAIL  .*+\n)++)((?:(?!⎯| FAIL  | Test Files  ).*+\n)*+)", re.MULTILINE)
_TITLE = re.compile(rf"^ FAIL  {_PROJECT}(.*)", re.MULTILINE)
_UNHANDLED = re.compile(r"^⎯++ (?:Unhandled Rejection|Uncaught Exception) ⎯++\n((?:(?!⎯).*+\n)*+)", re.MULTILINE)
_LISTED = re.compile(rf"^( ++)([✓↓□×❯]) {_PROJECT}(.++)", re.MULTILINE)
_HEADING = re.compile(rf"({_FILE}) \(\d++ tests?\b")
_NOTES = re.compile(r"(?: \d++ms)?( \(retry x\d++\))?(?: \(repeat x\d++\))?(?: \d++ MB heap used)?$")
_POINT = re.compile(r"^( *+)(not )?ok \d++ - (.*+)\n((?:(?! *+(?:not )?ok \d).*+\n)*+)", re.MULTILINE)
_ERROR = re.compile(r'name: "([^"\n]*+)"\n *+message: "((?:[^"\\]|\\.)*+)"(?:\n *+at: "(.*)")?')


def read(log: str) -> Results:
    log += "\n"
    ends = _TOTALS.findall(log)
    if not ends and (plan := _TAP.search(log)):
        return _read_tap(log[plan.start() :], int(plan[1]))
    failures, loaded = [], True
    for headings, trace in _FAILED.findall(log):
        failure = failure_of("", trace)
        for title in _TITLE.findall(headings):
            file = title.partition(" [ ")[0]
            unloaded = title == f"{file} [ {file} ]"
            loaded = loaded and not unloaded
            failures.append(failure._replace(test=id_of(file if unloaded else title)))
    counts = totals(tests for _, tests in ends)
    finished = bool(ends) and loaded and len(failures) >= counts["failed"] and all(map(_adds_up, chain(*ends)))
    finished = finished and not (any("failed" in files for files, _ in ends) and GAP.search(log))
    failures += [failure_of("", trace) for trace in _UNHANDLED.findall(log)]
    passed, skipped, retried = _listed(log)
    results = results_of(failures, passed, skipped, counts, finished)
    results.retried = [Failure(test) for test in dict.fromkeys(retried) if test in results.passed]
    return results


def _adds_up(line: str) -> bool:
    """Tell whether the counts add up to the total. After --bail, `1 failed | 1 passed (9)` does not."""
    return line.rstrip().endswith(f"({totals([line]).total()})")


def _listed(log: str) -> tuple[list[str], list[str], list[str]]:
    """Read the listed tests.

    Verbose lines hold the whole id. Others stand below their file's, if nothing came between.
    """
    passed, skipped, retried = [], [], []
    file, end = "", 0
    for line in _LISTED.finditer(log):
        indent, sign, title = line.groups()
        heading = _HEADING.match(title)
        if heading:
            file = heading[1]
        elif "\n\n" in log[end : line.start()] or GAP.search(log[end : line.start()]):
            file = ""
        end = line.end()
        whole = len(indent) == 1 and " > " in title
        if not heading and (whole or (file and len(indent) == 3)) and (notes := _NOTES.search(title)):
            test = id_of("" if whole else file, title[: notes.start()])
            if sign == "✓":
                passed.append(test)
                retried += [test] if notes[1] else []
            elif sign in "↓□":
                skipped.append(test)
    return passed, skipped, retried


def _read_tap(log: str, planned: int) -> Results:
    outline, failures, passed, skipped = Outline(), [], [], []
    seen, finished = 0, True
    for indent, failed, line, details in _POINT.findall(log):
        title, _, note = line.removesuffix(" {").partition(" # ")
        test = outline.test(len(indent), title)
        seen += 1
        plan = re.match(r" *+1\.\.(\d{1,9})\n", details)
        planned += int(plan[1]) if plan else 0
        if line.endswith(" {"):
            outline.enter(len(indent), title)
        elif failed:
            error = _ERROR.search(GAP.split(details)[0])
            trace = f"{error[1]}: {error[2]}" + (f"\nat {error[3]}" if error[3] else "") if error else ""
            failures.append(failure_of(test, re.sub(r'\\(["\\])', r"\1", trace)))
            finished = finished and bool(note)  # a file that did not load has no time
        elif note.startswith("time="):
            passed.append(test)
        else:
            skipped.append(test)
        if GAP.search(details):
            outline = Outline()
    if seen != planned or GAP.search(log):
        return results_of(failures, [], [], Counter(), finished=False)
    counts = Counter(passed=len(passed), failed=len(failures), skipped=len(skipped))
    # TAP does not tell a test that --bail or a suite's hook kept from running from one that was skipped.
    return results_of(failures, passed, skipped, counts, finished and not ("not ok" in log and skipped))
