"""What a line was before the commit that last changed it, and whether that commit changed its meaning."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from orgmem.code_history.lines import TELLING, without_trailing_comment
from orgmem.git.diffs import FileDiff, Hunk

_TOKEN = re.compile(r"\w+|[^\w\s]")
# What formatters add, drop or swap.
_LAYOUT = re.compile(r"""(?<!\w)[uU](?=["'])|["'`,;\\]|\bfinal\b""")
_NAME = re.compile(r"[^\W\d]\w*")
_MEMBER_OF_ANOTHER = re.compile(r"(?<!\bself )(?<!\bthis )\. \w+")
_ENDS_OF_STATEMENTS = (";", "{", "):")
_OPERATORS = frozenset(["&", "|", "+", "?", ".", "and", "or"])
_RESERVED = frozenset(
    "and or not in is if elif else while for return break continue true false none null nil min max any all".split()  # noqa: SIM905
)
_LARGE_FILES, _LARGE_LINES = 8, 400
_MOSTLY_ALIKE, _RELATED = 0.8, 0.5
_MAX_TOKENS = 3_000


class Counterpart(NamedTuple):
    """A line in the parent commit. It `means_the_same` if the commit only reformatted, renamed or moved it."""

    path: str
    line: int
    text: str
    means_the_same: bool


class _Token(NamedTuple):
    text: str
    row: int  # the index of its line in the hunk


class CommitDiff:
    """One commit's changes. A large one is taken for a sweep, unless it `says_fix`, so its small edits mean little."""

    def __init__(self, files: Mapping[str, FileDiff], *, is_large: bool = False, says_fix: bool = False) -> None:
        self._files = files
        lines = sum(len(hunk.added) + len(hunk.removed) for file in files.values() for hunk in file.hunks)
        self._is_sweep = not says_fix and (is_large or len(files) >= _LARGE_FILES or lines >= _LARGE_LINES)

    def counterpart(self, path: str, number: int) -> Counterpart | None:
        """Return the line that this one replaced, or None if it is new."""
        file = self._files.get(path, FileDiff())
        old_path = file.old_path or path
        for old_start, hunk in _with_old_starts(file.hunks):
            row = number - hunk.line
            if 0 <= row < len(hunk.added):
                found = self._in_hunk(hunk, row)
                if found and found[1]:
                    return Counterpart(old_path, old_start + found[0], hunk.removed[found[0]], True)
                moved = self._moved(hunk.added[row])
                is_own_old_form = moved and found and (moved.path, moved.line) == (old_path, old_start + found[0])
                if (moved and not is_own_old_form) or not found:
                    return moved
                return Counterpart(old_path, old_start + found[0], hunk.removed[found[0]], False)
        return None

    def _in_hunk(self, hunk: Hunk, row: int) -> tuple[int, bool] | None:
        """Return the row of the removed line that an added one comes from, and whether they mean the same."""
        old, new = _tokens(hunk.removed), _tokens(hunk.added)
        if old and len(old) + len(new) <= _MAX_TOKENS:
            same = self._row_before_rewrapping(old, new, row, ends_statement=_ends_statement(hunk.added[row]))
            if same is not None:
                return same, True
        likenesses = [_likeness(line, hunk.added[row]) for line in hunk.removed[:500]]
        best = max(range(len(likenesses)), key=lambda index: (likenesses[index], -abs(index - row)), default=None)
        if best is None or (likenesses[best] < _RELATED and len(hunk.removed) != len(hunk.added)):
            return None
        if likenesses[best] < _RELATED:
            return row, False
        return best, self._is_sweep and likenesses[best] >= _MOSTLY_ALIKE

    def _row_before_rewrapping(
        self, old: Sequence[_Token], new: Sequence[_Token], row: int, *, ends_statement: bool
    ) -> int | None:
        """Return the old row that most of the new `row` comes from, or None if the line gained or lost a token.

        A name that the commit renames counts as the same token. If the line `ends_statement`, the tokens that followed
        it in its old row count as lost.
        """
        matcher = SequenceMatcher(None, [token.text for token in old], [token.text for token in new], autojunk=False)
        characters_by_old_row: Counter[int] = Counter()
        last_kept = 0  # the index in `old` of the line's last token
        for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            before, after = old[old_start:old_end], new[new_start:new_end]
            offsets_in_line = [offset for offset, token in enumerate(after) if token.row == row]
            if offsets_in_line:
                if operation != "equal" and not self._is_renaming(before, after):
                    return None  # the line has a new token
                for offset in offsets_in_line:
                    characters_by_old_row[before[offset].row] += len(after[offset].text)
                    last_kept = old_start + offset
            elif operation == "delete":
                neighbours = new[max(0, new_start - 1) : new_start + 1]
                is_inside_line = all(token.row == row for token in neighbours)
                if is_inside_line or _ends_row(old, old_start, old_end, characters_by_old_row):
                    return None  # the line has lost a token
            elif operation in ("insert", "replace"):
                follows_line = new_start > 0 and new[new_start - 1].row == row
                if follows_line and not ends_statement and after[0].text in _OPERATORS:
                    return None  # the statement now goes on in the next line
        if not characters_by_old_row:
            return None
        old_row_went_on = last_kept + 1 < len(old) and old[last_kept + 1].row == old[last_kept].row
        if ends_statement and old_row_went_on:
            return None
        old_row, _ = characters_by_old_row.most_common(1)[0]
        return old_row

    def _is_renaming(self, before: Sequence[_Token], after: Sequence[_Token]) -> bool:
        if len(before) != len(after):
            return False
        return all((old.text, new.text) in self._renames for old, new in zip(before, after, strict=True))

    @cached_property
    def _renames(self) -> set[tuple[str, str]]:
        """The names that the commit replaces in several lines, and no longer writes in that file.

        A member counts only if it is replaced where it is declared too. Otherwise the code calls something else now.
        """
        found = set()
        declared = set()
        for file in self._files.values():
            pairs: Counter[tuple[str, str]] = Counter()
            still_written = {name for hunk in file.hunks for line in hunk.added for name in _NAME.findall(line)}
            for hunk in file.hunks:
                if len(hunk.removed) == len(hunk.added):
                    for old, new in zip(hunk.removed, hunk.added, strict=True):
                        replaced = _replaced_names(old, new)
                        own_names = _NAME.findall(_MEMBER_OF_ANOTHER.sub("", _key_with_spaces(old)))
                        pairs.update(replaced)
                        declared |= {pair for pair in replaced if pair[0] in own_names}
            found |= {pair for pair, lines in pairs.items() if lines > 1 and pair[0] not in still_written}
        return found & declared

    def _moved(self, text: str) -> Counterpart | None:
        """Return the same line where the commit removed it elsewhere, if it is long enough to tell."""
        key = _key_of(text)
        return self._removed_lines.get(key) if len(key) >= TELLING else None

    @cached_property
    def _removed_lines(self) -> dict[str, Counterpart]:
        found: dict[str, Counterpart] = {}
        for path, file in self._files.items():
            for old_start, hunk in _with_old_starts(file.hunks):
                for number, text in enumerate(hunk.removed, old_start):
                    found.setdefault(_key_of(text), Counterpart(file.old_path or path, number, text, True))
        return found


def _with_old_starts(hunks: Sequence[Hunk]) -> Iterator[tuple[int, Hunk]]:
    """Yield each hunk with the number that its first removed line had."""
    growth = 0
    for hunk in hunks:
        yield hunk.line - growth, hunk
        growth += len(hunk.added) - len(hunk.removed)


def _tokens(lines: Sequence[str]) -> list[_Token]:
    """Split lines into words and marks, less the layout. Brackets are layout too, since wrapping adds them."""
    found = (_Token(text, row) for row, line in enumerate(lines) for text in _key_with_spaces(line).split())
    return [token for token in found if token.text not in "(){}"]


def _ends_statement(line: str) -> bool:
    return without_trailing_comment(line).rstrip().endswith(_ENDS_OF_STATEMENTS)


def _ends_row(old: Sequence[_Token], start: int, end: int, rows: Counter[int]) -> bool:
    """Tell whether deleted tokens were cut from the end of one of the old rows that the line comes from."""
    return start > 0 and old[start].row in rows and old[start - 1].row == old[start].row and end > start


def _key_of(line: str) -> str:
    return "".join(_LAYOUT.sub("", without_trailing_comment(line)).split())


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, _key_of(first[:300]), _key_of(second[:300]), autojunk=False).ratio()


def _replaced_names(old: str, new: str) -> set[tuple[str, str]]:
    """Return the pairs of names in which two lines differ, if they differ in nothing else."""
    if _NAME.split(_key_with_spaces(old)) != _NAME.split(_key_with_spaces(new)):
        return set()
    pairs = zip(_NAME.findall(_key_with_spaces(old)), _NAME.findall(_key_with_spaces(new)), strict=True)
    return {pair for pair in pairs if pair[0] != pair[1] and _RESERVED.isdisjoint(map(str.lower, pair))}


def _key_with_spaces(line: str) -> str:
    return " ".join(_TOKEN.findall(_LAYOUT.sub(" ", without_trailing_comment(line))))
