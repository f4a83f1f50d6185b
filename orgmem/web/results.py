"""What replies hold, for the OpenAPI document. The tests check real replies against it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from orgmem.records.models import Episode, Knowledge, Procedure

Record = Annotated[Episode | Knowledge | Procedure, Field(discriminator="type")]
Kind = Literal["episode", "knowledge", "procedure"]


class Result(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Problem(Result):
    field: str | None
    message: str
    line: int | None


class Failure(Result):
    error: str
    problems: list[Problem]


class Me(Result):
    project: str
    version: str
    can_write: bool
    private: bool


class Highlighted(Result):
    text: str
    highlights: list[tuple[int, int]] = Field(description="The start and end of each match, in code points.")


class Passage(Highlighted):
    field: str


class Excerpt(Result):
    title: Highlighted
    passage: Passage | None


class MemoryResult(Result):
    """The lists run parallel to `memories`."""

    memories: list[Record]
    total_found: int
    query_time: float = Field(description="In milliseconds.")
    scores: list[float]
    excerpts: list[Excerpt]


class Related(MemoryResult):
    reasons: list[str]


class Added(Result):
    id: str
    path: str
    duplicates: list[str] = Field(description="The ids of records that say nearly the same.")


class RecordFile(Result):
    path: str
    text: str
    version: str


class Change(Result):
    field: str
    old: Any
    new: Any


class Revision(Result):
    revision: str
    commit: str | None
    author: str
    date: str | None
    message: str
    action: Literal["created", "changed", "moved", "merged", "deleted", "restored"]
    path: str
    moved_from: str | None
    changes: list[Change]
    problem: str | None


class History(Result):
    revisions: list[Revision]


class CurvePoint(Result):
    date: str
    confidence: float
    cause: Literal["stated", "supported", "contradicted", "present", "projected"]


class Curve(Result):
    points: list[CurvePoint]


class TextNode(Result):
    text: str


class Element(Result):
    tag: str
    children: list["Element | TextNode"]
    href: str | None = None
    start: int | None = None


class Node(Result):
    id: str
    kind: Kind
    subtype: str | None
    title: str
    status: str


class Edge(Result):
    source: str = Field(alias="from")
    to: str
    kind: Literal["related", "supersededBy", "supports", "contradicts"]


class Graph(Result):
    nodes: list[Node]
    edges: list[Edge]
    left_out: int


class Tip(Result):
    id: str
    why: str
    group: str
    title: str
    lesson: list[str]
    confidence: float
    stale: bool
    disputed: bool
    path: str


class Violation(Result):
    id: str
    path: str
    line: int


class SkippedGuard(Result):
    id: str
    reason: str


class Advice(Result):
    advice: list[Tip]
    violations: list[Violation]
    skipped_guards: list[SkippedGuard]
    left_out: int


class ContextBlock(Result):
    text: str
    tokens: int
    ids: list[str]
    left_out: int


class Resolved(Result):
    id: str
    title: str
    commits: list[str]
    flaky: bool


class Weighed(Result):
    id: str
    supports: bool


class EventReport(Result):
    event: str
    outcome: str | None
    episode: str | None
    title: str
    fingerprint: str | None
    seen: int
    first_seen: str | None
    excerpt: str
    failed_tests: list[str]
    root_cause: str | None
    prevention: str | None
    fixed_by: list[str]
    flaky: bool
    after_lesson: bool
    advice: list[str]
    proposed: list[str] = Field(description="The procedures that apply. The server starts none.")
    resolved: list[Resolved]
    weighed: list[Weighed]
    failed_checks: list[str] = Field(description="For a `before_` event: procedures set for it that last failed.")
    written: list[str]
    dry_run: bool
    note: str | None


class InboxItem(Result):
    id: str
    text: str
    origin: dict[str, str]
    created_at: str
    seen: int
    proposals: list[dict[str, Any]] = Field(description="Each has an `action`: add, update or feedback.")
    proposed_by: str | None
    error: str | None


class Inbox(Result):
    items: list[InboxItem]


class Offered(Result):
    id: str
    seen: int


class Rejected(Result):
    rejected: list[str]


class PromotedRecord(Result):
    id: str
    action: Literal["added", "seen", "supported", "contradicted", "updated"]
    path: str


class Promoted(Result):
    id: str
    records: list[PromotedRecord]


class Turn(Result):
    session: str
    number: int
    role: str
    text: str
    created_at: str


class Checkpoint(Result):
    id: int
    label: str | None
    turn_count: int
    automatic: bool
    created_at: str


class RolledBack(Result):
    restored: Checkpoint
    undo: Checkpoint


class Session(Result):
    name: str
    turn_count: int
    summarised: int
    created_at: str
    used_at: str
    expires_at: str | None


class Sessions(Result):
    sessions: list[Session]
    turns: list[Turn] = Field(description="Those that match `q`, best first.")


class Conversation(Session):
    summary: str
    turns: list[Turn]
    state: Any
    checkpoints: list[Checkpoint]


class Cleared(Result):
    cleared: list[str]


class Recurring(Result):
    id: str
    title: str
    seen: int
    last_seen: str | None
    flaky: bool
    after_lesson: int


class Doubtful(Result):
    id: str
    title: str
    kind: Kind
    confidence: float
    decayed: float
    age_days: float
    stale: bool
    disputed: bool


class PastQuery(Result):
    text: str
    times: int
    total_found: int | None
    asked_at: str


class Stats(Result):
    total: int
    total_episodes: int
    total_semantic: int
    total_procedural: int
    last_week_added: int
    episode_types: dict[str, int]
    categories: dict[str, int]
    statuses: dict[str, int]
    top_tags: dict[str, int]
    mean_confidence: float | None
    stale: list[str]
    disputed: list[str]
    recurring: list[Recurring]
    returned_after_lesson: list[Recurring]
    signals: int
    broken_files: int
    attention: list[Doubtful]
    inbox: int | None = Field(None, description="How many items wait. Absent for the read-only token.")
    unanswered: list[PastQuery] | None = Field(None, description="Only for the link that `serve --private` prints.")


class Settings(Result):
    values: dict[str, str | int]
    defaults: dict[str, str | int]
    version: str
