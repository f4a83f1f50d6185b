"""Commands about a record's versions: history, restore, and the merge driver that git calls."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orgmem.cli.options import Id, Json, Root, id_argument, open_memory, option
from orgmem.cli.output import terminal
from orgmem.cli.output.times import local_time
from orgmem.editing.merge.driver import merge_files
from orgmem.editing.merge.exit_code import MARKERS_WRITTEN
from orgmem.errors import InvalidQueryError
from orgmem.text.lines import one_line

if TYPE_CHECKING:
    from orgmem.record_history.deleted import Deleted
    from orgmem.record_history.revisions import Change, Revision

_WIDTH = 100
_LEAD = 20


def history(context: typer.Context, id: Id, as_json: Json = False, root: Root = None) -> None:
    """Show who changed which field of a record, newest first.

    Example: orgmem history kn-20260219-001
    """
    revisions = open_memory(context).history(id)
    text = "\n\n".join("\n".join(_revision_lines(revision)) for revision in revisions)
    terminal.report({"revisions": [revision.to_dict() for revision in revisions]}, text, as_json)


def restore(
    context: typer.Context,
    id: Annotated[str | None, id_argument()] = None,
    to: Annotated[str | None, option("--to", metavar="REV", help="A commit, or a copy that `history` lists.")] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Undo a record's last change or its deletion, or go back to a version. Without ID, list the deleted records.

    Example: orgmem restore kn-20260219-001 --to HEAD~3
    """
    if id is None:
        if to:
            raise InvalidQueryError("--to needs the ID of a record.")
        _list_deleted(open_memory(context).deleted(), as_json)
        return
    restored = open_memory(context).restore(id, to)
    lines = [f"Restored {restored.id} from {restored.revision}", *map(_change_line, restored.changes)]
    message = "\n".join(lines) if restored.changed else f"{restored.id} is already as it was at {to}."
    terminal.report(restored.to_dict(), message, as_json)
    # A broken file has no fields to change, and a second restore would not bring it back.
    if (restored.undeleted or restored.changes) and not as_json:
        terminal.note(f"To undo: orgmem {'delete' if restored.undeleted else 'restore'} {restored.id}")


def _list_deleted(deleted: "list[Deleted]", as_json: bool) -> None:
    lines = [f"{record.id}  {(record.date or '')[:10]:10}  {record.title[:200]}" for record in deleted]
    listed = {"deleted": [record.to_dict() for record in deleted]}
    terminal.report(listed, "\n".join(lines) or "No record has been deleted.", as_json)


def merge_driver(
    base: Annotated[Path, typer.Argument(help="The common ancestor.")],
    ours: Annotated[Path, typer.Argument(help="Our version, which the result replaces.")],
    theirs: Annotated[Path, typer.Argument(help="Their version.")],
    path: Annotated[str, typer.Argument(help="The file's path in the repository.")] = "record.yaml",
    marker_size: Annotated[int, typer.Option(min=1, max=1000, help="The length of conflict markers.")] = 7,
) -> None:
    """Merge a record field by field. Git runs this after `orgmem install git`.

    Example: orgmem merge-driver base.yaml ours.yaml theirs.yaml
    """
    # Git hands over three loose files, at a moment when the store may not be there to open.
    conflict = merge_files(base, ours, theirs, path, marker_size)
    if conflict:
        try:
            terminal.note(f"orgmem left conflict markers in {path}: {conflict}.")
        finally:
            raise typer.Exit(MARKERS_WRITTEN)  # even with stderr closed, or the markers would be merged again


def _revision_lines(revision: "Revision") -> Iterator[str]:
    action = revision.action + (f" by {revision.author}" if revision.author else "")
    when = revision.date and local_time(datetime.fromisoformat(revision.date))
    yield "  ".join(filter(None, (revision.revision, when, action)))
    if revision.message:
        yield f"  {_short(revision.message)}"
    if revision.moved_from:
        yield f"    moved from {revision.moved_from} to {revision.path}"
    if revision.problem:
        yield f"    not a valid record: {revision.problem}"
    if revision.action == "created":
        yield from (f"    {change.field}: {_short(change.new)}" for change in revision.changes)
    elif revision.changes:
        yield from map(_change_line, revision.changes)
    elif revision.action == "changed" and not revision.problem:
        yield "    no field changed"


def _change_line(change: "Change") -> str:
    field, old, new = change
    if isinstance(old, list | None) and isinstance(new, list | None):
        items = [f"+{_short(item)}" for item in new or () if item not in (old or ())]
        items += [f"-{_short(item)}" for item in old or () if item not in (new or ())]
        return f"    {field}: {', '.join(items) or 'reordered'}"
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _WIDTH:
        # Long texts are shown from just before their first difference.
        start = _common_prefix_length(old, new) - _LEAD
        if start > 0:
            old, new = "…" + old[start:], "…" + new[start:]
    return f"    {field}: {_short(old)} -> {_short(new)}"


def _common_prefix_length(old: str, new: str) -> int:
    shorter = min(len(old), len(new))
    return next((index for index in range(shorter) if old[index] != new[index]), shorter)


def _short(value: object) -> str:
    text = "(none)" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return one_line(text, _WIDTH)
