"""RSpec's account of an error or a failed expectation."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Frame
from orgmem.failures.traces.paths import is_own, is_test

MARK = re.compile(r"^[ #]*+(\S+\.rb):(\d{1,9}):in [`'](.*)'$", re.MULTILINE)
_CAUSED = re.compile(r"^[ #]*+-{6,}\n[ #]*+--- Caused by: ---\n", re.MULTILINE)
# The line of source that failed, or several below the label.
_SOURCE = re.compile(r"\A\s*+Failure/Error:(?: .*|\n(?:.+\n)+)")
_TYPED = re.compile(r"(?:\w+::)*+([A-Z]\w*+):\n")


def failure_of(test: str, trace: str) -> Failure:
    outer, *causes = _CAUSED.split(trace)
    return _one_error(test, outer).caused_by([_one_error(test, cause) for cause in causes[-1:]])


def _one_error(test: str, trace: str) -> Failure:
    first_frame = MARK.search(trace)
    said = _SOURCE.sub("", trace[: first_frame.start() if first_frame else None])
    said = "\n".join(filter(None, (line.strip().removeprefix("# ").strip() for line in said.split("\n"))))
    typed = _TYPED.match(said)
    frames = tuple(
        Frame(file.removeprefix("./"), re.split(r"[ #.]", label)[-1], int(line), is_test(file))
        for file, line, label in MARK.findall(trace)
        if is_own(file)
    )
    return Failure(test, typed[1] if typed else "", said[typed.end() if typed else 0 :], frames)
