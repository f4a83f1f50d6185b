"""A Rust test's panic, or the error that it returned."""

import re

from orgmem.failures.model import Failure, Frame
from orgmem.failures.traces.paths import is_own, is_test

PANIC = re.compile(r"^ *+thread '[^'\n]*+' (?:\(\d+\) )?panicked at ", re.MULTILINE)
MARK = re.compile(rf"{PANIC.pattern}|\Anote: test did not panic|\AError: .*+\s*+\Z", re.MULTILINE)
_PLACE = re.compile(r"(.+):(\d{1,9}):\d{1,9}:?$")
_END = re.compile(r"\n *+(?:note: run with `RUST_BACKTRACE|note: Some details|stack backtrace:|note: panic did not)")
_FRAME = re.compile(r"^ *+\d++: (.+)\n ++at (.+):(\d{1,9}):\d++$", re.MULTILINE)
_RETURNED = re.compile(r"^Error: ", re.MULTILINE)
_CALM = "test did not panic as expected"


def failure_of(test: str, output: str) -> Failure:
    panics = PANIC.split(output)[1:]
    if not panics:
        if _CALM in output:
            return Failure(test, "", _CALM)
        returned = _RETURNED.search(output)
        words = output[returned.end() if returned else 0 :].partition("\nStack backtrace:")[0]
        return Failure(test, "Error" if returned else "", words.strip())
    # A thread's own panic comes before that of the test that waited for it.
    text, *rest = _END.split(panics[0], 1)
    where, _, message = text.strip().partition("\n")
    if where.startswith("'"):  # before Rust 1.73
        message, _, where = text.strip()[1:].rpartition("', ")
    frames = [
        Frame(file.removeprefix("./"), _function(name), int(line), is_test(file) or "tests::" in name)
        for name, file, line in _FRAME.findall("".join(rest))
        if is_own(file)
    ]
    place = _PLACE.match(where)
    if place and is_own(place[1]):
        first = Frame(place[1], "", int(place[2]), is_test(place[1]))
        if frames and (frames[0].file.endswith(first.file), frames[0].line) == (True, first.line):
            first = frames.pop(0)._replace(file=first.file)
        # Unit tests share the file of their code, so an assertion there is taken to be a test's.
        frames.insert(0, first._replace(in_test=first.in_test or message.startswith("assertion")))
    return Failure(test, "panic", message.strip(), tuple(frames))


def _function(path: str) -> str:
    return path.replace("::{{closure}}", "").rpartition("::")[2]
