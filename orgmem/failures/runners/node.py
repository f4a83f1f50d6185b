"""node:test's spec, dot and TAP reporters."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from orgmem.failures.model import Results
from orgmem.failures.runners.outline import Outline, results_of
from orgmem.failures.traces.javascript import GAP, failure_of, id_of

MARK = re.compile(r"\n(?:[ℹ#] tests \d++\n[ℹ#] suites \d|✖ failing tests:\n|Failed tests:\n\n✖ )")
_COUNT = re.compile(r"^[ℹ#] (pass|fail|cancelled|skipped|todo) (\d{1,9})$", re.MULTILINE)
_WORDS = {"pass": "passed", "fail": "failed"}
_SUMMARY = re.compile(r"^(?:✖ failing tests|Failed tests):$", re.MULTILINE)
_SPEC = re.compile(r"^( *+)([▶✔✖﹣⚠]) (.*+)\n((?:(?! *+[▶✔✖﹣⚠] )(?: .*+)?\n)*+)", re.MULTILINE)
_NOTES = re.compile(r"(?: \([\d.]++ms\)( # .*)?|( # (?:SKIP|TODO))|)$")
_TAP = re.compile(
    r"^( *+)(?:# Subtest: (.*+)|(not )?ok \d++ - (.*+)\n((?:\1  .*+\n|\n)*+))",
    re.MULTILINE,
)
_FIELD = re.compile(r"^(error|name|stack): (.*+)\n((?:  .*+\n|\n)*+)", re.MULTILINE)
_CRASH = re.compile(r"^ *+\^++\n\n?((?:(?!Node\.js v| *+\^).*+\n)*+)Node\.js v", re.MULTILINE)
_FOR_SUBTESTS = re.compile(r"\d++ subtests? failed")
_CANCELLED = "test did not finish before its parent and was cancelled"


class _Point(NamedTuple):
    test: str
    outcome: str
    trace: str = ""


def read(log: str) -> Results:
    log += "\n"
    counts: Counter[str] = Counter()
    for word, number in _COUNT.findall(log):
        counts[_WORDS.get(word, word)] += int(number)
    tap = "\n# suites " in log
    points = [point for part in GAP.split(log) for point in _tap(part)] if tap else list(_spec(log))
    suites = sum(map(int, re.findall(r"(?m)^[ℹ#] suites (\d{1,9})$", log)))
    whole = bool(counts) and len(points) >= counts.total() + suites and not GAP.search(log)
    red = [failure_of(point.test, point.trace) for point in points if point.outcome == "failed"]
    red = [failure for failure in red if whole or failure.message]  # without its error, it may be a suite
    own = [failure for failure in red if failure.message != _CANCELLED and not _FOR_SUBTESTS.fullmatch(failure.message)]
    cancelled = [failure for failure in red if failure.message == _CANCELLED]
    # A file that crashed is only said to have failed; what it printed before that says why.
    crashed = [number for number, failure in enumerate(own) if failure.message == "test failed"]
    crashes = _CRASH.findall(re.sub(r"(?m)^# ", "", log) if tap else log) if crashed else []
    if len(crashes) == len(crashed):
        for number, trace in zip(crashed, crashes, strict=True):
            own[number] = failure_of(own[number].test, trace)
    passed, skipped = ([point.test for point in points if point.outcome == item] for item in ("passed", "skipped"))
    finished = whole and not crashed and not counts["cancelled"]
    skipped += [failure.test for failure in cancelled]
    # Where lines are missing, a test may stand under another's suite.
    results = results_of(own or cancelled, passed if whole else [], skipped, counts, finished)
    results.lists_all = whole
    return results


def _spec(log: str) -> Iterator[_Point]:
    """Read the output of the spec reporter. The tree has the suites' titles, and the summary the errors."""
    tree, *summaries = _SUMMARY.split(log)
    errors: defaultdict[str, deque[str]] = defaultdict(deque)
    for summary in summaries:
        summary, *later = re.split(r"(?m)^(?=> |\S.*\n[▶✔] )", summary, maxsplit=1)  # another run may follow
        tree += "".join(later)
        for _, sign, line, trace in _SPEC.findall(summary):
            title, outcome = _outcome(sign, line)
            if outcome == "failed":
                errors[title].append(_unquoted(trace))
    for part in GAP.split(tree):
        yield from _tree(part, errors)
    for title, traces in errors.items():
        yield from (_Point(id_of(title), "failed", trace) for trace in traces)


def _tree(tree: str, errors: dict[str, deque[str]]) -> Iterator[_Point]:
    """Read the tree of tests. It takes each failure's trace out of `errors`."""
    outline, opened = Outline(), {}
    for indent, sign, line, trace in _SPEC.findall(tree):
        title, outcome = _outcome(sign, line)
        if sign == "▶" and title == line:
            outline.enter(len(indent), title)
            opened[indent] = title
            continue
        test, parent = outline.test(len(indent), title), opened.pop(indent, None) == title
        if outcome == "failed" and errors.get(title):
            yield _Point(test, outcome, errors[title].popleft())
        elif outcome == "failed":
            yield _Point(test, outcome, _unquoted(trace) or ("1 subtest failed" if parent else ""))
        else:
            yield _Point(test, outcome)


def _outcome(sign: str, line: str) -> tuple[str, str]:
    notes = _NOTES.search(line)
    title = line[: notes.start()] if notes else line
    if sign in "﹣⚠" or (notes and notes.lastindex):
        return title, "skipped"
    return title, {"✔": "passed", "✖": "failed"}.get(sign, "")


def _tap(log: str) -> Iterator[_Point]:
    outline = Outline()
    for indent, opened, failed, line, details in _TAP.findall(log):
        title, _, note = (opened or line).partition(" # ")
        title = re.sub(r"\\([#\\])", r"\1", title)
        if opened:
            outline.enter(len(indent), title)
            continue
        test = outline.test(len(indent), title)
        if note or not failed:
            yield _Point(test, "skipped" if note else "passed")
            continue
        block = "".join(f"{row[len(indent) + 2 :]}\n" for row in details.split("\n"))
        fields = {key: lines or _unquoted(value) for key, value, lines in _FIELD.findall(block)}
        stack = "".join(f"\nat {row.strip()}" for row in fields.get("stack", "").splitlines())
        yield _Point(test, "failed", f"{fields.get('name', 'Error')}: {fields.get('error', '').strip()}{stack}")


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
        return re.sub(r"\\(['\\])", r"\1", text[1:-1])
    return text
