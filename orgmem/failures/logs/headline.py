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
_FOLDERS = re.compile(r"(?<!\S)(?:/[^\s/]++)+/(?=[^\s/]+/[^\s/]+:[\[\d])")


class Signature(NamedTuple):
    """What identifies a failure, sorted and without anything that changes from run to run."""

    lines: tuple[str, ...] = ()
    specific: bool = False
    raw: tuple[str, ...] = ()  # the same lines as they were written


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
        return Signature((exhausted,), True, (exhausted,))
    errors = _raised(lines) or errors
    if errors and not tests:
        errors += _verdict(lines, errors[-1])
    messages = {line.text for line in errors[-_MOST:]} | set(_details(lines, errors + tests))
    names = {NUMBERED.sub("", failed_test_in(line.text), count=1) for line in tests}
    found = set(map(stable_name, names)) | set(map(stable_message, messages))
    if found:
        return Signature(tuple(sorted(found - {""})), True, (*names, *messages))
    return Signature((stable_message(last_words(lines)),), False, (last_words(lines),))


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
