"""Spelling an old commit's lines as the file spells them today, after variables or functions were renamed."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Sequence
from functools import cached_property

from orgmem.code_history.lines import TELLING, Edit

_MAX_RENAMED = 2
_NAME = re.compile(r"(?<![\w\"])[^\W\d]\w*")
_WITHOUT_WORDS = str.maketrans("", "", string.ascii_letters + string.digits + "_")


class Respeller:
    """Knows some `present` lines of a file, and the `text` that the file had before the change."""

    def __init__(self, present: Iterable[str], text: str) -> None:
        self._present = set(present)
        self._text = text
        self._by_outline: dict[str, list[str]] = {}
        for line in self._present:
            self._by_outline.setdefault(line.translate(_WITHOUT_WORDS), []).append(line)

    def respelt(self, edits: Sequence[Edit]) -> Sequence[Edit]:
        """Return a fix's edits with the names that the present lines have in their place."""
        renames: dict[str, str] = {}
        for line in (line for edit in edits for line in edit.added):
            if len(line) >= TELLING and line not in self._present:
                for candidate in self._by_outline.get(line.translate(_WITHOUT_WORDS), ()):
                    renames |= self._renames_between(line, candidate)
        if not renames:
            return edits

        def respell(lines: list[str]) -> list[str]:
            return [_NAME.sub(lambda name: renames.get(name[0], name[0]), line) for line in lines]

        return [edit._replace(removed=respell(edit.removed), added=respell(edit.added)) for edit in edits]

    def _renames_between(self, old: str, new: str) -> dict[str, str]:
        """Return the renames that turn one line into another, if the old line is no longer in the file."""
        if _NAME.split(old) != _NAME.split(new):
            return {}
        pairs = set(zip(_NAME.findall(old), _NAME.findall(new), strict=True))
        renames = {old_name: new_name for old_name, new_name in pairs if old_name != new_name}
        unchanged = {old_name for old_name, new_name in pairs if old_name == new_name}
        is_consistent = len(renames) + len(unchanged) == len(pairs) and unchanged.isdisjoint(
            [*renames, *renames.values()]
        )
        if not is_consistent or len(renames) > min(_MAX_RENAMED, len(unchanged)):
            return {}
        # Where the old line still stands, the present one is only like it.
        is_still_there = re.sub(r"\W", "", old) in self._letters
        return {} if is_still_there else renames

    @cached_property
    def _letters(self) -> str:
        return re.sub(r"\W", "", self._text)
