"""What replies hold, for the OpenAPI document. The tests check real replies against it."""

from typing import Annotated, Any, Literal

from pydantic import Field

import orgmem
from orgmem.personal.worth import RecentHelp
from orgmem.records.models import Episode, Knowledge, Procedure
from orgmem.web.schemas import Result, schema, schema_of

Record = Annotated[Episode | Knowledge | Procedure, Field(discriminator="type")]
Kind = Literal["episode", "knowledge", "procedure"]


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
    after_commits: bool = Field(description="It is a weak match, or a failure that nobody has explained.")


Commit = schema_of(orgmem.Fix)


class MemoryResult(Result):
    """The lists run parallel to `memories`."""

    memories: list[Record]
    total_found: int
    query_time: float = Field(description="In milliseconds.")
    scores: list[float]
    excerpts: list[Excerpt]
    fixes: list[Commit]  # type: ignore[valid-type]
    undated: int = Field(0, description="How many matches `since` or `until` left out for having no date.")


class Related(MemoryResult):
    reasons: list[str]


class Added(Result):
    id: str
    path: str
    duplicates: list[str] = Field(description="The ids of records that say nearly the same.")
    repeated: bool = Field(description="An earlier request with this Idempotency-Key wrote it, and this one nothing.")


class Backlink(Result):
    id: str
    title: str


class Backlinks(Result):
    records: list[Backlink]


class TextNode(Result):
    text: str


class Element(Result):
    tag: str
    children: list["Element | TextNode"]
    href: str | None = None
    start: int | None = None


class Offered(Result):
    id: str
    seen: int


class Rejected(Result):
    rejected: list[str]


class Cleared(Result):
    cleared: list[str]


class Recurring(Result):
    id: str
    title: str
    seen: int
    last_seen: str | None
    flaky: bool
    after_lesson: int


class FlakyRank(Result):
    test: str
    times: int
    last_seen: str
    episode: str


class Returns(Result):
    fixed: int
    returned: int


class Doubtful(Result):
    id: str
    title: str
    kind: Kind
    confidence: float
    decayed: float
    age_days: float
    stale: bool
    disputed: bool


class BrokenFile(Result):
    id: str = Field(description="What `/memories/{id}/file` knows it by. Empty if it is no record's file.")
    problem: str


class _Counts(Result):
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
    total_recurring: int
    total_tags: int
    returned_after_lesson: list[Recurring]
    returns: dict[Literal["withLesson", "withoutLesson"], Returns]
    flaky_tests: list[FlakyRank]
    total_flaky_tests: int
    signals: int
    broken_files: int
    broken: list[BrokenFile] = Field(description="The first twenty.")
    attention: list[Doubtful]
    inbox: int | None = Field(None, description="How many items wait. Absent for the read-only token.")


def _described(kind: Any, description: str, default: Any = ...) -> tuple[Any, Any]:
    return kind, Field(default, description=description)


RecordFile = schema_of(orgmem.RecordFile)
Settings = schema_of(
    orgmem.Settings,
    problems=_described(list[dict[str, Any]], "Faults in the file: `path`, `line`, `field`, `severity`, `message`."),
)
ContextBlock = schema_of(orgmem.ContextBlock)
Saved = schema_of(orgmem.Saved)
History = schema("History", revisions=list[orgmem.Revision])
schema_of(orgmem.Deleted, commit=str | None)
DeletedRecords = schema("DeletedRecords", deleted=list[orgmem.Deleted])
Draft = schema("Draft", text=str)
Sightings = schema("Sightings", sightings=list[str])
Embedding = schema("Embedding", running=bool, done=int, total=int)
Curve = schema("Curve", points=list[orgmem.CurvePoint])
schema_of(orgmem.Edge, source=(str, Field(alias="from")), target=None, to=str)
Graph = schema_of(orgmem.Graph)
Stats = schema(
    "Stats",
    _Counts,
    unanswered=_described(list[orgmem.PastQuery] | None, "Only for the link that `serve --private` prints.", None),
    recent_help=_described(RecentHelp | None, "The host's own counts. Absent for the read-only token.", None),
    total_unanswered=_described(int | None, "`unanswered` has the first ten.", None),
)


class SkippedGuard(Result):
    id: str
    reason: str


schema_of(orgmem.Tip, repository=(str, ""))
Advice = schema(
    "Advice",
    advice=list[orgmem.Tip],
    violations=list[orgmem.Violation],
    skipped_guards=list[SkippedGuard],
    left_out=int,
    undoes=list[orgmem.Undo],
    earlier_fixes=list[orgmem.EarlierFix],
    fixes=list[orgmem.Fix],
    unchecked=list[orgmem.Unchecked],
)
Fixes = schema("Fixes", fixes=list[orgmem.Fix])
ImportReport = schema_of(orgmem.ImportReport)
schema_of(
    orgmem.FailureReport,
    **dict.fromkeys(("root_cause", "prevention"), str | None),
    fixed_by=list[str],
    pointers=None,
    like_fixed_by=None,
    advice=list[str],
)
EventReport = schema_of(
    orgmem.EventReport,
    **dict.fromkeys(("outcome", "note"), str | None),
    pointers=None,
    runs=None,
    advice=list[str],
    proposed=_described(list[str], "The procedures that apply. The server starts none."),
    failed_checks=_described(list[str], "A `before_` event passes only if this is empty. The server runs no check."),
    why_failed=_described(list[str], "The reasons for `failedChecks`."),
    elsewhere=_described(list[orgmem.Tip], "What other repositories know, if anything.", []),
)

InboxItem = schema_of(
    orgmem.InboxItem,
    proposals=_described(list[dict[str, Any]], "Each has an `action`: add, update or feedback."),
    proposed_by=str | None,
    error=str | None,
)
Inbox = schema("Inbox", items=list[orgmem.InboxItem])
Plan = schema(
    "Plan",
    writes=_described(list[dict[str, Any]], "Shaped as proposals. `repeats` names a record that gains evidence."),
    staying=_described(int, "How many proposals of other kinds the item keeps."),
    version=str,
)
Promoted = schema("Promotion", id=str, records=list[orgmem.Promoted])

Turn = schema_of(orgmem.Turn)
Checkpoint = schema_of(orgmem.Checkpoint)
RolledBack = schema_of(orgmem.RolledBack)
Conversation = schema_of(orgmem.Conversation, base=schema_of(orgmem.Session), session=None)
Sessions = schema(
    "Sessions",
    sessions=list[orgmem.Session],
    turns=_described(list[orgmem.Turn], "Those that match `q`, best first."),
)
