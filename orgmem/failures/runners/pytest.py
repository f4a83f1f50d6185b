"""pytest, at any verbosity and traceback style."""

import re
from collections import Counter, defaultdict, deque

from orgmem.failures.model import Failure, Frame, Results
from orgmem.failures.runners.blocks import blocks, failures_of, is_cut
from orgmem.failures.traces import python

_TOTALS = re.compile(
    r"^(?:=+ )?(\d{1,9} [a-z ]{1,20}(?:, \d{1,9} [a-z ]{1,20})*) in [\d.]+(?:s\b| seconds)", re.MULTILINE
)
_PROGRESS = re.compile(r"^([.FEsxXRu,-]+) +\[ *(\d+)%\]$", re.MULTILINE)
MARK = re.compile(
    r"^=+ (?:test session starts|FAILURES|ERRORS|short test summary info) =|^(?:FAILED|ERROR) [^\s:]+\.py::"
    r"|^(?:=+ )?\d+ (?:passed|failed|skipped|deselected|xfailed|errors?)(?:, \d+ [a-z ]{1,20})* in [\d.]+s\b"
    r"|^[.FEsxX]+ +\[100%\]$",
    re.MULTILINE,
)
_OUTCOME = r"(PASSED|XPASS|SKIPPED|XFAIL|FAILED|ERROR|RERUN)"
_SUBTEST = re.compile(r"^SUBFAILED[(\[]\S*+(?: (?![^\s:]++::)\S++)*+", re.MULTILINE)
_NODE = r"[^\s:.]*+(?:\.[^\s:.]*+)++::"
# The summary and xdist put the outcome first, and -v puts it last.
_BEFORE = re.compile(rf"^(?:\[gw\d+\] (?:\[[ \d/%]+\] )?)?{_OUTCOME} ({_NODE}.*|[^\s:]+\.py(?: - .*)?)$", re.MULTILINE)
_AFTER = re.compile(rf"^({_NODE})(.*)", re.MULTILINE)
_ENDING = re.compile(rf" {_OUTCOME}(?= \(| +\[[ \d/%]+\]$| *$)")
_HEADING = re.compile(r"^(?:_++ (?!_ )(.+) _++|=++ (.+) =++|!{3,} .*)$", re.MULTILINE)
_PHASE = re.compile(r"^(?:ERROR (?:at \w+ of|collecting)|\[doctest\]) ")
_CAPTURED = re.compile(r"^-+ (?:Captured|generated|coverage:) ", re.MULTILINE)
_ONE_LINE = re.compile(r"^(\S+\.py):(\d{1,9}): (.+)", re.MULTILINE)
_PLATFORM = re.compile(r"^platform (\w+) -- (Python \d+\.\d+)", re.MULTILINE)


def read(log: str) -> Results:
    tests, errors = _listed(log)
    counts = _counts(log)
    failures = _failures(log, errors)
    failed = {failure.test for failure in failures}
    passed = (tests["PASSED"] | tests["XPASS"]) - failed
    passes, unloaded = counts["passed"] + counts["xpassed"], log.count("_ ERROR collecting ")
    faults = counts["failed"] + counts["error"]
    stopped = unloaded or tests["unloaded"] or re.search(r"^(?:!{3,} |INTERNALERROR>)", log, re.MULTILINE)
    # A test can fail more than once, in its subtests and its teardown.
    again = log.count("\nSUBFAILED") + log.count("_ ERROR at teardown of ")
    flaky = tests["RERUN"] - failed if counts else tests["RERUN"] & passed
    return Results(
        failures,
        retried=[Failure(test, "...", "...") for test in sorted(flaky - tests["SKIPPED"] - tests["XFAIL"])],
        passed=passed,
        skipped=tests["SKIPPED"] | tests["XFAIL"],
        lists_all=bool(counts) and len(tests["PASSED"] | tests["XPASS"]) >= passes,
        ran=max(0, passes + min(faults, max(len(failures), faults - again)) - unloaded),
        skips=counts["skipped"] + counts["xfailed"] + counts["deselected"],
        finished=bool(counts) and not stopped and len(failures) + again >= faults,
        platform=", ".join(found.groups()) if (found := _PLATFORM.search(log)) else "",
    )


