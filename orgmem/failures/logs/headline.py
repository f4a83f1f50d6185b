"""Names a failure: the one line for its title, and the few that identify it."""

import re
from itertools import pairwise
from typing import NamedTuple

from orgmem.failures.logs.clues import Kind, failed_test_in
from orgmem.failures.logs.excerpt import NUMBERED, Line, last_words
from orgmem.failures.normalise import stable_message, stable_name
from orgmem.text.lines import printable

# Errors further than this from the last one belong to something that the build survived.
_REACH = 400
_MOST = 100
_RAISED = "E   "
# When the machine gives out, the file that was being written is a matter of chance.
_EXHAUSTED = ("No space left on device", "Disk quota exceeded", "Cannot allocate memory")
LEADS_WITH_ERROR = re.compile(r"\W*(?:\w+:? )?(?:err|fatal|fail|\(\d+\) |错误)", re.IGNORECASE)
_ONLY_FAILURE = re.compile(
    r"(?i)\b(?:\d[\w.]*|errors?|err|fail\w*|fatal|tests?|suites?|specs?|cases?|checks?|pass\w*|skip\w*|total|runs?|ran"
    r"|build|jobs?|steps?|tasks?|command|process|script|exit\w*|code|status|result|summary|finished|completed|done|time"
    r"|duration|elapsed|took|seconds?|ms|s|with|some|one|more|or|of|out|in|and|the|there|was|were|has|have|see|above)\b"
)
_FOLDERS = re.compile(r"(?<!\S)(?:/[^\s/]++)+/(?=[^\s/]+/[^\s/]+:[\[\d])")


class Signature(NamedTuple):
    """What identifies a failure, sorted and without anything that changes from run to run."""

    lines: tuple[str, ...] = ()
    specific: bool = False
    raw: tuple[str, ...] = ()  # the same lines as they were written, and the root causes below them
    has_error: bool = False  # it holds more than the names of tests and a summary


def headline_of(lines: list[Line]) -> str:
    tests, errors = _tests(lines), _errors(lines)
    if tests:
        return next((line for line in tests if " - " in line.text), tests[0]).text
    exhausted = _exhausted(errors)
    if exhausted:
        return min((line.text for line in errors if exhausted in line.text), key=len)
    if errors:
        # A traceback ends with its cause; a compiler starts with it.
        traceback = any(line.text.startswith("Traceback (") for line in lines if line.kind is Kind.SUMMARY)
        return errors[-1 if traceback else 0].text
    return last_words(lines) or next((line.text for line in lines if line.kind in (Kind.SUMMARY, Kind.EXIT)), "")


def title_of(headline: str, lines: list[Line]) -> str:
    """Return the headline without markers and long paths, and with the reason that pytest cut to fit the terminal."""
    test, _, reason = headline.partition(" - ")
    if reason.endswith("..."):
        raised = (line.text[1:].strip() for line in lines if line.text.startswith(_RAISED))
        headline = f"{test} - {next((text for text in raised if text.startswith(reason[:-3])), reason)}"
    title = printable(headline).removeprefix("##[error]").removeprefix(_RAISED)
    return " ".join(_FOLDERS.sub("", title).split())


def signature_of(lines: list[Line]) -> Signature:
    tests, errors = _tests(lines), _errors(lines)
    if tests:
        # Exceptions from before the first failure were logged by tests that passed.
        first = next(line.number for line in lines if line is tests[0] or NUMBERED.match(line.text))
        errors = [line for line in errors if line.kind is Kind.CAUSE and line.number > first]
    elif exhausted := _exhausted(errors):
        return Signature((exhausted,), True, (exhausted,), has_error=True)
    errors = _raised(lines) or errors
    if errors and not tests:
        errors += _verdict(lines, errors[-1])
    messages = {line.text for line in errors[-_MOST:]} | set(_details(lines, errors + tests))
    names = {NUMBERED.sub("", failed_test_in(line.text), count=1) for line in tests}
    found = set(map(stable_name, names)) | set(map(stable_message, messages))
    if found:
        # Stored fingerprints are made of `lines`, so those stay without the causes.
        messages |= set(_root_causes(lines, min(line.number for line in errors + tests)))
        has_error = any(map(_states_error, messages)) or any(" - " in line.text for line in tests)
        return Signature(tuple(sorted(found - {""})), True, (*names, *messages), has_error)
    words = last_words(lines)
    return Signature((stable_message(words),), False, (words,), _states_error(words))


def _tests(lines: list[Line]) -> list[Line]:
    """Return failed tests that are marked as such, or else numbered (Mocha, PHPUnit, Minitest, JUnit, ExUnit)."""
    tests = [line for line in lines if line.kind is Kind.TEST]
    if tests or not any(line.kind is Kind.SUMMARY for line in lines):
        return tests
    return [line for line in lines if line.kind is Kind.ERROR and NUMBERED.match(line.text)]


def _errors(lines: list[Line]) -> list[Line]:
    """Return the most telling kind of error near the end."""
    errors = [line for line in lines if line.kind in (Kind.ERROR, Kind.CAUSE)]
    near = [line for line in errors if errors[-1].number - line.number <= _REACH]
    causes = [line for line in near if line.kind is Kind.CAUSE]
    return causes or [line for line in near if LEADS_WITH_ERROR.match(line.text)] or near[-1:]


def _exhausted(errors: list[Line]) -> str:
    return next((text for text in _EXHAUSTED if any(text in line.text for line in errors)), "")


def _raised(lines: list[Line]) -> list[Line]:
    """Return the lines of what was raised. pytest marks what was raised, then explains it; any other error is something
    that a test printed.
    """
    return [
        line
        for previous, line in pairwise(lines)
        if line.text.startswith(_RAISED) and (not previous.text.startswith("E ") or "Error: " in line.text)
    ]


def _verdict(lines: list[Line], last_cause: Line) -> list[Line]:
    """Return the error that ended the build.

    An error announced after the last exception may be what stopped the build, so it must tell failures apart.
    """
    later = [line for line in lines if line.kind is Kind.ERROR and line.number > last_cause.number]
    return [line for line in later if LEADS_WITH_ERROR.match(line.text)][:_MOST]


def _details(lines: list[Line], errors: list[Line]) -> list[str]:
    """Return the lines that complete an error. Some errors only announce their subject, which comes on a later line."""
    numbers = {line.number for line in errors}
    return [
        line.text
        for previous, line in pairwise(lines if errors else ())
        if "  symbol: " in line.text or (previous.number in numbers and _continues(previous.text, line.text))
    ][:_MOST]


def _continues(error: str, following: str) -> bool:
    if NUMBERED.match(error) and following.endswith(":"):
        return True
    return error.endswith(":") or ("--- FAIL" in error and "_test.go:" in following)


def _states_error(line: str) -> bool:
    """Tell whether a line says more than that something failed, or how many did."""
    return bool(re.search(r"[^\W\d]", _ONLY_FAILURE.sub("", line)))


def _root_causes(lines: list[Line], first_error: int) -> list[str]:
    """Return what a wrapped error gives as its cause, as Rust's anyhow and Node.js print it."""
    causes = []
    is_below = False
    for line in lines:
        text = line.text.strip()
        if line.number <= first_error:
            continue
        if text.startswith("[cause]: ") or (is_below and text and line.text.startswith(" ")):
            causes.append(text.removeprefix("[cause]: ") if text.startswith("[") else re.sub(r"^\d+: ", "", text))
        is_below = text == "Caused by:" or (is_below and line.text.startswith(" "))
    return causes[-_MOST:]
