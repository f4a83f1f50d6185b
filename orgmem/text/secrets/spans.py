"""Positions in a text."""

from __future__ import annotations

from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


class Secret(NamedTuple):
    """Where a secret stands, and what to call it in a notice."""

    start: int
    end: int
    kind: str
