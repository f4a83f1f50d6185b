"""Argument types that take what agents really send."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from orgmem.records.globs import split_globs
from orgmem.records.kinds import parse_kind, split_words

_LIST_MARKER = re.compile(r"^\s*(?:\d+[.)]|[-*])\s+")


def _listed(split: Callable[[str], list[str]]) -> BeforeValidator:
    """Return an argument as a list.

    The SDK has already decoded a list that was sent as JSON text; this splits any other text.
    """
    return BeforeValidator(
        lambda value: [item.strip() for item in split(value) if item.strip()] if isinstance(value, str) else value
    )


def _lines(text: str) -> list[str]:
    return [_LIST_MARKER.sub("", line) for line in text.splitlines()]


Words = Annotated[list[str], _listed(split_words)]
Paths = Annotated[list[str], _listed(split_globs)]
Lines = Annotated[list[str], _listed(_lines)]
Kind = Annotated[Literal["episode", "knowledge", "procedure"], BeforeValidator(lambda word: parse_kind(str(word)).name)]
Id = Annotated[str, Field(min_length=1, max_length=300, description="A record's id, or a unique start of one.")]
Limit = Annotated[int, Field(ge=1, le=25, description="The most records to give.")]
Cwd = Annotated[str | None, Field(description="Your working folder, absolute. Give it when you are in a git worktree.")]

# What `remember` and `update` share.
Subtype = Annotated[
    str | None,
    Field(
        description="Episode: failure, success, learning or decision. "
        "Knowledge: constraint, anti-pattern, best-practice or pattern."
    ),
]
Details = Annotated[str | None, Field(description="The longer account; for knowledge, what it means and why it holds.")]
RootCause = Annotated[str | None, Field(validation_alias="rootCause", description="Episode: why it happened.")]
Prevention = Annotated[str | None, Field(description="Episode: how to avoid or fix it next time.")]
Outcome = Annotated[str | None, Field(description="Episode: how it ended.")]
When = Annotated[str | None, Field(description="Procedure: when to use it.")]
Steps = Annotated[Lines | None, Field(description="Procedure: every step in order, in words.")]
Rollback = Annotated[str | None, Field(description="Procedure: how to undo it, in words.")]
Tags = Annotated[Words | None, Field(description="A few topic words.")]
Globs = Annotated[Paths | None, Field(description="Globs of the code it concerns, such as src/auth/**.")]
Successor = Annotated[
    str | None, Field(validation_alias="supersededBy", description="Given alone: the record that replaces it.")
]
Related = Annotated[Words | None, Field(description="Ids of records to link to.")]
