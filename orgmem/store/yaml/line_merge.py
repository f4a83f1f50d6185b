"""Carrying an edit over to the text as a person laid it out.

ruamel respaces, reindents and refolds a whole document when it writes. So a document is written twice, before and
after a change, and only the lines that differ between those two go into the original.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

_LINE = re.compile(r".*\n|.+")


def carry_over(original: str, before: str, after: str) -> str:
    """Return `original` with the change from `before`, its tidied form, to `after`.

    The caller must check the result.
    """
    if original == before:
        return after
    own, tidy, changed = (_LINE.findall(text) for text in (original, before, after))
    becomes, follows = _fates(tidy, changed)
    shifts: dict[int, int] = {}  # how much further in the original indents, by the tidy indentation
    merged = list(follows[-1])
    for tidy_run, own_run in _paired_runs(tidy, own):
        if tidy_run and own_run and tidy[tidy_run[0]].strip():
            shifts[_indent(tidy[tidy_run[0]])] = _indent(own[own_run[0]]) - _indent(tidy[tidy_run[0]])
        lines = [line for n in tidy_run for line in (*becomes[n], *(follows[n] if n != tidy_run[-1] else ()))]
        untouched = lines == [tidy[n] for n in tidy_run]
        merged += [own[n] for n in own_run] if untouched else _shifted(lines, shifts)
        merged += _shifted(follows[tidy_run[-1]], shifts) if tidy_run else ()
    return "".join(merged)


def _fates(old: list[str], new: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    """Return, for each old line, what it becomes and what is inserted after it. Index -1 holds what goes before all."""
    becomes = [[line] for line in old]
    follows: list[list[str]] = [[] for _ in range(len(old) + 1)]
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change == "insert":
            follows[start - 1] = new[new_start:new_end]
        elif change != "equal":
            becomes[start:end] = [new[new_start:new_end], *([] for _ in range(end - start - 1))]
    return becomes, follows


def _paired_runs(tidy: list[str], own: list[str]) -> Iterator[tuple[range, range]]:
    """Yield runs of lines that say the same in both texts, as short as they can be."""
    matcher = SequenceMatcher(None, list(map(_opening, tidy)), list(map(_opening, own)))
    starts = [(0, 0)]
    for index, own_at, size in matcher.get_matching_blocks():
        starts += [(index + n, own_at + n) for n in range(size)]
    for (index, own_at), (end, own_end) in zip(starts, [*starts[1:], (len(tidy), len(own))], strict=True):
        yield range(index, end), range(own_at, own_end)


def _opening(line: str) -> str:
    """Return what tidying leaves of a line for certain: its key if it has one, less the spaces."""
    return "".join("".join(line.partition(":")[:2]).split())


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _shifted(lines: list[str], shifts: dict[int, int]) -> list[str]:
    """Return new lines, moved as one to where the original has lines of their depth."""
    shift = shifts.get(_indent(lines[0]), 0) if lines else 0
    return [" " * (_indent(line) + shift) + line.lstrip(" ") if line.strip() else line for line in lines]
