"""The errors and stack traces of xUnit, NUnit and MSTest."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Frame

MARK = re.compile(r"^ *+(?:\d+\) +)?at (\S[^(\n]*+)\(.*\) in (.+\.(?:cs|fs|vb)):(?:line )?(\d{1,9})", re.MULTILINE)
_STACK = re.compile(r"^ *+(?:Stack Trace:|at \S[^(\n]*+\(|Standard Output Messages:)", re.MULTILINE)
_INNER = re.compile(r"(?:^ *+-{4,}>? | ?---> )(?=[\w.]+Exception\b)", re.MULTILINE)
_INNER_STACK = re.compile(r"^ *+(?:-+ Inner Stack Trace.*|--\w+Exception)$", re.MULTILINE)
_LEAD = re.compile(r"\A\s*+(?:Error Message:\s*+)?(?:Test method \S+ threw exception: ?\s*+)?")
_TYPED = re.compile(r"(?:\w+\.)++(\w*(?:Exception|Error)) ?(?:: ?|$)")
_TEST_CLASS = re.compile(r"(?:Tests?|Specs?|Fixture)$")
_COMPILER_NAME = re.compile(r"<(\w+)>")


def failure_of(test: str, trace: str) -> Failure:
    stack = _STACK.search(trace)
    outer, *inner = _INNER.split(_LEAD.sub("", trace[: stack.start() if stack else None]))
    # xUnit and NUnit put an inner exception's frames after those of its wrapper.
    places = [place for part in reversed(_INNER_STACK.split(trace)) for place in MARK.findall(part)]
    frames = tuple(_frame(call, file, int(line)) for call, file, line in places)
    failure = _one_error(test, outer).caused_by([_one_error(test, cause) for cause in inner[-1:]])
    return failure._replace(frames=frames)


def _one_error(test: str, said: str) -> Failure:
    said = "\n".join(filter(None, (line.strip() for line in said.split("\n"))))
    typed = _TYPED.match(said)
    return Failure(test, typed[1] if typed else "", said[typed.end() if typed else 0 :].strip())


def _frame(call: str, file: str, line: int) -> Frame:
    *owners, method = call.split(".")
    generated = _COMPILER_NAME.search(call)  # of an async method or a lambda
    return Frame(file, generated[1] if generated else method, line, any(map(_TEST_CLASS.search, owners)))
