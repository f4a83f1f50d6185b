"""Saving an edit of a record's file, which others may have changed since the edit began."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from orgmem.editing.editor import Editor, Opened, changed
from orgmem.editing.merge.comments import commented_removal
from orgmem.editing.merge.driver import merge_texts
from orgmem.editing.merge.fields import UndecidedError, merge_lines, merge_records
from orgmem.editing.renaming import relinking
from orgmem.editing.whole_file import RecordFile, write_file
from orgmem.errors import ConflictError, InvalidRecordError
from orgmem.records.kinds import Flat
from orgmem.store.files import version_of
from orgmem.store.layout import STORE
from orgmem.store.loading import parse_file

Choice = Literal["mine", "theirs", "both"]


class Conflict(NamedTuple):
    """A part of a field, or lines of the file, that both sides changed. `key` names it in `choices`.

    `comments` are those that the other side wrote on a part which this one removes.
    """

    key: str
    field: str
    mine: Any
    theirs: Any
    choices: list[Choice]
    comments: tuple[str, ...] = ()


class Saved(NamedTuple):
    """Nothing was written if there are `conflicts`. `merged` says that the file had changed."""

    id: str
    merged: bool
    conflicts: list[Conflict]
    relinked: list[str]


class _Questions:
    """Settles each conflict as it was answered, and collects the unanswered."""

    def __init__(self, choices: Mapping[str, Choice]) -> None:
        self._choices = choices
        self.open: list[Conflict] = []

    def __call__(self, field: str, mine: Any, theirs: Any) -> Any:
        outcomes: dict[Choice, Any] = {"mine": mine, "theirs": theirs}
        if mine and theirs and isinstance(mine, list) and isinstance(theirs, list):
            outcomes["both"] = theirs + mine
        # An answer holds only for what was shown.
        key = version_of(json.dumps([field, mine, theirs], default=str).encode())
        choice = self._choices.get(key)
        if choice and choice in outcomes:
            return outcomes[choice]
        self.open.append(Conflict(key, field, mine, theirs, list(outcomes)))
        return mine

    def about_comments(self, base: str, present: Opened, record: Flat) -> Flat:
        """Return the record with each removed part put back that has a new comment, if that is the answer."""
        settled: list[Any] = []
        while removal := commented_removal(base, present, record, settled):
            settled.append(removal.value)
            key = version_of(json.dumps([removal.field, removal.value, removal.comments], default=str).encode())
            if self._choices.get(key) == "theirs":
                record = removal.restored
            elif self._choices.get(key) != "mine":
                self.open.append(
                    Conflict(key, removal.field, None, removal.value, ["mine", "theirs"], tuple(removal.comments))
                )
        return record


def save_changes(
    editor: Editor, id: str, base: str, changes: Mapping[str, Any], choices: Mapping[str, Choice]
) -> Saved:
    ask = _Questions(choices)
    with editor.session():
        opened = editor.open(id)
        start = parse_file(opened.path, base)
        record = changed(start.record, changes, start.fields)
        merged = opened.text != base
        if merged:
            try:
                record = merge_records(start.record, editor.scrubbed(record), opened.record, ask)
            except UndecidedError as error:
                raise ConflictError(f"The record's {error} has changed since it was read. Open it again.") from None
            record = ask.about_comments(base, opened, record)
        if not ask.open:
            editor.check_edit(opened.record, record)
            editor.save(opened, record)
        return Saved(opened.record["id"], merged, ask.open, [])


def save_text(editor: Editor, file: RecordFile, base: str, text: str, choices: Mapping[str, Choice]) -> Saved:
    """Save an edited text, merged with what has changed since `base`. `file` is the present one."""
    path = file.path.removeprefix(f"{STORE}/")
    typed = parse_file(path, text)  # first, so that a problem names the line as it was typed
    merged = file.text != base
    if merged:
        text, conflicts = _merged([base, text, file.text], path, choices)
        if conflicts:
            return Saved(typed.record["id"], merged, conflicts, [])
    parsed = parse_file(path, text)
    with editor.session():
        relinked = relinking(editor, file, parsed)
        write_file(editor, file, text)
        for opened, record in relinked:
            editor.save(opened, record)
    return Saved(parsed.record["id"], merged, [], [record["id"] for _, record in relinked])


def _merged(sides: list[str], path: str, choices: Mapping[str, Choice]) -> tuple[str, list[Conflict]]:
    """Merge three texts: by fields where all three are records, and else by lines."""
    newline = "\r\n" if "\r\n" in sides[2] else "\n"
    texts = [side.replace("\r\n", "\n") for side in sides]
    with suppress(InvalidRecordError, UndecidedError):
        ask = _Questions(choices)
        text = merge_texts(texts, [parse_file(path, text).record for text in texts], path, ask)
        if text:
            return text.replace("\n", newline), ask.open
    ask = _Questions(choices)
    return merge_lines("", texts, ask).replace("\n", newline), ask.open
