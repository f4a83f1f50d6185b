"""The add command."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError, Memory
from orgmem.cli import terminal
from orgmem.cli.options import Json, Root, assignments, complete_kind, open_memory, option, project_paths
from orgmem.records.kinds import MAX_RECORD_BYTES, parse_kind

# The field that each option sets, by the kinds that have it.
_COMMON = (
    "id",
    "tags",
    "related",
    "paths",
    "confidence",
    "body",
    "pinned",
    "private",
    "source",
    "fingerprint",
    "guard",
)
_FIELDS = {
    "episode": {
        "episode_type": "episodeType",
        "date": "timestamp",
        **{name: f"context.{name}" for name in ("task", "agents", "requirements", "environment")},
        **{name: f"event.{name}" for name in ("description", "trigger", "outcome", "duration")},
        **{name: f"learning.{name}" for name in ("root_cause", "prevention", "applicable")},
    },
    "knowledge": {
        "date": "lastValidated",
        **{name: name for name in ("category", "concept", "definition", "applications", "evidence")},
    },
    "procedure": {
        "date": "lastValidated",
        "trigger": "trigger.condition",
        "trigger_type": "trigger.type",
        "priority": "trigger.priority",
        "rollback": "rollback.action",
        "rollback_condition": "rollback.condition",
        **{name: name for name in ("name", "version", "steps", "prerequisites", "evidence", "last_executed")},
    },
}
_NAMING_OPTIONS = ("description", "concept", "definition", "name", "task", "body")
_NOT_FIELDS = ("kind", "words", "file", "settings", "area", "as_json", "root")
_TRY = 'Try: orgmem add episode "what happened" --type failure'
_E, _K, _P = "Episode", "Knowledge", "Procedure"


Text = str | None
Texts = list[str] | None


def add(
    context: typer.Context,
    kind: Annotated[
        Text, typer.Argument(metavar="[KIND]", help="episode, knowledge or procedure.", autocompletion=complete_kind)
    ] = None,
    words: Annotated[
        Texts, typer.Argument(metavar="[TEXT]", help="One line is enough; - reads stdin.", show_default=False)
    ] = None,
    file: Annotated[
        Text, option("--file", "-f", metavar="FILE", help="A record as YAML or JSON; - reads stdin.")
    ] = None,
    tags: Annotated[Texts, option("--tag", "-t", metavar="TAG", help="A tag. Repeatable, like every list.")] = None,
    paths: Annotated[Texts, option("--path", metavar="GLOB", help="The code it concerns.")] = None,
    related: Annotated[Texts, option("--related", metavar="ID", help="A record to link to.")] = None,
    confidence: Annotated[Text, option("--confidence", metavar="0..1", help="0.8 unless given.")] = None,
    date: Annotated[
        Text, option("--date", "--timestamp", "--last-validated", metavar="WHEN", help="Now unless given.")
    ] = None,
    body: Annotated[Text, option("--body", help="Long text.")] = None,
    source: Annotated[Text, option("--source", help="Where it comes from.")] = None,
    pinned: Annotated[bool, option("--pinned", help="Mark it as always relevant.")] = False,
    private: Annotated[bool, option("--private", help="Keep it to yourself, outside git.")] = False,
    id: Annotated[Text, option("--id", metavar="ID", help="An id of your own.")] = None,
    settings: Annotated[Texts, option("--set", metavar="FIELD=VALUE", help="Any other field.")] = None,
    episode_type: Annotated[
        Text,
        option(
            "--type",
            "--episode-type",
            metavar="NAME",
            panel=_E,
            help="failure, success, learning (default) or decision.",
        ),
    ] = None,
    description: Annotated[Text, option("--description", panel=_E, help="What happened, instead of TEXT.")] = None,
    trigger: Annotated[
        Text, option("--trigger", panel=_E, help="What set it off; for a procedure, when to use it.")
    ] = None,
    outcome: Annotated[Text, option("--outcome", panel=_E, help="How it ended.")] = None,
    root_cause: Annotated[Text, option("--root-cause", panel=_E, help="Why it happened.")] = None,
    prevention: Annotated[Text, option("--prevention", panel=_E, help="How to keep it from happening again.")] = None,
    applicable: Annotated[Text, option("--applicable", panel=_E, help="Where else the lesson applies.")] = None,
    task: Annotated[Text, option("--task", panel=_E, help="What was being done.")] = None,
    agents: Annotated[Texts, option("--agent", panel=_E, help="Who took part.")] = None,
    requirements: Annotated[Texts, option("--requirement", panel=_E, help="A ticket or requirement.")] = None,
    environment: Annotated[
        Text, option("--environment", panel=_E, help="dev, staging, production or your own.")
    ] = None,
    duration: Annotated[Text, option("--duration", panel=_E, help="How long it lasted.")] = None,
    fingerprint: Annotated[Text, option("--fingerprint", panel=_E, help="Episodes that share one read as one.")] = None,
    category: Annotated[
        Text,
        option(
            "--category", metavar="NAME", panel=_K, help="pattern, anti-pattern, best-practice (default) or constraint."
        ),
    ] = None,
    concept: Annotated[Text, option("--concept", panel=_K, help="The lesson, instead of TEXT.")] = None,
    definition: Annotated[Text, option("--definition", panel=_K, help="What it means and why it holds.")] = None,
    applications: Annotated[Texts, option("--application", panel=_K, help="Where it applies.")] = None,
    evidence: Annotated[Texts, option("--evidence", metavar="ID", panel=_K, help="An episode it rests on.")] = None,
    guard: Annotated[Text, option("--guard", metavar="REGEX", panel=_K, help="Code that repeats the mistake.")] = None,
    name: Annotated[Text, option("--name", panel=_P, help="What it achieves, instead of TEXT.")] = None,
    steps: Annotated[Texts, option("--step", panel=_P, help="The next step.")] = None,
    prerequisites: Annotated[Texts, option("--prerequisite", panel=_P, help="What must hold first.")] = None,
    rollback: Annotated[Text, option("--rollback", panel=_P, help="How to undo it.")] = None,
    rollback_condition: Annotated[Text, option("--rollback-condition", panel=_P, help="When to undo it.")] = None,
    trigger_type: Annotated[
        Text, option("--trigger-type", metavar="NAME", panel=_P, help="manual (default), automatic or hybrid.")
    ] = None,
    priority: Annotated[
        Text, option("--priority", metavar="NAME", panel=_P, help="high, medium (default) or low.")
    ] = None,
    version: Annotated[Text, option("--version", panel=_P, help="1.0 unless given.")] = None,
    last_executed: Annotated[
        Text, option("--last-executed", metavar="WHEN", panel=_P, help="When it last ran.")
    ] = None,
    area: Annotated[
        Text, option("--area", metavar="NAME", panel=_P, help="Its folder; the first tag unless given.")
    ] = None,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Add a record from a line of text, flags, a file or stdin.

    With none of these, a template opens in your editor.

    Example: orgmem add episode "Deploy broke every login" --type failure -t jwt
    """
    if not kind and not file and any(context.params[name] for name in _NAMING_OPTIONS):
        raise InvalidQueryError(f"Name the kind first: episode, knowledge or procedure. {_TRY}")
    kind = _kind_named(kind) if kind else None
    if file and words:
        raise InvalidQueryError("Give TEXT or --file, not both.")
    memory = open_memory(context)
    fields = _fields(context, memory, kind) | assignments(settings)
    if (words and words != ["-"]) or (not (file or words) and any(context.params[name] for name in _NAMING_OPTIONS)):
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


def _fields(context: typer.Context, memory: Memory, kind: str | None) -> dict[str, Any]:
    known = {name: name for name in _COMMON} | _FIELDS.get(kind or "", {})
    fields: dict[str, Any] = {}
    for parameter in context.command.params:
        value = context.params.get(name := parameter.name or "")
        if name in _NOT_FIELDS or not value:
            continue
        if name not in known:
            owner = next(kind for kind, names in _FIELDS.items() if name in names)
            raise InvalidQueryError(f"{parameter.opts[0]} belongs to `orgmem add {owner}`.")
        fields[known[name]] = [item.strip() for item in value] if isinstance(value, tuple | list) else value
    if "tags" in fields:
        fields["tags+"] = fields.pop("tags")
    if "paths" in fields:
        fields["paths"] = project_paths(memory, fields["paths"])
    return fields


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
    """The template's comments are for filling it in, not for the record. Lines keep their numbers."""
    hints = b"|".join(map(re.escape, re.findall(rb"# .*\S", template.encode())))
    return re.sub(rb"(?m) *(?:%b)(?=\r?$)" % hints, b"", text)
