"""The add command."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError, Memory
from orgmem.cli.field_options import fields_from, with_field_options
from orgmem.cli.options import Json, Root, Settings, assignments, complete_kind, open_memory, option
from orgmem.cli.output import terminal
from orgmem.records.kinds import MAX_RECORD_BYTES, parse_kind

_NAMING_OPTIONS = ("description", "concept", "definition", "name", "task", "body")
_TRY = 'Try: orgmem add episode "what happened" --type failure'


@with_field_options()
def add(
    context: typer.Context,
    kind: Annotated[
        str | None,
        typer.Argument(metavar="[KIND]", help="episode, knowledge or procedure.", autocompletion=complete_kind),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]", help="One line is enough; - reads stdin.", show_default=False),
    ] = None,
    file: Annotated[
        str | None, option("--file", "-f", metavar="FILE", help="A record as YAML or JSON; - reads stdin.")
    ] = None,
    *,
    pinned: Annotated[bool, option("--pinned", help="Mark it as always relevant.")] = False,
    private: Annotated[bool, option("--private", help="Keep it to yourself, outside git.")] = False,
    area: Annotated[
        str | None, option("--area", metavar="NAME", panel="Procedure", help="Its folder; the first tag unless given.")
    ] = None,
    settings: Settings = None,
    as_json: Json = False,
    root: Root = None,
    **flags: Any,
) -> None:
    """Add a record from a line of text, flags, a file or stdin.

    With none of these, a template opens in your editor.

    Example: orgmem add episode "Deploy broke every login" --type failure -t jwt
    """
    named_by_flags = any(flags[name] for name in _NAMING_OPTIONS)
    if not kind and not file and named_by_flags:
        raise InvalidQueryError(f"Name the kind first: episode, knowledge or procedure. {_TRY}")
    kind = _kind_named(kind) if kind else None
    if file and words:
        raise InvalidQueryError("Give TEXT or --file, not both.")
    memory = open_memory(context)
    given = fields_from(flags, memory, kind) | {"pinned": pinned, "private": private}
    fields = {field: value for field, value in given.items() if value} | assignments(settings)
    if (words and words != ["-"]) or (not (file or words) and named_by_flags):
        write = partial(memory.add_words, kind or "", " ".join(words or ()), fields, area=area)
    elif file and file != "-":
        with Path(file).open("rb") as stream:
            data = stream.read(MAX_RECORD_BYTES + 1)
        write = partial(memory.add_text, data, name=file, kind=kind, area=area, fields=fields)
    elif file or words or not terminal.is_interactive():
        write = partial(memory.add_text, _read_stdin(), name="stdin", kind=kind, area=area, fields=fields)
    else:
        _report(memory, _from_editor(memory, kind or _ask_kind(), area, fields), as_json)
        return
    with memory.batch():
        _report(memory, write(), as_json)


def _report(memory: Memory, id: str, as_json: bool) -> None:
    path, duplicates = memory.path_of(id), memory.duplicates_of(id)[:3]
    terminal.report(
        {"id": id, "path": path, "duplicates": [hit.id for hit in duplicates]}, f"Added {id}\n  {path}", as_json
    )
    for hit in duplicates:
        terminal.warn(
            f"This is a near-duplicate of {hit.id}: {hit.title.text[:100]}\nTo keep only that one: orgmem delete {id}"
        )


def _kind_named(word: str) -> str:
    try:
        return parse_kind(word).name
    except InvalidQueryError as error:
        raise InvalidQueryError(f"{error}\n{_TRY}") from None


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_RECORD_BYTES + 1)
    if not data.strip():
        raise InvalidQueryError(f"Nothing to add. {_TRY}")
    return data


def _ask_kind() -> str:
    while True:
        try:
            return parse_kind(typer.prompt("Kind (episode, knowledge or procedure)", default="episode", err=True)).name
        except InvalidQueryError as error:
            terminal.fail(str(error))


def _from_editor(memory: Memory, kind: str, area: str | None, fields: dict[str, Any]) -> str:
    from orgmem.cli.external_editor import edit_until_valid

    name, template = f"new-{kind}.yaml", memory.template(kind)

    def save(text: bytes) -> str:
        return memory.add_text(_without_hints(text, template), name=name, area=area, fields=fields)

    new_id = edit_until_valid(template, name, save)
    if new_id is None:
        terminal.note("The template was left unchanged, so nothing was added.")
        raise typer.Exit
    return new_id


def _without_hints(text: bytes, template: str) -> bytes:
    """Remove the template's comments from an edited text.

    The template's comments are for filling it in, not for the record. Lines keep their numbers.
    """
    hints = b"|".join(map(re.escape, re.findall(rb"# .*\S", template.encode())))
    return re.sub(rb"(?m) *(?:%b)(?=\r?$)" % hints, b"", text)
