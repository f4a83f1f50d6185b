"""Guards: patterns that flag a line which repeats a known mistake.

They come from the repository, so both compiling and matching are bounded.
"""

from __future__ import annotations

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.globs import covers
from orgmem.records.kinds import Flat
from orgmem.records.plain import plain
from orgmem.text.quoting import redacted_lines

if TYPE_CHECKING:
    from regex import Pattern

    from orgmem.git.diffs import Line

GUARD_SECONDS = 0.5
_SECONDS_PER_LINE = 0.000_05  # so that a sound pattern gets through a change of any size
_MAX_PATTERN = 2_000
_MAX_UNROLLED = 50_000
_SHOWN_CHARACTERS = 200
_REPEAT = re.compile(r"(\)?)(?:\{(\d+)|\+)")
_VERBOSE = re.compile(r"\(\?[a-zA-Z01]*x")
_FULL_CASE_FOLDING = re.compile(r"\(\?[a-zA-Z01]*(?:f|V1)")
_FOLDED_BRANCHES = 100  # under full case folding, a set becomes about this many alternatives


class Violation(NamedTuple):
    """A line that a record's guard flags."""

    id: str
    path: str
    line: int
    text: str

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


class GuardReport(NamedTuple):
    """`skipped` says, by record, why its guard did not run to the end."""

    violations: list[Violation]
    skipped: dict[str, str]


def guarded_records(catalog: Catalog) -> list[Flat]:
    """Return the active records that have a guard."""
    return list(catalog.records.guarded())


def guarded_globs(record: Flat) -> list[str]:
    """Return where a guard looks. With no globs it looks everywhere."""
    return list(record["guard"].get("paths") or record["paths"])


def watches(record: Flat, path: str) -> bool:
    """Tell whether a record's guard looks at this file."""
    globs = guarded_globs(record)
    return not globs or covers(globs, path)


def is_store_file(path: str) -> bool:
    """Tell whether a path is in a store, where no guard looks. A record quotes the mistake that it warns of."""
    return "/.claude/memory/" in "/" + path.replace("\\", "/")


def check_files(
    records: Iterable[Flat], files: Mapping[str, Sequence[Line]], *, seconds: float = GUARD_SECONDS
) -> GuardReport:
    """Run these records' guards, each for about `seconds` at most. A bad guard stops no other."""
    report = GuardReport([], {})
    files = {path: lines for path, lines in files.items() if lines and not is_store_file(path)}
    for record in records:
        watched = {path: lines for path, lines in files.items() if watches(record, path)}
        try:
            for violation in _flagged(record, watched, seconds) if watched else ():
                report.violations.append(violation)
        except ValueError as error:
            report.skipped[record["id"]] = str(error)
    report.violations.sort(key=lambda violation: (violation.path, violation.line))
    return report._replace(violations=list(_without_secrets(report.violations, files)))


def _without_secrets(violations: Iterable[Violation], files: Mapping[str, Sequence[Line]]) -> Iterator[Violation]:
    """Yield the violations, each quoting the redacted line instead if its line holds a secret."""
    for path, in_file in groupby(violations, key=lambda violation: violation.path):
        redacted = redacted_lines(line for _, line in files[path])
        changed = defaultdict(list)  # an agent's edits may give several lines one number
        for (number, line), shown in zip(files[path], redacted, strict=True):
            if shown != line:
                changed[number].append((line, shown))
        for violation in in_file:
            text = violation.text
            for line, shown in changed[violation.line]:
                if violation.text in line:
                    start = max(0, min(line.index(violation.text), len(shown) - _SHOWN_CHARACTERS))
                    text = shown[start : start + _SHOWN_CHARACTERS].strip()
            yield violation._replace(text=text)


def guard_problem(pattern: str) -> str | None:
    """Return why a pattern cannot be used, if it cannot. Slow matching shows only on real lines."""
    try:
        _compiled(pattern)
    except ValueError as error:
        return str(error)
    return None


def _flagged(record: Flat, files: Mapping[str, Sequence[Line]], seconds: float) -> Iterator[Violation]:
    pattern = _compiled(record["guard"]["pattern"])
    # Processor time, as `regex` counts it: a busy machine must not switch guards off.
    deadline = time.process_time() + seconds + _SECONDS_PER_LINE * sum(map(len, files.values()))
    garbled = ""
    for path, lines in files.items():
        for number, line in lines:
            text = line.removeprefix("\ufeff")
            try:
                left = deadline - time.process_time()
                if left <= 0:
                    raise TimeoutError
                found = pattern.search(text, timeout=min(left, seconds))
            except (TimeoutError, MemoryError, RuntimeError):
                raise ValueError(f"the pattern timed out at {path}:{number}; make it simpler") from None
            if found:
                start = 0 if found.end() <= _SHOWN_CHARACTERS else max(0, found.start() - _SHOWN_CHARACTERS // 4)
                yield Violation(record["id"], path, number, text[start : start + _SHOWN_CHARACTERS].strip())
            elif "\ufffd" in text:
                garbled = garbled or f"{path}:{number}"
    if garbled and not pattern.pattern.isascii():
        raise ValueError(f"{garbled} holds characters that cannot be read; save that file as UTF-8")


def _compiled(pattern: str) -> Pattern[str]:
    """Compile a guard's pattern. Raises ValueError."""
    pattern = pattern.rstrip("\r\n")  # a YAML block ends with a line break, and no line holds one
    if not pattern.strip():
        raise ValueError("the pattern is empty")
    if len(pattern) > _MAX_PATTERN:
        raise ValueError(f"the pattern is longer than {_MAX_PATTERN:,} characters")
    if _VERBOSE.search(pattern) and "#" in pattern:  # a comment could hide a count from `_unrolled_size`
        raise ValueError(r"a verbose pattern may hold no `#`; use a YAML comment, or \x23 for the character")
    if _unrolled_size(pattern) > _MAX_UNROLLED:
        raise ValueError("the pattern repeats too much to compile; use smaller counts, or `*`")
    import regex

    try:
        return regex.compile(pattern)
    except Exception as error:  # besides `regex.error`, odd patterns raise KeyError, RecursionError and others
        raise ValueError(f"the pattern is not a valid regular expression: {error}") from None


def _unrolled_size(pattern: str) -> int:
    """Return an upper bound. Compiling has no timeout, and copies what is repeated as often as it must occur."""
    repeats = [(bool(group), int(least or 1)) for group, least in _REPEAT.findall("".join(pattern.split()))]
    flat = len(pattern) + sum(least for on_group, least in repeats if not on_group)
    flat *= _FOLDED_BRANCHES if _FULL_CASE_FOLDING.search(pattern) else 1
    return flat * math.prod(least + 1 for on_group, least in repeats if on_group)
