"""Reading an error whose language is not known, as in a JUnit report."""

from orgmem.failures.model import Failure
from orgmem.failures.traces import dotnet, go, javascript, jvm, php, python, ruby, rust

_LANGUAGES = (python, jvm, go, javascript, dotnet, ruby, php, rust)


def failure_of(test: str, trace: str) -> Failure | None:
    """Return the failure that a trace describes, or none if it is in no language that orgmem reads."""
    return next((language.failure_of(test, trace) for language in _LANGUAGES if language.MARK.search(trace)), None)
