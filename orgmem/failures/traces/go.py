"""What a Go test logged, or its panic."""

import re

from orgmem.failures.model import Failure, Frame
from orgmem.failures.traces.paths import is_own

MARK = re.compile(r"^(?:=== RUN| *+--- FAIL: |[ \t]*+[\w.-]+\.go:\d+: ?|goroutine \d+ \[|got:\n)", re.MULTILINE)
_NOISE = re.compile(r"^ *+(?:=== [A-Z]+ |--- [A-Z]+: ).*\n?", re.MULTILINE)
# What a test prints is shown beside it with -v only, so only what it logs counts.
_LOGGED = re.compile(r"(?:\A|^[ \t]++)((?:\w:)?[\w./-]+\.go):(\d{1,9}): ?", re.MULTILINE)
_UNINDENTED = re.compile(r"\n\S")
_PANIC = re.compile(r"^(panic|fatal error): (.*)", re.MULTILINE)
_FRAME = re.compile(r"^(\S.*)\)\n\t(.+\.go):(\d{1,9})", re.MULTILINE)
_ROOT = re.compile(r"^\t(.*/src/)(?:testing/testing|runtime/\w{1,40})\.go:", re.MULTILINE)
_TESTIFY = re.compile(r"^[ \t]++(?:Error Trace|Test): *+\t.*(?:\n *+\t\t.*)*+", re.MULTILINE)


def failure_of(test: str, output: str) -> Failure:
    output = _NOISE.sub("", output)
    panic = _PANIC.search(output)
    if panic:
        words, _, stacks = output[panic.start(2) :].partition("\ngoroutine ")
        message = words.partition("\n\n")[0].partition(" [recovered")[0].partition("\n[signal ")[0]
        return Failure(test, panic[1], message.partition("\n\trunning tests:")[0].strip(), _frames(stacks))
    _, *logged = _LOGGED.split(output)
    if not logged:
        example = output.find("got:\n")
        return Failure(test, "", output[example:].strip() if example >= 0 else _unindented(output))
    texts = (_TESTIFY.sub("", _UNINDENTED.split(text, 1)[0]) for text in logged[2::3])
    message = _unindented("\n".join(texts))
    if output.endswith("...") and not message.endswith("..."):
        message += "..."
    return Failure(test, "", message, (Frame(logged[-3], "", int(logged[-2]), in_test=True),))


def _unindented(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _frames(stacks: str) -> tuple[Frame, ...]:
    """Return the frames of the first goroutine, which is the one that panicked."""
    root = _ROOT.search(stacks)
    standard = (root[1],) if root else ("runtime/", "testing/")
    return tuple(
        Frame(file, call.rpartition("(")[0].rpartition("/")[2].partition(".")[2], int(line), file.endswith("_test.go"))
        for call, file, line in _FRAME.findall(stacks.partition("\n\n")[0])
        if is_own(file) and not file.startswith((*standard, "_testmain.go"))
    )
