"""Turns a report's elements into test cases, one at a time."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from orgmem.failures.logs.text import LONGEST_LINE, plain
from orgmem.text.lines import printable, shorten

MOST_LISTED = 100_000  # tests that did not fail; any more are only counted
_END = 12_000  # characters kept of each end of a body
# From best to worst: a test with several results has the worst.
_RESULTS = ("skipped", "passed", "failure", "error")
_NOT_RUN = ("disabled", "notrun", "skipped", "ignored")
_FAULTS, _FLAKES = ("failure", "error"), ("flakyFailure", "flakyError")
_OUTPUT = ("system-out", "system-err")
VAGUE = ("", "failed", "failure", "error", "test failure")


@dataclass(eq=False)
class Suite:
    attributes: dict[str, str]
    listed: int = 0

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")


class Fault:
    """A failure's element. Some languages put the error at the start of its body and some at the end."""

    def __init__(self, attributes: dict[str, str]) -> None:
        self.attributes = attributes
        self.opening = ""  # what `Case.message` is made from
        self.is_cut = False
        self._text = ""

    def add(self, text: str) -> None:
        if len(self.opening) < LONGEST_LINE:
            self.opening += text[:LONGEST_LINE]
        self._text += text
        if len(self._text) > 2 * _END:
            self._text, self.is_cut = self._text[:_END] + self._text[-_END:], True

    @property
    def body(self) -> str:
        if not self.is_cut:
            return self._text
        start, end = self._text[:_END], self._text[_END:]
        return "\n...\n".join([start.rpartition("\n")[0] or start, end.partition("\n")[2]])


@dataclass
class Case:
    """`suites` start with the report's root."""

    name: str
    place: tuple[str, ...]
    result: str
    attributes: dict[str, str]
    suites: tuple[Suite, ...]
    message: str = ""
    fault: Fault | None = None
    retried: bool = False
    todo: bool = False
    output: Fault | None = None  # what a failed test printed

    @property
    def failed(self) -> bool:
        return self.result in _FAULTS


class Collector:
    """Hands each case to the `takers` and keeps none. `flush` hands over the last."""

    def __init__(self, *takers: Callable[[Case], None]) -> None:
        self.count = 0
        self.recognised = False
        # The suites' own counters, which are trusted only when no test is listed.
        self.declared: Counter[str] = Counter()
        self._takers = takers
        self._root = Suite({})
        self._suites: list[Suite] = []
        self._case: Case | None = None
        self._fault: Fault | None = None
        self._is_closed = False  # the case has ended, and waits for the output of a suite that has no other

    def flush(self) -> None:
        if self._case:
            for take in self._takers:
                take(self._case)
        self._case = self._fault = None
        self._is_closed = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self.recognised |= tag in ("testsuites", "testsuite", "testcase")
        if self._is_closed and tag not in _OUTPUT:
            self.flush()
        if tag == "testsuite":
            if not self._suites:
                self.declared += _declared(attributes)
            self._suites.append(Suite(attributes))
        elif tag == "testsuites":
            self._root = Suite(attributes)
        elif tag == "testcase":
            self.flush()
            self._case = self._new_case(attributes)
            self._case.suites[-1].listed += 1
            self.count += 1
        elif self._case:
            self._child(self._case, tag, attributes)

    def _new_case(self, attributes: dict[str, str]) -> Case:
        suite = self._suites[-1].name if self._suites else ""
        name, group = attributes.get("name", "").strip(), attributes.get("classname", "").strip()
        place = (suite, attributes.get("file", ""), "" if name else str(self.count))
        full = name if name.startswith(group) else f"{group}.{name}".rstrip(".")
        result = "skipped" if attributes.get("status") in _NOT_RUN else "passed"
        full = readable(full or suite or "unnamed test").replace("\n", " ")
        return Case(full, place, result, attributes, (self._root, *self._suites[-20:]))

    def _child(self, case: Case, tag: str, attributes: dict[str, str]) -> None:
        if tag in _FLAKES:
            case.retried = True
            if not case.fault:
                case.fault = self._fault = Fault(attributes)
        elif tag == "skipped" and not case.failed:
            case.result, case.todo = tag, attributes.get("type") == "todo"
        elif tag in _FAULTS:
            if not case.failed:
                case.fault = self._fault = Fault(attributes)
                case.message = _message(attributes, "")
            case.result = max(case.result, tag, key=_RESULTS.index)
        elif tag in _OUTPUT and (case.failed or not case.retried):
            case.output = self._fault = case.output or Fault({})
            self._fault.add("\n")
        elif tag in _OUTPUT:
            self._fault = None  # a flaky attempt's output is no part of its error

    def text(self, text: str) -> None:
        if self._fault:
            self._fault.add(text)

    def end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "testsuite":
            self.flush()
            self._suites.pop()
        elif tag == "testcase":
            # Bazel writes one case for a whole program, and that program's output beside it.
            self._is_closed = bool(self._case and self._case.failed and self._case.suites[-1].listed == 1)
            if not self._is_closed:
                self.flush()
        elif tag in _OUTPUT:
            self._fault = None
        elif tag in _FAULTS and self._case and self._fault:
            self._case.message, self._fault = _message(self._fault.attributes, self._fault.opening), None
        elif tag in _FLAKES and self._case and not self._case.failed:
            self._fault = None


def _declared(suite: dict[str, str]) -> Counter[str]:
    values = (suite.get(name, "") for name in ("tests", "failures", "errors", "skipped"))
    tests, failed, errors, skipped = (int(value) if value.isdecimal() and len(value) < 10 else 0 for value in values)
    return Counter(passed=tests - failed - errors - skipped, failure=failed, error=errors, skipped=skipped)


def _message(attributes: dict[str, str], body: str) -> str:
    """Return the exception and its message, which dialects spread over two attributes and the text."""
    message, kind = attributes.get("message", "").strip(), attributes.get("type", "").strip()
    if message == "collection failure":
        raised = [line[1:].strip() for line in body.splitlines() if line.startswith("E  ")]
        message = raised[-1] if raised else message
    elif message.lower() in VAGUE:
        message = body.strip() or message
    if kind.lower() not in f"failure error {message.lower()}":
        message = f"{kind}: {message}".removesuffix(": ")
    return readable(message)


def readable(text: str) -> str:
    if text.isprintable() and "#x1B" not in text:
        return shorten(text, LONGEST_LINE, at="word")
    lines = plain(text.replace("#x1B", "\x1b").strip().splitlines())
    return shorten("\n".join(map(printable, lines)), LONGEST_LINE, at="word")
