"""Names a failure: the one line for its title, and the few that identify it."""

from typing import NamedTuple

from orgmem.instinct.failures.clues import Kind, failed_test_in
from orgmem.instinct.failures.excerpt import Line, last_words
from orgmem.instinct.failures.stable import stable_message, stable_name

# Errors further than this from the last one belong to something that the build survived.
_REACH = 400
_MOST = 100


class Signature(NamedTuple):
    """What identifies a failure, sorted and without anything that changes from run to run."""

    lines: tuple[str, ...] = ()
    specific: bool = False


def headline_of(lines: list[Line]) -> str:
    tests, errors = _tests(lines), _errors(lines)
    if tests:
        return next((line for line in tests if " - " in line.text), tests[0]).text
    if errors:
        # A traceback ends with its cause; a compiler starts with it.
        traceback = any(line.text.startswith("Traceback (") for line in lines if line.kind is Kind.SUMMARY)
        return errors[-1 if traceback else 0].text
    return last_words(lines) or next((line.text for line in lines if line.kind in (Kind.SUMMARY, Kind.EXIT)), "")


def signature_of(lines: list[Line]) -> Signature:
    tests = _tests(lines)
    errors = [line for line in _errors(lines) if not tests or line.kind is Kind.CAUSE]
    if any(line.text.startswith("E   ") for line in errors):
        # pytest marks what was raised; any other error is something that a test printed.
        errors = [line for line in errors if line.text.startswith("E   ")]
    messages = {line.text for line in errors[-_MOST:]} | set(_details(lines, errors + tests))
    found = {stable_name(failed_test_in(line.text)) for line in tests} | set(map(stable_message, messages))
    if found:
        return Signature(tuple(sorted(found)), specific=True)
    return Signature((stable_message(last_words(lines)),))


def _tests(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.kind is Kind.TEST]


def _errors(lines: list[Line]) -> list[Line]:
    """The most telling kind of error near the end."""
    errors = [line for line in lines if line.kind in (Kind.ERROR, Kind.CAUSE)]
    near = [line for line in errors if errors[-1].number - line.number <= _REACH]
    return [line for line in near if line.kind is Kind.CAUSE] or near


def _details(lines: list[Line], errors: list[Line]) -> list[str]:
    """Some errors only announce their subject, which comes on a later line."""
    announcing = {line.number for line in errors if line.text.endswith(":")}
    return [
        line.text
        for line in (lines if errors else ())
        if (line.number - 1 in announcing and line.text.strip()) or "  symbol: " in line.text
    ][:_MOST]
