"""Turns a log into the text that a person saw on the terminal."""

import re

LONGEST_LINE = 2000
_SAMPLE = 8192
_CONTROLS = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])

_ESCAPE = re.compile(r"\x1b(?:\[8mha:[^\x1b\n]*|\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07?|[()][0-9A-B]|[=>78M\\]|)")
# GitHub (with the job and step that `gh run view --log` puts first), GitLab with its stream number, and Jenkins.
_STAMP = re.compile(
    r"\n(?:(?:[^\t\n]++\t[^\t\n]++\t)?\ufeff?\[?\d{4}-\d\d-\d\dT[\d:.]++Z\]?(?: \d\d[OE]\+?)?"
    r"|\[?\d\d:\d\d:\d\d\]?(?= )) ?"
)


def is_binary(block: bytes) -> bool:
    """Tell whether a block is binary.

    Stray NULs, as a crash leaves them, do not make a log binary; a spread of other control bytes does.
    """
    samples = (block[:_SAMPLE].replace(b"\0", b""), block[-_SAMPLE:].replace(b"\0", b""))
    return all(not part or len(part) - len(part.translate(None, _CONTROLS)) > 1 + len(part) / 40 for part in samples)


def with_newlines(text: str) -> str:
    """Split a block into lines.

    What a carriage return overwrote is kept as a line: it may be the error, and progress is dropped as noise.
    """
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def plain(lines: list[str]) -> list[str]:
    """Return the lines without colours and CI time stamps, and no longer than is useful."""
    text = _ESCAPE.sub("", "\n".join(["", *[line[:LONGEST_LINE] for line in lines]]))
    return _STAMP.sub("\n", text).split("\n")[1:]
