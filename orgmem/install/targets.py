"""Connecting orgmem to other tools. Each target is a function that writes or removes its files."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from orgmem.errors import InvalidQueryError, did_you_mean

if TYPE_CHECKING:
    from orgmem.services import Services

Action = Literal["created", "updated", "unchanged", "removed"]


class Installed(NamedTuple):
    """What happened to each file, by its path from the top of the repository, and what is left for a person to do."""

    target: str
    files: dict[str, Action]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        files = [{"path": path, "action": action} for path, action in self.files.items()]
        return {"target": self.target, "files": files, "notes": self.notes}


class _Target(NamedTuple):
    function: str  # called as function(parts, *arguments, remove=..., force=..., **options)
    options: tuple[str, ...]
    arguments: tuple[str, ...] = ()


_PIPELINE_OPTIONS = ("command", "setup", "junit", "source")
TARGETS = {
    "claude": _Target("claude.install_claude", ()),
    **{name: _Target("agents.install_agent", (), (name,)) for name in ("codex", "gemini", "cursor", "copilot")},
    "git": _Target("git.install_git", ("hooks",)),
    "github": _Target("pipelines.install_github", _PIPELINE_OPTIONS),
    "gitlab": _Target("pipelines.install_gitlab", _PIPELINE_OPTIONS),
}


def install(services: Services, target: str, *, remove: bool = False, force: bool = False, **options: Any) -> Installed:
    """Connect orgmem to another tool.

    Raises ConflictError, having changed nothing, if a person has changed one of the files, unless `force`.
    """
    if target not in TARGETS:
        raise InvalidQueryError(
            f"Cannot install {target!r}{did_you_mean(target, TARGETS)}. Choose from: {', '.join(TARGETS)}."
        )
    given = {name: value for name, value in options.items() if value is not None}
    unknown = sorted(given.keys() - set(TARGETS[target].options))
    if unknown:
        raise InvalidQueryError(f"`install {target}` has no option --{unknown[0]}.")
    module, function = TARGETS[target].function.split(".")
    run = getattr(import_module(f"orgmem.install.{module}"), function)
    installed: Installed = run(services, *TARGETS[target].arguments, remove=remove, force=force, **given)
    return installed
