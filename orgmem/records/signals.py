"""Signals: small files, never edited, that each say one thing about a record.

Automatic writers add signals instead of changing records, so branches cannot conflict.
"""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from orgmem.records.fields import Data, Id, Model, Share, Texts, Time, Word, Words, one_of
from orgmem.records.models import Source, Support

SignalKind = Literal["seen", "fixed", "flaky", "supported", "contradicted", "executed"]


class Signal(Model):
    """`supported`, `contradicted` and `executed` are verdicts, and name the `episode` or `run` behind them."""

    record: Id
    kind: Annotated[SignalKind, one_of(SignalKind)]
    timestamp: Time
    episode: Word | None = None
    run: Word | None = None
    support: Annotated[Support, one_of(Support)] | None = None
    relevance: Share | None = None
    commits: Words = Field(default_factory=list)
    subjects: Texts = Field(default_factory=list)  # of the commits, which a later clone may not have
    lines: Texts | None = None  # for each commit, or else for an uncommitted fix, digests of the lines that it changed
    closes: Words = Field(default_factory=list)  # the red runs that a green one answers
    tests: Texts | None = None  # of a sighting, unless they are the episode's own
    paths: Texts | None = None  # that a fix changed
    recognised_by: Data = None  # further symptoms of the episode's cause
    after_lesson: bool | None = None
    source: Source | None = None

    @model_validator(mode="after")
    def _verdict_names_its_origin(self) -> Self:
        if self.kind in ("supported", "contradicted") and not (self.episode or self.run):
            raise ValueError("a verdict needs an `episode` or a `run`")
        return self
