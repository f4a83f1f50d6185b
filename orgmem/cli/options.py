"""Arguments and options that several commands share, and opening the store they name."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError, Memory, OrgmemError
from orgmem.cli.output.terminal import TerminalReporter
from orgmem.records.kinds import CATEGORIES, EPISODE_TYPES, KINDS

NO_LIMIT = 10**9  # what `--limit 0` is to a method that wants a number


def given_root(context: typer.Context) -> str | None:
    """Return the folder that `--root` names. `--root` may stand before or after the command."""
    return context.params.get("root") or context.find_root().params.get("root")


def open_memory(context: typer.Context, *, create: bool = False, optional: bool = False) -> Memory:
    """Return the store named by `--root`, else the nearest one."""
    root, reporter = given_root(context), TerminalReporter()
    context.call_on_close(reporter.finish)
    memory = Memory.open(root, create=create, optional=optional, search_parents=not root, reporter=reporter)
    context.call_on_close(memory.close)
    return memory


def _complete_id(ctx: typer.Context, incomplete: str) -> list[str]:
    try:
        return open_memory(ctx).ids(incomplete)[:200]
    except (OrgmemError, OSError):
        return []


def complete_kind() -> list[str]:
    return [kind.name for kind in KINDS]


def _complete_type() -> list[str]:
    return [*EPISODE_TYPES, *CATEGORIES]


_COMPLETIONS: dict[str | None, Any] = {
    "ID": _complete_id,
    "EPISODE": _complete_id,
    "KIND": complete_kind,
    "TYPE": _complete_type,
    "KIND|TYPE": lambda: [*complete_kind(), *_complete_type()],
}


def id_argument(metavar: str = "ID", help: str = "A record's id, or the start of one.") -> Any:
    return typer.Argument(metavar=metavar, help=help, autocompletion=_complete_id, show_default=False)


def option(*names: str, help: str, metavar: str | None = None, panel: str | None = None) -> Any:
    """Return an option whose value completes by what its `metavar` says it is."""
    return typer.Option(
        *names,
        help=help,
        metavar=metavar,
        rich_help_panel=panel,
        show_default=False,
        autocompletion=_COMPLETIONS.get(metavar),
    )


def project_paths(memory: Memory, paths: Iterable[str] | None) -> list[str]:
    """Return paths as typed in any folder, made relative to the project. One that is not there is taken as it is."""
    found = []
    for path in paths or ():
        absolute = Path(os.path.realpath(path))
        known = os.path.isabs(path) or os.path.lexists(path.partition("*")[0])
        found.append(
            absolute.relative_to(memory.root).as_posix() if known and absolute.is_relative_to(memory.root) else path
        )
    return found


def assignments(settings: Iterable[str] | None) -> dict[str, Any]:
    """Return `--set` values by field. A value is text, unless it is empty (to remove) or JSON for a list or mapping."""
    changes: dict[str, Any] = {}
    for setting in settings or ():
        field, equals, text = setting.partition("=")
        if not equals or not field.strip(" +-"):
            raise InvalidQueryError(f"--set takes FIELD=VALUE, as in --set learning.rootCause=…, not {setting!r}.")
        field, value = field.strip(), _value(field.strip(), text)
        if field[-1] in "+-":
            value = [*changes.get(field, ()), *(value if isinstance(value, list) else [value])]
        changes[field] = value
    return changes


def _value(field: str, text: str) -> Any:
    if text[:1] in ("[", "{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            is_word_list = field.rstrip("+-").rpartition(".")[2] in ("tags", "related", "agents", "requirements")
            return text.strip("[]") if is_word_list else text
    return text or None


Id = Annotated[str, id_argument()]
Root = Annotated[
    str | None, option("--root", metavar="DIR", help="The project's folder, if not the current one or above.")
]
Json = Annotated[bool, option("--json", help="Print JSON.")]
Limit = Annotated[int, typer.Option("--limit", "-n", metavar="N", min=0, help="At most this many; 0 for all.")]
Settings = Annotated[
    list[str] | None,
    option("--set", metavar="FIELD=VALUE", help="Any field. An empty value removes it; += and -= change a list."),
]
