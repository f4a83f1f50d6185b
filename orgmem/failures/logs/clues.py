"""Finds the lines of a log that speak of failure, and tells what kind of thing each says."""

import re
from collections.abc import Iterator
from enum import IntEnum


class Kind(IntEnum):
    """In rising order of how much a line tells about the cause."""

    NONE = 0
    PASSED = 1  # what came before this line went well
    EXIT = 2  # the CI system reports that a command failed
    HINT = 3
    SUMMARY = 4  # says that something failed, but not what or why
    ERROR = 5
    CAUSE = 6  # an exception, a compiler's diagnostic or the system's own complaint
    TEST = 7


# Plain searches pick the few lines that are worth a regular expression. Each pattern below needs one of these.
_WORDS = (
    "err",
    "fail",
    "fatal",
    "exception",
    "panic",
    "exit",
    "not ",
    "no ",
    "[group]run",
    "step_script",
    "travis_time:start",
    "1) ",
    "\ne   ",
)
# Each search takes time, so these are looked for only near the end.
_LESSER_WORDS = (
    *("unable", "denied", "refused", "missing", "invalid", "expected", "assert", "undefined", "timed out", "abort"),
    *("fault", "killed", "warning", "of memory", "n't ", " e   ", "me   ", "@@ ", "traceback", "rspec ", "exceeded"),
)
_NEAR_END = 100_000
# Linters and numbered lists of failures need no word at all.
_WORDLESS = re.compile(r"\n(?:\S++ )?(?: *+\d++\) |[^\s:]++:\d++:\d++: )")
_WIDE_WORDS = ("✗", "✖", "✘", "✕", "●", "×", "错误", "失败", "异常", "无法", "找不到")
_FIRST, _LAST = 40, 160
_WIDTH = 400

_EXIT = re.compile(
    r'The command ".*(?:exited with [1-9]|failed and exited)|(?:##\[error\])?Process completed with exit code'
    r"|ERROR: (?:Job failed|script returned exit)|Build step .* marked build as fail|No output has been received"
    r"|The job exceeded the maximum|section_end:\d+:step_script"
)
_PASSED = re.compile(r'The command ".*exited with 0|##\[group\]Run |section_start:\d+:step_script|travis_time:start')
_HARMLESS = re.compile(
    r"\W*(?:ok\b|pass|✓|✔|√|=== run|download|compiling |checking |installing |unpacking |get:|at |file \"|\$ |xfail"
    r"|npm warn|warn|debug|skip|raise |throw |except |export |note:|help:|\d+ +\|)|\++ |\s*[✓✔√]"
    r"|.*(?: passed(?: +\[.*)?$|\.\.\. ?ok$|\bretrying\b|\(ignored\))"
)
_TEST = re.compile(
    r"(?:\[\w+\] +)*+(?:\[ *\d+%\] )?(?:"
    r"(?:FAILED|ERROR) (?P<pytest>\S+(?:::\S.*?|\.py))(?: - .*)?$"
    r"|(?:--- FAIL:|FAIL:|\[  FAILED  \](?! \d+ test)|FAIL +\[.*?\]|not ok \d+(?: -)?(?!.*# TODO)"
    r"|[✗✖✘✕×●](?! Console| failing))"
    r" +(?P<marked>\S.*)"
    r"|ERROR: (?P<unittest>\w+ \([\w.]+\))"
    r"|(?:test )?(?P<trailing>\S+(?:::| > ).*?|\S+(?= \.\.\.))(?: \.\.\.)? FAILED\b"
    r"|(?!Tests run)(?P<jvm>\S.*?)(?:(?: --)? +Time elapsed.*<<< (?:FAILURE|ERROR)| \*\*\* FAILED)"
    r"|rspec \S+ # (?P<rspec>.*)|Failed (?P<dotnet>\S+) \[.*s\]$"
    r")"
)
_CAUSE = re.compile(
    r"(?:^|[\s(\[])(?:[\w$]+(?:\.|::))*+\w*(?<=\w)(?:Error|Exception)(?: \[\w+\])?(?::(?!:)|$|\) | at )"
    r"|^E   \S|^(?:panic|fatal|error(?:\[\w+\])?|Error|FATAL|Fatal error|E): |panicked at|^CMake Error"
    r"|^##\[error\](?!The process)|^\[FATAL\] |\[\d+,\d+\] \w"
    r"|[\d)]:? (?:- )?(?:fatal )?error\b(?: \w+)?:|^(?:##\[error\])?\S+\.\w+:\d+:\d+: (?!warning|note)|^\d+:\d+ +error "
    r"|No such file|command not found|: not found|Permission denied|No space left|undefined reference"
    r"|Segmentation fault"
    r"|[Oo]ut of memory|No rule to make|No matching distribution"
)
_SUMMARY = re.compile(
    r"\W*(?:(?:error|info)\W+)?(?:"
    r"g?make(?:\[\d+\])?: \*\*\* (?:\[|wait)"
    r"|(?:build|test|tests|compilation|command) (?:fail|error)\w*\W*(?:$|in |with )"
    r"|fail\w*\W*$|(?:failed |error )?tests(?: in error)?:$|some problems were|fail\s+\S+\s+[\d.]+s|failure: build"
    r"|finished: |tests? (?:run|result|suites)|tests:|failed \(|errors?\W*$"
    r"|\d+ (?:\w+ )?(?:fail|error|pass|test|example|problem|run)|exit (?:status|code)|could not compile"
    r"|aborting due|test failed, to"
    r"|to see the full|re-run |for more info|help \d|please refer|after correcting|mvn <|collect2"
    r"|the process .* failed with"
    r"|npm (?:err!|error) *(?:$|code elife|errno|a complete|this is prob|failed at|exit st|/|path|command|test failed)"
    r"|traceback \(|rake aborted|.*there (?:are|were|was) .*(?:failure|error))"
)
_ERROR = re.compile(
    r"(?<![\w/.=-])(?:errors?|err!|fail(?:ed|ures?|s|ing)?|fatal|cannot|can't|could ?n[o']t|unable to|not found|denied"
    r"|refused|timed out|killed|aborted|assertion)(?![\w/=-]|\.\w)|^\d+\) |错误|失败|异常|无法|找不到"
)
_HINT = re.compile(
    r"(?<![\w/.=-])(?:not|missing|invalid|(?:un)?expected|assert|undefined|warning|exception)(?![\w/-])|n't |^@@ "
)
_NONE_FAILED = re.compile(r"\b(?:0|no) (?:errors?|fail\w*)|(?:errors?|fail\w*)[a-z ]{0,20}[:=] ?0\b")


