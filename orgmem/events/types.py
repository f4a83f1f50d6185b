"""Something that happened in a project, and what orgmem made of it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple

from orgmem.records.plain import plain

if TYPE_CHECKING:
    from orgmem.advice.advise import Tip
    from orgmem.code_history.results import Undo
    from orgmem.failures.logs.reader import LogSummary
    from orgmem.procedures.guide import RunReport

File = str | os.PathLike[str]


@dataclass(frozen=True)
class ProjectEvent:
    """Only `name` is needed. What is left out comes from the payload, then the CI system, then git."""

    name: str
    """`failure`, `success`, `deployment`, or any name that the triggers use."""
    description: str = ""
    outcome: str = ""
    """`failure` or `success`, for a name that does not say which."""
    log: File | BinaryIO | LogSummary | None = None
    junit: Sequence[File] = ()
    """Reports, folders of them, or globs."""
    payload: File | Mapping[str, Any] | None = None
    """A GitHub event, or an object with these fields."""
    command: str = ""
    exit_code: int | None = None
    job: str = ""
    branch: str = ""
    commit: str = ""
    url: str = ""
    environment: str = ""
    paths: Sequence[str] = ()
    tags: Sequence[str] = ()
    records: Sequence[str] = ()
    """The ids of knowledge and procedures that this outcome supports or contradicts."""
    started: float | None = None
    """When the command began, in Unix time. A report that is older is another run's."""
    automatic: bool = False
    """It was observed, as by `capture`, and not reported by anyone. Outside CI it is then private by default."""


class Pointer(NamedTuple):
    """A record worth reading now. `role` is `lesson`, `runbook`, `like`, `similar` or `proposed`."""

    id: str
    title: str
    role: str
    detail: str = ""


class Resolved(NamedTuple):
    """A failure that a green run ended: fixed by these commits, or flaky."""

    id: str
    title: str
    commits: tuple[str, ...]
    flaky: bool


class Weighed(NamedTuple):
    """A record that the outcome supported or contradicted."""

    id: str
    supports: bool


class AddedBy(NamedTuple):
    """The fix that added a failing test."""

    commit: str
    subject: str
    reason: str = ""


@dataclass
class FlakyTest:
    """A test that failed and then passed on a retry. `times` counts this one too."""

    test: str
    episode: str | None
    times: int


@dataclass
class FailureReport:
    """One cause in a red run. It has no `tests` if the build stopped before them."""

    tests: list[str]
    verdict: Literal["known", "likely", "new"]
    episode: str | None = None
    like: str | None = None
    why: str = ""
    flaky: bool = False
    flaky_times: int = 0
    on_default_branch: bool | None = None  # None where there is no default branch
    added_by: AddedBy | None = None
    title: str = ""
    seen: int = 1
    first_seen: str | None = None
    root_cause: str = ""
    cause_from: str | None = None  # the commit whose message gives `root_cause`, while nobody has written one
    prevention: str = ""
    fixed_by: dict[str, str] = field(default_factory=dict)  # subjects by commit; by "" if this clone has none
    after_lesson: bool = False
    outdated: str = ""  # which names in its cause and prevention have left the code
    pointers: list[Pointer] = field(default_factory=list)
    like_fixed_by: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        fields = plain(self, blank_as_null=("root_cause", "prevention"), without=("pointers", "like_fixed_by"))
        return fields | {
            "fixedBy": list(filter(None, self.fixed_by)),
            "advice": [pointer.id for pointer in self.pointers],
        }


@dataclass
class EventReport:
    """`episode` is None if nothing was recorded or recognised; `seen` counts this occurrence too.

    A red run has `failures`, known ones first, and `episode` and `seen` are those of the first. Any other event that
    is recorded has a `title`.
    """

    event: str
    outcome: str = ""
    dry_run: bool = False
    note: str = ""
    episode: str | None = None
    title: str = ""
    fingerprint: str | None = None
    seen: int = 0
    excerpt: str = ""
    failed_tests: list[str] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    resolved: list[Resolved] = field(default_factory=list)
    weighed: list[Weighed] = field(default_factory=list)
    runs: list[RunReport] = field(default_factory=list)
    failed_checks: list[str] = field(default_factory=list)  # the procedures and files that fail a `before_` event
    written: list[str] = field(default_factory=list)
    elsewhere: list[Tip] = field(default_factory=list)  # from other repositories
    failures: list[FailureReport] = field(default_factory=list)
    flaky_tests: list[FlakyTest] = field(default_factory=list)
    undoes: list[Undo] = field(default_factory=list)  # the past fixes that a red run's change undoes
    why_failed: list[str] = field(default_factory=list)  # the reasons for `failed_checks`, as sentences
    private: bool = False  # the episodes that it recorded are kept out of git

    @property
    def advice(self) -> list[str]:
        return list(dict.fromkeys(pointer.id for pointer in self.pointers))

    def to_dict(self) -> dict[str, Any]:
        left_out = ("pointers",) if self.elsewhere else ("pointers", "elsewhere")
        fields = plain(self, blank_as_null=("outcome", "note"), without=left_out)
        proposed = [pointer.id for pointer in self.pointers if pointer.role == "proposed"]
        leading = {key: fields[key] for key in ("event", "outcome", "episode")}
        return leading | fields | {"advice": self.advice, "proposed": proposed}
