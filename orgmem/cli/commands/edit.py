"""Commands that change a record: edit, update, link, supersede and delete."""

from pathlib import PurePosixPath
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError
from orgmem.cli.field_options import fields_from, with_field_options
from orgmem.cli.options import Id, Json, Root, Settings, assignments, id_argument, open_memory, option
from orgmem.cli.output import terminal
from orgmem.errors import InvalidRecordError


def edit(context: typer.Context, id: Id, as_json: Json = False, root: Root = None) -> None:
    """Open a record in your editor. It is saved only if it is valid.

    Example: orgmem edit ep-20260218-003
    """
    from orgmem.cli.external_editor import edit_until_valid

    memory = open_memory(context)
    file = memory.read_file(id)

    def save(text: bytes) -> bool:
        memory.write_file(file, text)
        return True

    changed = bool(edit_until_valid(file.text, PurePosixPath(file.path).name, save))
    terminal.report({"path": file.path, "changed": changed}, f"Saved {file.path}" if changed else "No change.", as_json)


# `evidence` weighs an episode; an id and a source say where a record came from.
@with_field_options(without=("--evidence", "--id", "--source"))
def update(
    context: typer.Context, id: Id, *, settings: Settings = None, as_json: Json = False, root: Root = None, **flags: Any
) -> None:
    """Change some fields of a record, keeping its comments. The options are those of `add`; lists gain items.

    Example: orgmem update ep-20260218-003 --root-cause "A stale key" -t jwt
    """
    memory = open_memory(context)
    hit = memory.find(id)
    id, changes = hit.id, fields_from(flags, memory, hit.kind) | assignments(settings)
    if not changes:
        raise InvalidQueryError(f"Say what to change, as with --tag or --set FIELD=VALUE, or use `orgmem edit {id}`.")
    before = memory.read_file(id)
    memory.update(id, changes)
    after = memory.read_file(id)
    changed = after.version != before.version
    terminal.report(
        {"id": id, "path": after.path, "changed": changed},
        f"Updated {id}" if changed else f"{id} already says that.",
        as_json,
    )


def link(
    context: typer.Context,
    first: Annotated[str, id_argument("A", "The record whose file gets the link.")],
    second: Annotated[str, id_argument("B", "The record it links to.")],
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Relate two records. The link is found from both ends.

    Example: orgmem link ep-20260218-003 kn-20260219-001
    """
    memory = open_memory(context)
    first, second = memory.resolve(first), memory.resolve(second)
    changed = memory.link(first, second)
    message = f"Linked {first} to {second}" if changed else f"{first} and {second} are linked already."
    terminal.report({"id": first, "related": second, "changed": changed}, message, as_json)


def supersede(
    context: typer.Context,
    old: Annotated[str, id_argument("OLD", "The record that no longer holds.")],
    new: Annotated[str, id_argument("NEW", "The record that replaces it.")],
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Replace a record by a newer one. The old one is kept, but not found.

    Example: orgmem supersede kn-20250101-001 kn-20260219-001
    """
    memory = open_memory(context)
    old, new = memory.resolve(old), memory.resolve(new)
    memory.supersede(old, new)
    terminal.report({"id": old, "supersededBy": new}, f"{old} is superseded by {new}", as_json)


def delete(
    context: typer.Context,
    id: Id,
    yes: Annotated[bool, option("--yes", "-y", help="Do not ask on a terminal.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Delete a record, and name the records that link to it.

    Example: orgmem delete ep-20260218-003
    """
    memory = open_memory(context)
    try:
        id = memory.resolve(id)
        hit, path, linked_from = memory.find(id), memory.path_of(id), memory.backlinks(id)
        title, same_failure = hit.title.text[:200], [hit.id, *hit.data.get("duplicates", ())]
    except InvalidRecordError:
        title, same_failure, path, linked_from = "(broken)", [], memory.read_file(id).path, []
    if terminal.is_interactive() and not yes:
        terminal.note(f"{id}  {title}" + (f"\nLinked from {', '.join(linked_from)}" if linked_from else ""))
        typer.confirm("Delete it?", abort=True, err=True)
    memory.delete(id)
    lines = [f"Deleted {id}"]
    if linked_from:
        lines += ["These records still link to it:", *(f"  {source}" for source in linked_from)]
    twins = [f"  {twin}" for twin in same_failure if twin != id]
    if twins and same_failure[0] == id:
        lines += ["These were the same failure, as other branches recorded it, and went with it:", *twins]
    elif twins:
        lines += ["These episodes have the same fingerprint, and remain:", *twins]
    terminal.report({"id": id, "path": path, "linkedFrom": linked_from}, "\n".join(lines), as_json)
    if not as_json:
        terminal.note(f"To undo: orgmem restore {id}")
