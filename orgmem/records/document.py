"""Parsed data that remembers where it came from, so that a problem can name its line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from orgmem.errors import InvalidRecordError, Problem
from orgmem.records.kinds import MAX_DEPTH, MAX_RECORD_BYTES, Kind, fold

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

TOO_BIG = f"larger than the limit of {MAX_RECORD_BYTES // 1_000_000} MB; split it or link to the full text"
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


class Document(NamedTuple):
    data: object
    path: str = ""
    lines: Mapping[Place, int] = {}  # keys in places are folded
    kind: Kind | None = None  # what the surroundings say it is

    def items(self) -> list[Document]:
        """Return a document for each item of this list."""
        assert isinstance(self.data, list)
        lines: list[dict[Place, int]] = [{(): self.lines.get((), 1)} for _ in self.data]
        for place, line in self.lines.items():
            if place and isinstance(place[0], int):
                lines[place[0]][place[1:]] = line
        return [Document(item, self.path, own) for item, own in zip(self.data, lines, strict=True)]

    def child(self, key: str) -> Document:
        """Return the document under one key of this mapping."""
        step = fold(key)
        lines = {place[1:]: line for place, line in self.lines.items() if place[:1] == (step,)}
        return Document(self.data[key], self.path, lines)  # type: ignore[index]

    def line_of(self, place: Sequence[str | int]) -> int | None:
        """Return the line of a place, or of the nearest one around it that exists."""
        folded = tuple(step if isinstance(step, int) else fold(step) for step in place)
        return next((line for n in range(len(folded), -1, -1) if (line := self.lines.get(folded[:n]))), None)

    def problem(
        self, message: str, place: Sequence[str | int] = (), severity: Literal["error", "warning"] = "error"
    ) -> Problem:
        return Problem(message, self.path, self.line_of(place), ".".join(map(str, place)), severity)

    def check_limits(self) -> None:
        """Refuse data that is too big or too deep, before anything walks it recursively."""
        budget, pending = MAX_RECORD_BYTES, [(self.data, 1)]
        while pending:
            value, depth = pending.pop()
            budget -= len(value) if isinstance(value, str) else 1
            if not isinstance(value, str) and isinstance(value, (list, tuple, Mapping)):
                if depth > MAX_DEPTH:
                    raise InvalidRecordError([self.problem(TOO_DEEP)])
                items = [*value, *value.values()] if isinstance(value, Mapping) else value
                pending += [(item, depth + 1) for item in items]
            if budget < 0 or len(pending) > MAX_RECORD_BYTES:
                raise InvalidRecordError([self.problem(TOO_BIG)])
