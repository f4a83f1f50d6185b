"""pytest, at any verbosity and traceback style."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable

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
    """Return the tracebacks by test, and the text under FAILURES that no test heads, as `--tb=line` prints it.

    A traceback's heading lacks the file, so it is paired with a test in `errors`; namesakes come in the same order.
    """
    tests_by_name = _by_short_names(errors)
    traces: dict[str, str] = {}
    teardown_traces: dict[str, str] = {}
    unheaded = ""
    section_has_failures = True
    for heading, text in blocks(log, _HEADING):
        title, section = heading.groups()  # "___ title ___" or "=== section ==="
        if section:
            section_has_failures = section not in ("PASSES", "XFAILURES", "XPASSES", "rerun test summary info")
            if section == "FAILURES":
                unheaded += text
        elif title and section_has_failures:
            name = _name_in_title(title, tests_by_name)
            namesakes = tests_by_name.get(name)
            if namesakes:
                # The last one stays, since its subtests and its teardown have tracebacks of their own.
                test = namesakes.popleft() if len(namesakes) > 1 else namesakes[0]
            elif python.MARK.search(text):
                test = name  # it is not listed, but it does have a traceback
            else:
                continue
            trace = _CAPTURED.split(text, 1)[0]
            if title.startswith("ERROR at teardown"):
                teardown_traces.setdefault(test, trace)
            else:
                traces.setdefault(test, trace)
    # As in a JUnit report, a test's own failure wins over that of its teardown.
    return teardown_traces | traces, unheaded


def _by_short_names(tests: Iterable[str]) -> dict[str, deque[str]]:
    """Return the tests under each name that a heading may give them: `a.b.c[1]` is also `b.c[1]` and `c[1]`."""
    tests_by_name: defaultdict[str, deque[str]] = defaultdict(deque)
    for test in tests:
        name, bracket, parameters = test.partition("[")
        words = name.split(".")
        for start in range(max(0, len(words) - 12), len(words)):
            tests_by_name[".".join(words[start:]) + bracket + parameters].append(test)
    return tests_by_name


def _name_in_title(title: str, known_names: Container[str]) -> str:
    """Return the name of the test or module in a traceback's heading, less its phase and its subtest."""
    name = _PHASE.sub("", title)
    if title.startswith("ERROR collecting"):
        name = _id_of(name)
    if " " in name.partition("[")[0]:  # a subtest
        return name.partition(" ")[0]
    if "] (" in name and name not in known_names:  # a subtest of a test with parameters
        return name.partition("] (")[0] + "]"
    return name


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