def candidates(text: str) -> Iterator[int]:
    """Yield the numbers of the lines that may be clues, in order.

    The text may still have its colours and time stamps.
    """
    # Lower-casing this one letter would make the text longer.
    lowered = text.replace("İ", "I").lower()
    near_end = max(0, len(text) - _NEAR_END)
    starts = {match.start() + 1 for match in _WORDLESS.finditer(text, near_end)}
    starts = {0, *sorted(starts)[-_LAST:]}
    for word in _WORDS if text.isascii() else _WORDS + _WIDE_WORDS:
        starts.update(_lines_holding(word, lowered, 0))
    for word in _LESSER_WORDS:
        starts.update(_lines_holding(word, lowered, near_end))
    number = previous = 0
    for start in sorted(starts):
        number += text.count("\n", previous, start)
        previous = start
        yield number


def _lines_holding(word: str, text: str, low: int) -> Iterator[int]:
    """Yield where the first and the last few such lines start; the limit bounds the time that a log full of errors
    takes.
    """
    high = len(text)
    for _ in range(_FIRST):
        found = text.find(word, low)
        if found < 0:
            return
        yield text.rfind("\n", 0, found + 1) + 1
        low = text.find("\n", found + 1)
        if low < 0:
            return
    for _ in range(_LAST):
        found = text.rfind(word, low, high)
        if found < 0:
            return
        high = text.rfind("\n", 0, found + 1) + 1
        yield high


def kind_of(line: str) -> Kind:
    line = line[:_WIDTH].strip()
    if _EXIT.match(line):
        return Kind.EXIT
    if _PASSED.match(line):
        return Kind.PASSED
    lowered = line.lower()
    if _HARMLESS.match(lowered):
        return Kind.NONE
    if _TEST.match(line):
        return Kind.TEST
    if "0" in line or "no " in lowered:
        lowered = _NONE_FAILED.sub("", lowered)
    speaks_of_error = _ERROR.search(lowered)
    if _SUMMARY.match(lowered):
        return Kind.SUMMARY if speaks_of_error or "exit" in lowered or "traceback" in lowered else Kind.NONE
    if _CAUSE.search(line):
        return Kind.CAUSE
    if speaks_of_error and "warning" not in lowered and not line.startswith(("[INFO]", "INFO")):
        return Kind.ERROR
    return Kind.HINT if _HINT.search(lowered) else Kind.NONE


def failed_test_in(line: str) -> str:
    match = _TEST.match(line.strip())
    return match[match.lastgroup] if match and match.lastgroup else line
