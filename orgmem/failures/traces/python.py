"""Python's tracebacks, as the interpreter prints them and in each of pytest's styles."""

import re

from orgmem.failures.model import Failure, Frame
from orgmem.failures.traces.paths import is_own, is_test

MARK = re.compile(r'^(?:E   |  File "[^"\n]*", line \d|\S+\.py:\d+: |\[XPASS\(strict\)\])', re.MULTILINE)
_CHAINED = re.compile(r"^(?:During handling of the above|The above exception was the direct cause).*$", re.MULTILINE)
_NATIVE = re.compile(r'^  File "([^"\n]+)", line (\d{1,9})(?:, in (.+))?\n(?:(?:    |  \[Prev).*\n)*', re.MULTILINE)
_PYTEST = re.compile(
    r"^(?:(?:\A|>? {3,}+)(?:async )?def (\w+)\(|(\S+\.py):(\d{1,9}):(?: in (\S+)| \w*|)$)", re.MULTILINE
)
_FIXTURE_USER = re.compile(r"^file (.+), line (\d{1,9})$", re.MULTILINE)
_RAISED = re.compile(r"(?:^E(?: .*)?\n)++", re.MULTILINE)
_TYPED = re.compile(r"(?:[\w<>]+\.)*([A-Z_]\w*|gaierror|timeout|error)(?:: |:?$)", re.MULTILINE)
_DOCTEST = re.compile(r"^(?:Expected(?::| nothing)$|UNEXPECTED EXCEPTION: |Differences \()", re.MULTILINE)
_DOCTEST_END = re.compile(r"^(\S+):(\d{1,9}): (DocTestFailure|UnexpectedException)$", re.MULTILINE)
_WORKER = re.compile(r"\A\n?\[gw\d+\] .*\n+")
_MEMBER = re.compile(r"^ +(?:\+-)?\+-{3,}(?: \d+ | \.\.\. )?-+$\n?", re.MULTILINE)
_IN_GROUP = re.compile(r"^ +[+|](?: |$)", re.MULTILINE)
_ANNOUNCES_GROUP = re.compile(r"\(\d+ sub-exceptions?\)\s*\Z")
_GROUP = re.compile(r"^  [+|] ", re.MULTILINE)
# pytest explains a comparison at a length that depends on its verbosity; its `where` lines are always there.
_ASSERTED = re.compile(r"^assert .*", re.MULTILINE)
_WHERE = re.compile(r"^ \+ +(?:where|and) .*", re.MULTILINE)


def failure_of(test: str, trace: str) -> Failure:
    """Return the error that a trace ends with, and the root of its chain or the members of its group."""
    chain = _CHAINED.split(trace)
    group, *members = _MEMBER.split(chain[-1])
    if members:
        # A member that is a group itself only announces its own members.
        roots = [_CHAINED.split(_IN_GROUP.sub("", member))[0] for member in members[:20]]
        causes = [_one_error(test, root) for root in roots if not _ANNOUNCES_GROUP.search(root)]
    else:
        causes = [_one_error(test, root) for root in chain[:-1][:1]]
    return _one_error(test, group).caused_by([cause for cause in causes if cause.error_type])


def _one_error(test: str, trace: str) -> Failure:
    trace = _WORKER.sub("", trace).rstrip() + "\n"
    end = _DOCTEST_END.search(trace)
    if end and (start := _DOCTEST.search(trace, 0, end.start())):
        message = trace[start.start() : end.start()].partition("\nTraceback (")[0].strip()
        return Failure(test, end[3], message, (Frame(end[1], "", int(end[2]), in_test=True),))
    raised = _RAISED.findall(trace)
    if raised:
        lines = [line[1:] for line in raised[-1].splitlines()]
        indent = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
        failure = _from_native(test, "\n".join(line[indent:] for line in lines) + "\n", _pytest_frames(trace))
    else:
        if "  + Exception Group Traceback" in trace:
            trace = _GROUP.sub("", trace)
        failure = _from_native(test, trace, [])
    return Failure(test, "...", "...") if trace.endswith("...\n") and not failure.error_type else failure


def failure_from_line(test: str, line: str, frames: list[Frame] | None = None) -> Failure:
    """Return a failure from the first line of an error, which may itself be cut."""
    start = line.removesuffix("...")
    if not start or (start != line and re.fullmatch(r"[\w.]+", start)):
        return Failure(test, "AssertionError" if start[:3] == "ass" else _cut_type(start), "...")
    failure = _failure(test, start, frames or [])
    return failure._replace(message=failure.message + "...")


def _cut_type(start: str) -> str:
    name = start.rpartition(".")[2]
    return f"{name}..." if name[:1].isupper() else "..."


def _from_native(test: str, trace: str, outer: list[Frame]) -> Failure:
    """Read a traceback in Python's own form. A syntax error has a frame of this form in pytest's styles too."""
    if outer and not trace.startswith('  File "'):
        return _failure(test, trace, outer)
    places = list(_NATIVE.finditer(trace))
    frames = [Frame(place[1], place[3] or "", int(place[2])) for place in places]
    return _failure(test, trace[places[-1].end() if places else 0 :], outer + frames)


def _failure(test: str, error: str, frames: list[Frame]) -> Failure:
    """Return the failure of a traceback. `error` is the traceback's end, and `frames` start with the outermost."""
    error = error.strip()
    typed = _TYPED.match(error)
    kind = typed[1] if typed else "AssertionError" if error.startswith("assert ") else ""
    message = error[typed.end() :] if typed else error
    if kind == "AssertionError" and (asserted := _ASSERTED.search(message)):
        message = "\n".join([message[: asserted.end()], *_WHERE.findall(message, asserted.end())])
    own = [frame._replace(in_test=is_test(frame.file)) for frame in reversed(frames) if is_own(frame.file)]
    return Failure(test, kind, "\n".join(line.rstrip() for line in message.strip().split("\n")), tuple(own))


def _pytest_frames(trace: str) -> list[Frame]:
    """Return the frames of a traceback in pytest's form.

    The long style names no function, but prints its source from the `def` on.
    """
    frames = [Frame(file, "", int(line)) for file, line in _FIXTURE_USER.findall(trace)]
    defined = ""
    for name, file, line, function in _PYTEST.findall(trace):
        if file:
            frames.append(Frame(file, function or defined, int(line)))
        defined = "" if file else defined or name
    return frames
