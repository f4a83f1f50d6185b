"""What requests hold. A field that is unknown or of the wrong type is refused."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from orgmem.inbox.inbox import MAX_CHARACTERS
from orgmem.personal.sessions.arguments import MAX_NAME, MAX_ROLE, MAX_TEXT
from orgmem.records.kinds import MAX_RECORD_BYTES
from orgmem.search.query import MAX_QUERY_CHARACTERS

MAX_RESULTS = 1_000

Line = Annotated[str, Field(max_length=2_000)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Names = Annotated[list[Name], Field(max_length=100)]
Paths = Annotated[list[Line], Field(max_length=5_000, description="Relative to the project. Matched, never opened.")]
IdOrLabel = Annotated[
    Name, BeforeValidator(lambda value: str(value) if type(value) is int else value, json_schema_input_type=Name | int)
]


class Body(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)


class FileText(Body):
    text: str = Field(max_length=MAX_RECORD_BYTES, description="The whole file, as YAML.")


class Edit(Body):
    base: str = Field(max_length=MAX_RECORD_BYTES, description="The file's text as it was when the edit began.")
    edit: str | dict[str, Any] = Field(description="The file's new text, or changes as for PATCH.")
    choices: dict[str, Literal["mine", "theirs", "both"]] = Field({}, description="By the keys of `conflicts`.")


class EvidenceBody(Body):
    episode: Name
    supports: bool = True


class OtherFailure(Body):
    id: Name


class Work(Body):
    task: str = Field("", max_length=MAX_QUERY_CHARACTERS, examples=["rotate the signing key"])
    paths: Paths = []
    diff: str | None = Field(None, description="A unified diff.")
    limit: int = Field(10, ge=0, le=MAX_RESULTS)


class Commits(Body):
    revisions: list[str] = Field(min_length=1, max_length=100, examples=[["HEAD"]])
    dry_run: bool = False


class Happening(Body):
    """The branch and the commit default to those of the server's checkout."""

    name: Name = Field(pattern=r"\S", examples=["failure"], description="failure, success, deployment, or your own.")
    description: Line = ""
    outcome: Literal["", "failure", "success"] = Field("", description="For a name that does not say which.")
    log: str | None = Field(None, description="The log's text.")
    job: Line = ""
    branch: Line = ""
    commit: Line = ""
    url: Line = ""
    environment: Line = ""
    paths: Paths = []
    tags: Names = []
    records: Names = Field([], description="Knowledge and procedures that the outcome supports or contradicts.")
    dry_run: bool = False


class Note(Body):
    text: str = Field(min_length=1, max_length=MAX_CHARACTERS, examples=["The deploy failed: no region was set"])
    by: Line = ""
    url: Line = ""


class Correction(Body):
    text: str = Field(min_length=1, max_length=MAX_CHARACTERS)


class Choices(Body):
    type: Literal["episode", "knowledge", "semantic", "procedure", "procedural"] | None = None
    tags: Names = []
    private: bool = False
    without: list[int] = Field([], max_length=1_000, description="The positions of proposals to drop, from 0.")


class Promotion(Choices):
    version: Name | None = Field(None, description="A preview's. If the result would now differ, the reply is 409.")


class NewTurn(Body):
    text: str = Field(min_length=1, max_length=MAX_TEXT)
    role: str = Field("user", min_length=1, max_length=MAX_ROLE)


class NewCheckpoint(Body):
    label: Name | None = None
    state: Any = Field(None, description="Any JSON value. Without one, the session keeps the state it has.")


class RollbackTarget(Body):
    checkpoint: IdOrLabel | None = Field(None, description="An id or a label; by default the newest.")