def _counts(log: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in _TOTALS.findall(log):
        for number, _, word in (part.partition(" ") for part in line.split(", ")):
            counts[word.removesuffix("s")] += int(number)
    if not counts and (lines := _PROGRESS.findall(log)) and lines[-1][1] == "100" and not is_cut(log):
        marks = "".join(line for line, _ in lines)  # -qq prints no totals
        words = {".": "passed", "F": "failed", "E": "error", "s": "skipped", "x": "xfailed", "X": "xpassed"}
        counts.update({word: marks.count(mark) for mark, word in words.items()})
    return counts


def _listed(log: str) -> tuple[defaultdict[str, set[str]], dict[str, str]]:
    """Return the tests by outcome, and for each failed one what the summary says of it."""
    tests: defaultdict[str, set[str]] = defaultdict(set)
    errors: dict[str, str] = {}
    lines = [
        (end[1], file + rest[: end.start()].partition(" <- ")[0], "")
        for file, rest in _AFTER.findall(log)
        if (end := _ENDING.search(rest))
    ]
    for outcome, rest in _BEFORE.findall(_SUBTEST.sub("FAILED", log)):
        node, _, error = rest.rstrip().partition(" - ")
        if "[" in node and not node.endswith("]"):
            node, bracket, error = rest.rstrip().partition("] - ")
            node += bracket[:1]
        lines.append((outcome, node, error))
    for outcome, node, error in lines:
        test = _id_of(node)
        tests[outcome if "::" in node else "unloaded"].add(test)
        if outcome in ("FAILED", "ERROR"):
            errors[test] = errors.get(test) or error
    return tests, errors


def _failures(log: str, errors: dict[str, str]) -> list[Failure]:
    traces, unheaded = _traces(log, errors)
    found = {failure.test: failure for failure in failures_of(traces, python.failure_of)}
    found |= _from_single_lines(unheaded, {test: error for test, error in errors.items() if test not in found})
    failures = []
    for test in errors | traces:
        brief, whole = python.failure_from_line(test, errors.get(test, "")), found.get(test)
        failures.append(whole if whole and _agree(brief, whole) else brief)
    return failures


def _agree(brief: Failure, whole: Failure) -> bool:
    """Tell whether a traceback belongs to a listed failure.

    A cut can join the heading of one traceback to the end of another.
    """
    kind = brief.error_type.removesuffix("...")
    if whole.error_type in ("SyntaxError", "IndentationError") or not kind:
        return True
    return whole.error_type.startswith(kind) and whole.message.startswith(brief.message.partition("...")[0][:20])


def _traces(log: str, errors: dict[str, str]) -> tuple[dict[str, str], str]:
    """Return the failures with their tracebacks.

    A traceback's heading lacks the file, so it is paired with a listed test; namesakes come in the same order.
    """
    listed: defaultdict[str, deque[str]] = defaultdict(deque)
    for test in errors:
        name, bracket, parameters = test.partition("[")
        words = name.split(".")
        for start in range(max(0, len(words) - 12), len(words)):
            listed[".".join(words[start:]) + bracket + parameters].append(test)
    traces: dict[str, str] = {}
    teardowns: dict[str, str] = {}  # as in a JUnit report, a test's own failure goes first
    unheaded, failing = "", True
    for heading, text in blocks(log, _HEADING):
        if heading[2]:
            failing = heading[2] not in ("PASSES", "XFAILURES", "XPASSES", "rerun test summary info")
            unheaded += text if heading[2] == "FAILURES" else ""
        elif heading[1] and failing:
            name = _PHASE.sub("", heading[1])
            name = _id_of(name) if heading[1].startswith("ERROR collecting") else name
            if " " in name.partition("[")[0]:  # a subtest
                name = name.partition(" ")[0]
            elif "] (" in name and name not in listed:
                name = name.partition("] (")[0] + "]"
            namesakes = listed.get(name)
            if namesakes:
                name = namesakes.popleft() if len(namesakes) > 1 else namesakes[0]
            elif not python.MARK.search(text):
                continue
            kept = teardowns if heading[1].startswith("ERROR at teardown") else traces
            kept.setdefault(name, _CAPTURED.split(text, 1)[0])
    return teardowns | traces, unheaded


def _from_single_lines(text: str, errors: dict[str, str]) -> dict[str, Failure]:
    """Return the failures of a run with `--tb=line`. --tb=line names no test, but keeps the summary's order."""
    lines, found = deque(_ONE_LINE.findall(text)), {}
    if len(lines) != len(errors):
        errors = {test: error for test, error in errors.items() if error}
    for test, error in errors.items():
        if lines and lines[0][2].startswith(error.removesuffix("...")):
            file, line, message = lines.popleft()
            found[test] = python.failure_from_line(test, message, [Frame(file, "", int(line))])
    return found


def _id_of(node: str) -> str:
    """Return a test's id. As in the JUnit report, which does not repeat the module before a doctest's name."""
    path, bracket, parameters = node.partition("[")
    file, *names = path.split("::")
    module = file.removesuffix(".py").replace("/", ".").replace("\\", ".")
    if len(names) == 1 and f"{names[0]}.".startswith(f"{module}."):
        return names[0]
    return ".".join([module, *names]) + bracket + parameters
