"""Which tool wrote a test case, and the id and error that its log would give."""

import re
from enum import Enum, auto

from orgmem.failures.junit.cases import VAGUE, Case, Fault
from orgmem.failures.logs.text import plain
from orgmem.failures.model import Failure
from orgmem.failures.traces import dotnet, javascript
from orgmem.failures.traces.registry import failure_of
from orgmem.records.symptoms import words_of
from orgmem.text.lines import shorten

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_GO_TEST = re.compile(r"(?:Test|Example|Fuzz)[^\s(]*+$")
_TYPED = re.compile(r"(?:\w++\.)*+(\w++)(?:: |:?$)")
_IN_FIXTURE = re.compile(r'failed on (?:setup|teardown) with "(.*)"', re.DOTALL)
_ENDINGS = ("SEGFAULT", "Timeout", "ILLEGAL", "NUMERICAL", "Subprocess aborted", "Subprocess killed")  # CTest's
_ONLY_FAILED = re.compile(
    r"(?i)(?:(?:the )?(?:test|process|command|program|execution|task)s? ?)?(?:fail(?:ed|ure)|error)?[ :,(]*"
    r"(?:(?:exited |returned |finished )?(?:with )?(?:non-zero )?"
    r"(?:error |exit |return )?(?:code|status):? ?-?\d+)?[.!)]?"
    rf"|{'|'.join(_ENDINGS)}"
)
_LONGEST, _SHORT = 12_000, 200


class Dialect(Enum):
    JAVASCRIPT = auto()
    PYTEST = auto()
    GO = auto()
    ONE_ENTRY = auto()  # lists a test once however often it ran, so its namesakes are other tests
    OTHER = auto()


def identify(case: Case) -> tuple[Dialect, str]:
    name, group = case.attributes.get("name", "").strip(), case.attributes.get("classname", "").strip()
    root, suite = case.suites[0], case.suites[-1]
    if suite.name == "pytest":
        return Dialect.PYTEST, case.name
    titles = _titles(case, name, group)
    if titles:
        return Dialect.JAVASCRIPT, javascript.id_of(_clean(" ".join(titles))) or case.name
    schema = suite.attributes.get("xsi:noNamespaceSchemaLocation", "")
    if "surefire" in schema or "failsafe" in schema or suite.name == "rspec" or root.name == "nextest-run":
        return Dialect.ONE_ENTRY, case.name
    return Dialect.GO if _GO_TEST.match(name) else Dialect.OTHER, case.name


def _titles(case: Case, name: str, group: str) -> list[str]:
    """Empty unless a JavaScript runner wrote the case."""
    root, *suites = case.suites
    if _SCRIPT.search(group[-5:]):  # Vitest and Playwright
        return [name] if name == group else [group, name]
    if root.name == "Mocha Tests":  # mocha-junit-reporter has the whole title in one and its end in the other
        return [max(name, group, key=len)]
    if root.name == "jest tests" or (name == group and " " in name):
        return [name if name.startswith(group) else f"{group} {name}"]
    if group == "test" and not root.attributes and not any("timestamp" in suite.attributes for suite in suites):
        is_node = all("disabled" in suite.attributes for suite in suites)
        return [*(suite.name for suite in suites), name] if is_node else []
    if case.suites[-1].name == "Mocha Tests" or _SCRIPT.search(case.attributes.get("file", "")[-5:]):
        return [group, name]
    return []


def read_failure(test: str, fault: Fault, dialect: Dialect) -> Failure:
    body = _clean(fault.body)
    if dialect is Dialect.JAVASCRIPT and body.strip():
        return javascript.failure_of(test, body)
    stated = _clean(fault.attributes.get("message", "")[:_LONGEST]).strip()
    if dotnet.MARK.search(body) and stated.partition("\n")[0] not in body:
        body = f"{stated}\n{body}"  # the body has only the frames
    failure = failure_of(test, body)
    if dialect is Dialect.PYTEST and (fault.is_cut or not failure or not failure.frames):
        # With --tb=no or --tb=line, the attribute says more than the body.
        message = _clean(fault.attributes.get("message", "")[:_LONGEST])
        wrapped = _IN_FIXTURE.fullmatch(message)
        message = wrapped[1] if wrapped else message
        whole = failure_of(test, "".join(f"E   {line}\n" for line in message.splitlines()))
        if whole and message != "collection failure" and (whole.error_type or not failure):
            return whole._replace(frames=failure.frames if failure else ())
    if not failure and not body.strip():  # some tools put the whole trace in the attribute
        failure = failure_of(test, _clean(fault.attributes.get("message", "")[:_LONGEST]))
    return failure or _from_attributes(test, fault, body)


def brief_failure(test: str, fault: Fault) -> Failure:
    failure = _from_attributes(test, fault, _clean(fault.opening))
    return failure._replace(message=shorten(failure.message.partition("\n")[0], _SHORT, at="word"))


def with_printed_error(failure: Failure, output: Fault | None) -> Failure:
    """Return a failure whose report only says that it failed with the error that it printed, or else with none."""
    is_named = not (failure.message or _ONLY_FAILED.fullmatch(failure.error_type))
    if not _ONLY_FAILED.fullmatch(failure.message) or "timeout" in failure.error_type:
        return failure
    from orgmem.failures.printed import error_printed

    ending = failure.message if failure.message in _ENDINGS else ""
    printed = error_printed(failure.test, _clean(output.body), ending=ending) if output else None
    if printed and printed.error:
        return printed
    return failure if is_named else Failure(failure.test, ending)


def _from_attributes(test: str, fault: Fault, body: str) -> Failure:
    kind, message = (_clean(fault.attributes.get(key, "")[:_LONGEST]).strip() for key in ("type", "message"))
    kind = "" if kind.lower() in VAGUE else kind.rpartition(".")[2][:_SHORT]
    if _ONLY_FAILED.fullmatch(message):
        message = body.strip() or message
    first_line, _, rest = message.partition("\n")
    if rest.strip() and words_of(first_line) == words_of(test):
        message = rest.strip()
    typed = _TYPED.match(message)
    if typed and (typed[1] == kind or (not kind and typed[1].endswith(("Error", "Exception")))):
        kind, message = typed[1], message[typed.end() :]
    return Failure(test, kind, message)


def _clean(text: str) -> str:
    if text.isprintable() and "#x1B" not in text:
        return text
    return "\n".join(plain(text.replace("#x1B", "\x1b").splitlines()))
