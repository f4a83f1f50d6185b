"""The JVM's stack traces."""

import re

from orgmem.failures.model import Failure, Frame

MARK = re.compile(r"^[ \t]++at [^(\n]++\(\w++\.(?:java|kt|scala|groovy)\b", re.MULTILINE)
_FRAME = re.compile(r"^[ \t]++at ([^(\n]++)\(([^:()\n]*+)(?::(\d{1,9}))?\)", re.MULTILINE)
_END = re.compile(rf"{_FRAME.pattern}|^[ \t]++\.\.\. \d+ more", re.MULTILINE)
_CAUSED = re.compile(r"^ *+Caused by:\s", re.MULTILINE)
_TYPED = re.compile(r"(?:\w++\.)++(?:\w++\$)*+([A-Z]\w*+)(?::\s|:?$)", re.MULTILINE)
_FOREIGN = re.compile(
    r"(?:javax?|jdk|sun|com\.sun|junit|kotlin|scala|org\.apache\.(?:tools\.ant|maven\.surefire)"
    r"|org\.(?:junit|testng|gradle|hamcrest|assertj|opentest4j))\."
)
_TEST_CLASS = re.compile(r"^Test[A-Z]|(?:Tests?|TestCase|TestBase|IT|Spec)$")

_Place = tuple[str, str, str, int]  # class, method, file, line


def failure_of(test: str, trace: str) -> Failure:
    """Return the failure that a trace describes.

    The frames are the root cause's first, since a wrapper is thrown where the error is caught.
    """
    parts = _CAUSED.split(trace)[:20]
    said = [_unindented(part[: end.start()] if (end := _END.search(part)) else part) for part in parts]
    typed = _TYPED.match(said[0])
    causes = [cause for cause in said[1:] if cause not in said[0]]
    message = "\n".join([said[0][typed.end() if typed else 0 :], *causes]).strip()
    if parts[-1].endswith("...") and not message.endswith("..."):
        message += "..."
    stacks = [_places(part.partition("\tSuppressed: ")[0]) for part in reversed(parts)]
    return Failure(test, typed[1] if typed else "", message, _own_frames(test, stacks))


def _unindented(text: str) -> str:
    """Return a message without its indentation.

    Gradle indents a message, and Surefire starts one of several lines on a line of its own.
    """
    return "\n".join(line.strip() for line in text.strip().split("\n"))


def _places(trace: str) -> list[_Place]:
    return [
        (owner, method, file, int(line or 0))
        for call, file, line in _FRAME.findall(trace)
        for owner, _, method in [call.rpartition("/")[2].rpartition(".")]
        if not _FOREIGN.match(owner)
    ]


def _own_frames(test: str, stacks: list[list[_Place]]) -> tuple[Frame, ...]:
    """Return the project's frames: down to the test, and in its organisation's packages."""
    words = re.split(r"[.$]", re.split(r"[(\[ ]", test, maxsplit=1)[0])

    def in_test(owner: str) -> bool:
        name = owner.rpartition(".")[2].partition("$")[0]
        return name in words or bool(_TEST_CLASS.search(name))

    tests = [owner for stack in stacks for owner, *_ in stack if in_test(owner)]
    package = tests[-1].split(".")[:-1] if tests else [word for word in words[:-1] if word.islower()]
    home = "".join(f"{word}." for word in package[: 2 if len(package) > 2 else 1])
    frames: list[Frame] = []
    for stack in stacks:
        last = max((index for index, place in enumerate(stack) if in_test(place[0])), default=len(stack))
        frames += [
            Frame("/".join([*owner.split(".")[:-1], file]), method, line, in_test(owner))
            for owner, method, file, line in stack[: last + 1]
            if owner.startswith(home) or in_test(owner)
        ]
    return tuple(frames)
