"""The options that set a record's fields, which `add` and `update` share."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple

from orgmem import InvalidQueryError, Memory
from orgmem.cli.options import option, project_paths

_Command = Callable[..., None]


class _Flag(NamedTuple):
    """`fields` is the field that it sets: in any record, or by the kinds that have it. A `+` marks a list."""

    names: str
    fields: str | Mapping[str, str]
    help: str
    metavar: str | None = None

    @property
    def parameter(self) -> str:
        return self.names.split()[0].removeprefix("--").replace("-", "_")

    @property
    def is_list(self) -> bool:
        return (self.fields if isinstance(self.fields, str) else next(iter(self.fields.values()))).endswith("+")


def _of(kind: str) -> Callable[..., _Flag]:
    return lambda name, field, help, metavar=None: _Flag(name, {kind: field}, help, metavar)


_episode, _knowledge, _procedure = map(_of, ("episode", "knowledge", "procedure"))
_PANELS = {
    "Options": (
        _Flag(
            "--type",
            {"episode": "episodeType", "knowledge": "category"},
            "Of an episode: failure, success, learning (default) or decision. "
            "Of knowledge: pattern, anti-pattern, best-practice (default) or constraint.",
            "TYPE",
        ),
        _Flag("--tag -t", "tags+", "A tag. Repeatable, like every list.", "TAG"),
        _Flag("--path", "paths+", "The code it concerns.", "GLOB"),
        _Flag("--related", "related+", "A record to link to.", "ID"),
        _Flag("--confidence", "confidence", "How sure it is; 0.8 at first.", "0..1"),
        _Flag(
            "--date --timestamp --last-validated",
            {"episode": "timestamp", "knowledge": "lastValidated", "procedure": "lastValidated"},
            "When it happened, or last held.",
            "WHEN",
        ),
        _Flag("--body", "body", "Long text."),
        _Flag("--source", "source", "Who or what it comes from.", "WHO"),
        _Flag("--id", "id", "An id of your own.", "NAME"),
    ),
    "Episode": (
        _episode("--description", "event.description", "What happened."),
        _episode("--episode-type", "episodeType", "As --type.", "NAME"),
        _Flag(
            "--trigger",
            {"episode": "event.trigger", "procedure": "trigger.condition"},
            "What set it off; for a procedure, when to use it.",
        ),
        _episode("--outcome", "event.outcome", "How it ended."),
        _episode("--root-cause", "learning.rootCause", "Why it happened."),
        _episode("--prevention", "learning.prevention", "How to keep it from happening again."),
        _episode("--applicable", "learning.applicable", "Where else the lesson applies."),
        _episode("--task", "context.task", "What was being done."),
        _episode("--agent", "context.agents+", "Who took part."),
        _episode("--requirement", "context.requirements+", "A ticket or requirement."),
        _episode("--environment", "context.environment", "dev, staging, production or your own."),
        _episode("--duration", "event.duration", "How long it lasted."),
        _Flag("--fingerprint", "fingerprint", "Episodes that share one read as one."),
    ),
    "Knowledge": (
        _knowledge("--concept", "concept", "The lesson."),
        _knowledge("--category", "category", "As --type.", "NAME"),
        _knowledge("--definition", "definition", "What it means and why it holds."),
        _knowledge("--application", "applications+", "Where it applies."),
        _Flag("--evidence", {"knowledge": "evidence+", "procedure": "evidence+"}, "An episode it rests on.", "ID"),
        _Flag("--guard", "guard.pattern", "Code that repeats the mistake.", "REGEX"),
    ),
    "Procedure": (
        _procedure("--name", "name", "What it achieves."),
        _procedure("--step", "steps+", "The next step."),
        _procedure("--prerequisite", "prerequisites+", "What must hold first."),
        _procedure("--rollback", "rollback.action", "How to undo it."),
        _procedure("--rollback-condition", "rollback.condition", "When to undo it."),
        _procedure("--trigger-type", "trigger.type", "manual (default), automatic or hybrid.", "NAME"),
        _procedure("--priority", "trigger.priority", "high, medium (default) or low.", "NAME"),
        _procedure("--version", "version", "Its version; 1.0 at first."),
        _procedure("--last-executed", "lastExecuted", "When it last ran.", "WHEN"),
    ),
}


def with_field_options(*, without: tuple[str, ...] = ()) -> Callable[[_Command], _Command]:
    """Spell out a command's `**flags`, since Typer finds options in the signature."""

    def decorate(command: _Command) -> _Command:
        *own, _ = inspect.signature(command).parameters.values()
        flags = [
            _parameter(flag, panel) for panel, flags in _PANELS.items() for flag in flags if flag.names not in without
        ]
        # Those after the command's `*`, such as --json, come last in the help.
        command.__signature__ = inspect.Signature(sorted([*flags, *own], key=lambda one: one.kind))  # type: ignore[attr-defined]
        return command

    return decorate


def fields_from(flags: Mapping[str, Any], memory: Memory, kind: str | None) -> dict[str, Any]:
    """Return the changes that the flags spell, as `Memory.update` takes them: lists gain items, and
    empty text removes.
    """
    fields: dict[str, Any] = {}
    for flag in (flag for panel in _PANELS.values() for flag in panel):
        value = flags.get(flag.parameter)
        if value is None:
            continue
        if isinstance(flag.fields, str):
            field = flag.fields
        elif not (field := flag.fields.get(kind or "", "")):
            problem = f"{flag.names.split()[0]} is for the kind {' or '.join(flag.fields)}."
            raise InvalidQueryError(problem if kind else f"{problem} Name the kind first.")
        fields[field] = [item.strip() for item in value] if flag.is_list else value or None
    if "paths+" in fields:
        fields["paths+"] = project_paths(memory, fields["paths+"])
    return fields


def _parameter(flag: _Flag, panel: str) -> inspect.Parameter:
    info = option(*flag.names.split(), help=flag.help, metavar=flag.metavar, panel=panel)
    annotation = Annotated[list[str] | None, info] if flag.is_list else Annotated[str | None, info]
    return inspect.Parameter(flag.parameter, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
