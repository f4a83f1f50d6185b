"""PHPUnit's account of an error or a failed assertion."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Frame
from orgmem.failures.traces.paths import is_own, is_test

MARK = re.compile(r"^(\S.*\.php):(\d{1,9})$", re.MULTILINE)
_TITLE = re.compile(r"\A\s*+[\w\\]+::\w+(?: with data set .*|#.*)?$", re.MULTILINE)
_CAUSED = re.compile(r"^Caused by\n", re.MULTILINE)
_TYPED = re.compile(r"(?:\w+\\)*+([A-Z]\w*+): ")


def failure_of(test: str, trace: str) -> Failure:
    outer, *causes = _CAUSED.split(_TITLE.sub("", trace, count=1))
    return _one_error(test, outer).caused_by([_one_error(test, cause) for cause in causes[-1:]])


def _one_error(test: str, trace: str) -> Failure:
    first_frame = MARK.search(trace)
    said = trace[: first_frame.start() if first_frame else None].strip()
    typed = _TYPED.match(said)
    frames = tuple(
        Frame(file, "", int(line), is_test(file) or file.endswith("Test.php"))
        for file, line in MARK.findall(trace)
        if is_own(file)
    )
    message = "\n".join(filter(None, said[typed.end() if typed else 0 :].split("\n")))
    return Failure(test, typed[1] if typed else "", message, frames)
