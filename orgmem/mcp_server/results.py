"""What tools give back. Stored text appears only as JSON values, and empty fields are left out."""

import json
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from orgmem import EarlierFix, Fix, Hit, Undo
from orgmem.records.lesson import lesson_of
from orgmem.records.shapes import without_blanks
from orgmem.records.text import title_of
from orgmem.text.lines import one_line

# Claude Code refuses a result of 25,000 tokens, and a Chinese character can take more than one.
PAGE_CHARACTERS = 12_000
_FLAGS = ("disputed", "stale", "outdated", "pinned", "flaky", "private")


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Result(Shape):
    notices: list[str] = Field([], description="From orgmem itself: redactions, broken files, a missing model.")

    def given(self) -> tuple[list[str], int]:
        """Return the ids of the project's records that the result gives, and the number of its commits."""
        items = [item for value in vars(self).values() if isinstance(value, list) for item in value]
        ids = [item.id for item in items if isinstance(item, Summary) and not item.repository]
        return ids, sum(isinstance(item, PastFix | UndoneFix) for item in items)


class Summary(Shape):
    id: str
    repository: str = Field("", description="For a record from the organisation. Pass it to `get` with the id.")
    kind: str
    title: str
    subtype: str = ""
    lesson: list[str] = []
    excerpt: str = Field("", description="The text that matched, if the lesson does not show it.")
    why: str = ""
    confidence: float
    date: str = ""
    source: str = ""
    flags: list[str] = Field(
        [], description="disputed, stale, outdated, pinned, flaky, private, superseded or archived."
    )
    superseded_by: str = ""

    @classmethod
    def of(cls, hit: Hit, why: str = "") -> Self:
        record, lesson = hit.data, lesson_of(hit.data)
        excerpt = one_line(hit.passage.text) if hit.passage and (hit.passage.highlights or not lesson) else ""
        return cls(
            id=hit.id,
            repository=hit.repository,
            kind=hit.kind,
            title=one_line(title_of(record)),
            subtype=hit.subtype,
            lesson=lesson,
            excerpt="" if any(excerpt.strip("…") in line for line in lesson) else excerpt,
            why=one_line(why or hit.reason),
            confidence=round(record["confidence"], 2),
            date=hit.date.date().isoformat() if hit.date else "",
            source=one_line(_author(record.get("source")), 100),
            flags=[flag for flag in _FLAGS if record.get(flag)]
            + ([] if record["status"] == "active" else [record["status"]]),
            superseded_by=one_line(record.get("supersededBy", "")),
        )


class PastFix(Shape):
    commit: str
    subject: str
    reason: str = ""
    date: str
    paths: list[str] = []
    tests: list[str] = Field([], description="The tests that it added.")
    record: str = Field("", description="An episode that names this commit as its fix.")
    reverted_by: str = Field("", description="The commit that reverted it, and why.")
    at: str = Field("", description="The place in the change that it bears on.")

    @classmethod
    def of(cls, fix: Fix) -> Self:
        revert = fix.reverted_by
        return cls(
            commit=fix.commit,
            subject=fix.subject,
            reason=one_line(fix.reason, 600),
            date=fix.date.date().isoformat(),
            paths=fix.paths[:5],
            tests=[one_line(test, 100) for test in fix.tests[:3]],
            record=fix.record or "",
            reverted_by=f"{revert.commit[:7]}: {one_line(revert.explanation, 400)}" if revert else "",
            at=f"{fix.path}:{fix.line}" if isinstance(fix, EarlierFix) else "",
        )


class UndoneFix(Shape):
    commit: str
    subject: str
    path: str
    line: int
    action: str
    reason: str = ""
    record: str = ""
    lesson: list[str] = []

    @classmethod
    def of(cls, undo: Undo) -> Self:
        return cls.model_validate(undo.to_dict() | {"reason": one_line(undo.reason, 600), "record": undo.record or ""})


class Records(Result):
    records: list[Summary]
    total_found: int
    elsewhere: list[Summary] = Field([], description="Another team has hit this: strong matches in other repositories.")
    fixes: list[PastFix] = Field([], description="The commits that match, best first.")


class Explained(Result):
    commits: list[PastFix] = Field(description="For lines, the first gave them their meaning.")
    records: list[Summary] = []


class FlaggedLine(Shape):
    id: str
    path: str
    line: int
    text: str


class Advised(Result):
    undoes: list[UndoneFix] = Field([], description="Past fixes that the change undoes. Tell the user, or keep them.")
    earlier_fixes: list[PastFix] = Field([], description="Earlier fixes of the lines that the change touches.")
    fixes: list[PastFix] = Field([], description="Reverts of what the task asks for, and fixes like it.")
    advice: list[Summary]
    violations: list[FlaggedLine] = Field([], description="Added lines that repeat a recorded mistake.")
    unchecked: list[str] = Field([], description="What could not be checked. Tell the user.")
    left_out: int = 0


class Whole(Result):
    id: str
    path: str
    record: dict[str, Any] | None = None
    part: str = Field("", description="Instead of `record` when that is long: a stretch of its JSON.")
    next_offset: int | None = None

    @classmethod
    def of(cls, hit: Hit, offset: int) -> Self:
        record = {
            key: value
            for key, value in without_blanks(hit.data).items()
            if not (key in _FLAGS and not value) and (key, value) != ("seen", 1)
        }
        text, end = compact_json(record), offset + PAGE_CHARACTERS
        if not offset and len(text) <= end:
            return cls(id=hit.id, path=hit.path, record=record)
        return cls(id=hit.id, path=hit.path, part=text[offset:end], next_offset=end if end < len(text) else None)


class Write(Result):
    inbox: str = Field("", description="The inbox item that holds this write until a person promotes it.")


class Written(Write):
    id: str = Field("", description="Absent while a new record waits in the inbox.")
    path: str = ""
    changed: bool
    duplicates: list[Summary] = Field([], description="Active records that say nearly the same.")


class Weighed(Write):
    id: str
    confidence: float
    disputed: bool
    episode: str = Field("", description="The new episode that holds the reason.")


def compact_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _author(source: Mapping[str, Any] | str | None) -> str:
    if not isinstance(source, Mapping):
        return source or ""
    author = source.get("by") or source.get("path") or source.get("url")
    editor = source.get("updatedBy")
    return ", ".join(str(part) for part in (author, editor and f"updated by {editor}") if part)
