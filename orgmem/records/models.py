"""Episodes, knowledge and procedures, in their flat shape."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from orgmem.records.fields import Data, Flag, Id, Model, Share, Text, Texts, Time, Word, Words, as_list, one_of
from orgmem.records.kinds import Category, EpisodeType, Status
from orgmem.records.text import title_of
from orgmem.records.trust import DEFAULT_CONFIDENCE, DEFAULT_RELEVANCE

Support = Literal["positive", "negative"]
TriggerType = Literal["manual", "automatic", "hybrid"]
Priority = Literal["high", "medium", "low"]


class Source(Model):
    """Who or what wrote a record."""

    by: Text | None = None
    url: Text | None = None
    path: Text | None = None
    updated_by: Text | None = None


class Guard(Model):
    """A pattern that, added to these paths, repeats the mistake."""

    pattern: Text
    paths: Texts = Field(default_factory=list)

    bare_field = "pattern"


class Evidence(Model):
    """An episode or a run that speaks for or against a record. Only later verdicts carry a date."""

    episode: Word | None = None
    run: Word | None = None
    relevance: Share = DEFAULT_RELEVANCE
    support: Annotated[Support, one_of(Support)] = "positive"
    date: Time | None = None

    bare_field = "episode"

    @model_validator(mode="after")
    def _names_its_origin(self) -> Self:
        if not (self.episode or self.run):
            raise ValueError("needs an `episode` (or a `run`)")
        return self


class Context(Model):
    task: Text = ""
    agents: Words = Field(default_factory=list)
    requirements: Words = Field(default_factory=list)
    environment: Text | None = None

    bare_field = "task"


class Event(Model):
    description: Text = ""
    trigger: Text = ""
    outcome: Text = ""
    duration: Text | None = None

    bare_field = "description"


class Learning(Model):
    root_cause: Text | None = None
    prevention: Text | None = None
    applicable: Text | None = None


class Trigger(Model):
    condition: Text = ""
    type: Annotated[TriggerType, one_of(TriggerType)] = "manual"
    priority: Annotated[Priority, one_of(Priority)] = "medium"

    bare_field = "condition"


class Step(Model):
    step: int = 0
    action: Text
    agent: Text = ""
    input: Text | None = None
    output: Text | None = None
    validation: Text | None = None
    estimated_time: Text | None = None
    run: Text | None = None
    check: Text | None = None

    bare_field = "action"


class Rollback(Model):
    condition: Text = ""
    action: Text = ""
    run: Text | None = None
    check: Text | None = None

    bare_field = "action"


class BaseRecord(Model):
    """What the three kinds share. `id` may be left empty for `Memory.add` to choose."""

    id: Id = ""
    confidence: Share = DEFAULT_CONFIDENCE
    stated_confidence: Share | None = None
    tags: Words = Field(default_factory=list)
    related: Words = Field(default_factory=list)
    status: Annotated[Status, one_of(Status)] = "active"
    superseded_by: Word | None = None
    pinned: Flag = False
    private: Flag | None = None
    paths: Texts = Field(default_factory=list)
    source: Annotated[Source | Text | None, Field(union_mode="left_to_right")] = None
    fingerprint: Word | None = None
    guard: Guard | None = None
    body: Text | None = None
    imported: Data = None  # see `import_export/field_digests.py`
    outdated: list[dict[str, str]] | None = None  # worked out on reading, never stored

    @property
    def title(self) -> str:
        """One line that names the record."""
        return title_of(self.to_dict())


class Episode(BaseRecord):
    """Something that happened."""

    type: Literal["episode"] = "episode"
    episode_type: Annotated[EpisodeType, one_of(EpisodeType)] = "learning"
    timestamp: Time | None = None
    context: Context = Field(default_factory=Context)
    event: Event = Field(default_factory=Event)
    learning: Learning = Field(default_factory=Learning)
    failed_tests: Texts = Field(default_factory=list)
    recognised_by: Data = None  # see `symptoms.py`

    # Worked out on reading, never stored: see `view.DERIVED`.
    seen: int = 1
    last_seen: Time | None = None
    fixed_by: Words = Field(default_factory=list)
    last_fixes: list[dict[str, str | bool]] | None = None
    cause_from_fix: dict[str, str] | None = None
    flaky: bool = False
    flaky_times: int | None = None
    duplicates: Words = Field(default_factory=list)
    merged: list[str] | None = None


class Claim(BaseRecord):
    """A record that can turn out wrong, and so has evidence and an age."""

    evidence: Annotated[list[Evidence], BeforeValidator(as_list)] = Field(default_factory=list)
    last_validated: Time | None = None

    # Worked out on reading, never stored: see `view.DERIVED`.
    pending_evidence: list[Evidence] = Field(default_factory=list)
    disputed: bool = False
    stale: bool = False


class Knowledge(Claim):
    """Something that was learned."""

    type: Literal["semantic"] = "semantic"
    category: Annotated[Category, one_of(Category)] = "best-practice"
    concept: Text = ""
    definition: Text = ""
    applications: Texts = Field(default_factory=list)


class Procedure(Claim):
    """How something is done."""

    type: Literal["procedural"] = "procedural"
    name: Text = ""
    version: Word = "1.0"
    trigger: Trigger = Field(default_factory=Trigger)
    steps: Annotated[list[Step], BeforeValidator(as_list)] = Field(default_factory=list)
    rollback: Rollback | None = None
    prerequisites: Texts = Field(default_factory=list)
    last_executed: Time | None = None

    @model_validator(mode="after")
    def _number_steps(self) -> Self:
        for position, step in enumerate(self.steps, 1):
            step.step = step.step or position
        return self


Record = Episode | Knowledge | Procedure
MODELS: dict[str, type[Record]] = {"episode": Episode, "semantic": Knowledge, "procedural": Procedure}
