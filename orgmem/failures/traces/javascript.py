"""V8's stack traces, as Jest, Vitest, Mocha and node:test print them."""

import re

from orgmem.failures.model import Failure, Frame
from orgmem.failures.traces.paths import is_own, is_test

MARK = re.compile(
    r"^ *+(?:at|❯) (?:.*\.(?:[cm]?[jt]sx?|vue|svelte)|(?:.*\()?node:[\w/]++):\d++:\d|code: 'ERR_TEST_FAILURE'",
    re.MULTILINE,
)
_PLACE = re.compile(r"(.+):(\d{1,9}):\d++\)?(?: \{)?")
_NAMED = re.compile(r"(?:Uncaught )?([A-Za-z_$][\w$]*+)(?: \[\w++\])?(?:: ?|$)")
_CODE = re.compile(r">? ?\d++ ?\|(?: |$)|\| *+\^")
# Mocha's and Vitest's diffs, which their TAP lacks, and a list that ends with whichever test file came first.
_VARYING = ("+ expected - actual", "- Expected", "Require stack:", "Call log:")
_CAUSE = re.compile(r"^ *+(?:Caused by: |Cause:\s|\[cause\]: |\[errors\]: \[\n)", re.MULTILINE)
# Playwright's heading, and what it adds after the first attempt's error.
_TITLE = re.compile(r"\A\s*+(?:\[[^\]\n]*+\] › )?\S+:\d+:\d+ › .*")
_APPENDIX = re.compile(r"^ *+(?:Retry #\d+ ─|Error Context: |attachment #\d+: |Serialized Error: )", re.MULTILINE)
GAP = re.compile(r"^(?:\.\.\.|…|\[).{0,40}\b(?:truncated|omitted|cut)\b.*", re.MULTILINE)  # where a log was cut
_WRAPPED = re.compile(r"failureType: '\w++',\s++cause: (?:'([^'\n]*+)')?")
_HOOK = re.compile(r' "(?:before|after) (?:all|each)" hook\b.*')


def failure_of(test: str, trace: str) -> Failure:
    """Return the failure that a trace describes, with its root cause."""
    wrapped = _WRAPPED.search(trace)
    if wrapped:  # by node:test's JUnit reporter
        trace = wrapped[1] or trace[wrapped.end() :]
    outer, *causes = _CAUSE.split(_APPENDIX.split(_TITLE.sub("", trace), 1)[0])
    return _one_error(test, outer).caused_by([_one_error(test, cause) for cause in causes[-1:]])


def _one_error(test: str, trace: str) -> Failure:
    """Read one error. Its message has no indentation or blank lines, since each reporter has its own."""
    said: list[str] = []
    frames: list[Frame] = []
    ended = False
    for line in filter(None, map(str.strip, trace.split("\n"))):
        if GAP.match(line):
            said += [] if ended else ["..."]
            break
        frame = _frame(line)
        if frame:
            frames.append(frame)
        ended = ended or bool(frame or _CODE.match(line))
        if not ended:
            said.append(line)
    kind, message = _error(said)
    own = (frame._replace(in_test=is_test(frame.file)) for frame in frames if frame.line and is_own(frame.file))
    return Failure(test, kind, message, tuple(own))


def id_of(*titles: str) -> str:
    """Return titles joined by single spaces.

    Mocha names a hook after whichever test came next, so it goes by its suite.
    """
    words = (word for title in titles for word in title.split() if word not in (">", "›"))
    return _HOOK.sub("", " ".join(words))


def _frame(line: str) -> Frame | None:
    if line.startswith("at "):
        function, _, where = line[3:].removeprefix("async ").partition(" (")
        function, where = (function, where) if where else ("", function)
    elif line.startswith("❯ "):
        function, _, where = line[2:].rpartition(" ")
    else:
        return None
    if where.startswith(("<anonymous>", "native)", "index ")):
        return Frame("")
    place = _PLACE.fullmatch(where)
    if not place:
        return None
    function = function.partition(" [as ")[0].removeprefix("new ").rpartition(".")[2]
    return Frame(place[1].removeprefix("file://"), function.replace("<anonymous>", ""), int(place[2]))


def _error(lines: list[str]) -> tuple[str, str]:
    # Some reporters print the message by itself first, and then the stack, which repeats it.
    for number, line in enumerate(lines[1:], 1):
        named = _NAMED.match(line)
        if named and line[named.end() :] == lines[0]:
            lines = lines[number:]
            break
    end = next((number for number, line in enumerate(lines) if line in _VARYING), len(lines))
    text = "\n".join(lines[:end])
    named = _NAMED.match(text.partition("\n")[0])
    if named and named[1].endswith(("Error", "Exception")):
        return named[1], text[named.end() :].strip()
    return "Error", text  # which Jest leaves out
