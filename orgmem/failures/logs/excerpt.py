"""Chooses the lines of a log that say why it failed."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from orgmem.failures.logs.clues import Kind
from orgmem.text.lines import printable, shorten

MOST_LINES = 30
WIDTH = 300
_BEFORE, _AFTER, _ENDING = 2, 5, 6
_WEIGHTS = {Kind.HINT: 1.0, Kind.SUMMARY: 2.0, Kind.ERROR: 4.0, Kind.CAUSE: 8.0, Kind.TEST: 10.0}
# A clue this many lines before the end counts half.
_HALF_DISTANCE = 200
# A clue that scores less is worth less than more of the ending.
_STRONG = 1

_NOISE = re.compile(
    r"\W*$|\x1e|travis_(?:time|fold)|section_(?:start|end):|##\[(?:endgroup|debug)|\[Pipeline\]|\[[A-Za-z]+\][\s=-]*$"
    r"|[✓✔√]|ok\s|--- PASS|=== RUN|.*(?: PASSED\b|\.\.\. ?ok$)"
    r"|Done\. Your build exited|(?:\[INFO\] )?(?:Download(?:ing|ed)|Progress)\b|[\w+/]{60,}=*$|\W*\d+%"
    r"|[^%]*\d%\s*[|(\[]"
)
NUMBERED = re.compile(r"\s*\d+\) ")
_LOCATED = re.compile(r"\s*[^\s:]+:\d+:")
_DIGITS = str.maketrans("", "", "0123456789")


class Line(NamedTuple):
    number: int
    text: str
    kind: Kind


def failing_part(lines: list[Line]) -> list[Line]:
    """Return the output of the commands that failed, where the CI system marks them; else everything."""
    part: list[Line] = []
    start = 0
    for index, line in enumerate(lines):
        if line.kind is Kind.PASSED:
            start = index + 1
        elif line.kind is Kind.EXIT:
            part += _without_echo(lines[start : index + 1])
            start = index + 1
            if line.text.startswith(("section_end", "##[error]")):
                # What follows is cleaning up, or fails only because this did.
                break
    part = part or _failed_action(lines)
    return part if any(line.kind is not Kind.EXIT and not _is_noise(line) for line in part) else lines


def _failed_action(lines: list[Line]) -> list[Line]:
    """Find the step that failed.

    A GitHub step that uses an action reports no exit code: it ends with its last error.
    """
    end = max((index for index, line in enumerate(lines) if line.text.startswith("##[error]")), default=-1) + 1
    start = max((index for index, line in enumerate(lines[:end]) if line.kind is Kind.PASSED), default=-1) + 1
    return _without_echo(lines[start:end])


def _without_echo(step: list[Line]) -> list[Line]:
    """Return the lines without a step's own script.

    GitHub opens a step with its script, whose error messages are not errors.
    """
    for index, line in enumerate(step):
        if line.text.startswith("##[group]"):
            break
        if line.text.startswith("##[endgroup]"):
            return step[index + 1 :]
    return step


def _is_noise(line: Line) -> bool:
    return line.kind < Kind.ERROR and _NOISE.match(line.text.lstrip(" \t").rstrip()) is not None


def last_words(lines: list[Line]) -> str:
    """Return the last line that is neither noise nor a bare report of failure."""
    telling = (line for line in reversed(lines) if line.kind not in (Kind.EXIT, Kind.SUMMARY) and not _is_noise(line))
    return next((line.text for line in telling), "")


def excerpt_of(lines: list[Line], headline: str) -> str:
    """Return the ending, then the surroundings of the best clues, widened while there is room."""
    chosen: dict[str, int] = {}
    for index in _by_promise(lines, headline):
        chosen.setdefault(shorten(printable(lines[index].text).rstrip(), WIDTH, at="word"), index)
        if len(chosen) == MOST_LINES:
            break
    return "\n".join(sorted(chosen, key=chosen.__getitem__))


def _by_promise(lines: list[Line], headline: str) -> Iterator[int]:
    ends = [index for index, line in enumerate(lines) if line.kind is Kind.EXIT] or [len(lines) - 1]
    strong, weak = _anchors(lines, ends)
    yield from islice((index for index, line in enumerate(lines) if line.text == headline), 1)
    for reach in (1, 2, 5):
        # Later commands often fail only because the first did, so its ending gets more room.
        yield from _readable(lines, range(ends[0], -1, -1), _ENDING * reach)
        yield from _surroundings(lines, strong, reach)
        yield from _readable(lines, range(ends[0], -1, -1), 2 * _ENDING * reach)
        yield from _readable(lines, range(ends[-1], -1, -1), _ENDING * reach)
        yield from _surroundings(lines, weak, reach)


def _surroundings(lines: list[Line], anchors: list[int], reach: int) -> Iterator[int]:
    for anchor in anchors:
        yield from _readable(lines, range(anchor, len(lines)), 1 + _AFTER * reach)
        yield from _readable(lines, range(anchor - 1, -1, -1), _BEFORE * reach)


def _readable(lines: list[Line], indexes: Iterable[int], count: int) -> Iterator[int]:
    return islice((index for index in indexes if not _is_noise(lines[index])), count)


def _weight(line: Line) -> float:
    if line.kind is Kind.ERROR and NUMBERED.match(line.text):
        return _WEIGHTS[Kind.TEST]
    if line.kind is Kind.HINT and _LOCATED.match(line.text):
        # Linters fail a build with warnings.
        return _WEIGHTS[Kind.SUMMARY]
    return _WEIGHTS[line.kind]


def _anchors(lines: list[Line], ends: list[int]) -> tuple[list[int], list[int]]:
    """Return the strong clues and the weak, best first. A line that the log keeps repeating is probably routine."""
    shapes = {index: line.text.translate(_DIGITS)[:60] for index, line in enumerate(lines) if line.kind in _WEIGHTS}
    repeats = Counter(shapes.values())

    def score(index: int) -> float:
        end = ends[min(bisect(ends, index), len(ends) - 1)]
        distance = abs(lines[end].number - lines[index].number)
        return _weight(lines[index]) / (1 + distance / _HALF_DISTANCE) / math.pow(repeats[shapes[index]], 0.3)

    scores = {index: score(index) for index in shapes}
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_LINES]
    strong = [index for index in best if scores[index] >= _STRONG]
    return strong, best[len(strong) :]
