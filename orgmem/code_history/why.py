"""Why code is as it is: the commits behind some lines, or the fixes that matter most in a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from orgmem.code_history.file_fixes import FileFix
from orgmem.code_history.index import Commit
from orgmem.code_history.lines import TELLING, essence_of, size_of_lines
from orgmem.code_history.origins import Traced
from orgmem.code_history.recognition import says_fix
from orgmem.code_history.results import tidied
from orgmem.errors import InvalidQueryError, NotFoundError
from orgmem.git.file_text import read_text
from orgmem.reporting import count

MAX_LINES = 500
_MAX_ORIGINS, _MAX_EARLIER, _MAX_FOR_A_FILE = 3, 3, 5
_PLACE = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?(?::\d+)?:?)?", re.DOTALL)


class Place(NamedTuple):
    """A file of the project, its lines, and the numbers of those that are asked about. With none, it is the whole."""

    path: str
    lines: list[str]
    numbers: range


def split_place(text: str) -> tuple[str, str]:
    """Split `PATH[:LINE[-LINE]]` into its path and the rest. A compiler's column after the line is dropped."""
    found = _PLACE.fullmatch(text)
    return (found[1], text[found.end(1) :]) if found else (text, "")


def place_of(project: Path, text: str) -> Place:
    """Return the place that `PATH[:LINE[-LINE]]` names. Raises NotFoundError or InvalidQueryError."""
    found = _PLACE.fullmatch(text.strip())
    if not found or "\0" in text:
        raise InvalidQueryError("Name a file, and perhaps its lines, as in src/cart.py:12-15.")
    path, first, last = found[1].replace("\\", "/").removeprefix("./"), found[2], found[3] or found[2]
    if (project / path).is_dir():
        raise InvalidQueryError(f"{path} is a folder. Name a file, or try: orgmem query --git --path {path}")
    content = read_text(project, path)
    if content is None:
        raise NotFoundError(f"There is no file {path} in {project}.")
    lines = content.removesuffix("\n").split("\n") if content else []
    if first is None:
        return Place(path, lines, range(0))
    numbers = range(int(first), int(last) + 1)
    if not numbers or numbers[0] < 1:
        raise InvalidQueryError(f"Lines count from 1, and the first comes first, as in {path}:12-15.")
    if numbers[-1] > len(lines):
        raise NotFoundError(f"{path} has {count(len(lines), 'line')} of text, so it has no line {numbers[-1]:,}.")
    if len(numbers) > MAX_LINES:
        raise InvalidQueryError(f"Ask about at most {MAX_LINES} lines, or leave them out to ask about the whole file.")
    return Place(path, lines, numbers)


def main_origins(traced: Sequence[Traced]) -> list[str]:
    """Return the commits that gave the lines their meaning, the one with most code among them first."""
    shares: Counter[str] = Counter()
    for line in traced:
        shares[line.origin.commit] += 1 + 10 * len(essence_of(line.wordings[0]))
    return [commit for commit, _ in shares.most_common(_MAX_ORIGINS)]


def earlier_fixes(traced: Sequence[Traced], fixes: Sequence[FileFix], told: Collection[str]) -> list[Commit]:
    """Return the fixes and reverts that wrote an earlier form of these lines, newest first."""
    wordings = _telling(text for line in traced for text in [*line.wordings, line.replaced])
    found: list[Commit] = []
    explained = {line for fix in fixes if fix.commit.id in told for edit in fix.edits for line in edit.added}
    for fix in sorted(fixes, key=lambda fix: (fix.commit.is_merge, -fix.commit.time)):
        edits = [edit for edit in fix.edits if wordings.intersection(edit.added)]
        lines = {line for edit in edits for line in edit.added if line in wordings}
        # What a small edit replaced is the line's form before it.
        wordings |= _telling(line for edit in edits if len(edit.removed) <= 3 for line in edit.removed)
        is_news = lines and not (fix.commit.is_merge and lines <= explained) and fix.commit.id not in told
        if is_news and (fix.commit.is_revert or says_fix(fix.commit.message)) and fix.commit not in found:
            found.append(fix.commit)
        explained |= lines
    return sorted(found, key=lambda commit: -commit.time)[:_MAX_EARLIER]


def weightiest_fixes(place: Place, fixes: Sequence[FileFix], explained: Collection[str]) -> list[Commit]:
    """Return the fixes and reverts of a file that matter most. `explained` are those that an episode names."""
    standing = _telling(place.lines)
    told: set[str] = set()
    found = []
    for fix in sorted(fixes, key=lambda fix: -_weight_of(fix, standing, explained)):
        lines = {line for edit in fix.edits for line in (*edit.added, *edit.removed)}
        if _weight_of(fix, standing, explained) > 0 and not lines <= told and fix.commit not in found:
            found.append(fix.commit)
            told |= lines
    return found[:_MAX_FOR_A_FILE]


def _weight_of(fix: FileFix, standing: set[str], explained: Collection[str]) -> float:
    """Weigh a fix by how much of it still stands, and by how much it has to tell."""
    commit = fix.commit
    is_explained = commit.id[:7] in explained
    if not (commit.is_revert or is_explained or says_fix(commit.message) or commit.tests):
        return 0.0
    put_in = {line for edit in fix.edits for line in edit.added}
    weight = 0.1 + size_of_lines(put_in & standing) / max(fix.size / 2, size_of_lines(put_in), 1)
    if commit.is_revert:
        weight += 0.8
    if is_explained:
        weight += 1.0
    if says_fix(commit.message.partition("\n")[0]):
        weight *= 2
    if len(tidied(commit.message).partition("\n")[2].strip()) > 60:
        weight *= 1.5
    if commit.tests:
        weight *= 1.2
    if commit.is_merge:
        weight *= 0.7
    return weight / (1 + fix.size / 3_000)


def _telling(lines: Iterable[str]) -> set[str]:
    return {line for line in map(essence_of, lines) if len(line) >= TELLING}
