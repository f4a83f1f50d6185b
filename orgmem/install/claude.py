"""`orgmem install claude`: hooks, the MCP server and a skill, merged into what the project already has."""

from __future__ import annotations

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from orgmem.errors import ConflictError
from orgmem.extras import how_to_install
from orgmem.install import agent_files as files
from orgmem.install.agents import server_is_shared
from orgmem.install.edits import json_text
from orgmem.install.targets import Installed
from orgmem.store.templates import read_template

if TYPE_CHECKING:
    from orgmem.services import Services

SETTINGS, SERVERS, SKILL = ".claude/settings.json", ".mcp.json", ".claude/skills/orgmem/SKILL.md"

# One line for two shells, since Claude Code uses PowerShell where it finds no Git Bash. PowerShell skips from `<#` to
# `#>`, and sh ends at the first `exit`. Both are silent for a teammate who lacks orgmem.
HOOK_COMMAND = (
    "echo `# <#` >/dev/null; command -v orgmem >/dev/null 2>&1 && orgmem hook; exit 0 "
    "#> >$null; if (Get-Command orgmem -ErrorAction Ignore) { orgmem hook }; exit 0"
)
# The timeout is in seconds, and above the hook's own deadline.
_HOOK = {"type": "command", "command": HOOK_COMMAND, "timeout": 10}
_MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "mcp__orgmem__.*",
    "PostToolUse": "Read|Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell",
    "PostToolUseFailure": "Bash|PowerShell",
}
# What 0.1.0 wrote. Anything else is the user's own choice, and stays.
_FORMER_COMMAND = "command -v orgmem >/dev/null 2>&1 && orgmem hook || true"
_FORMER_MATCHERS = {"PostToolUse": "Read|Edit|Write|MultiEdit|NotebookEdit|Bash", "PostToolUseFailure": "Bash"}
_SERVER = {"type": "stdio", "command": "orgmem", "args": ["mcp"]}


def install_claude(services: Services, *, remove: bool, force: bool) -> Installed:
    """Write or remove an agent's settings.

    Every file is worked out before any is written, so a fault in one changes none.
    """
    project = services.store.project
    old = {path: files.read(project, path) for path in (SETTINGS, SERVERS, SKILL)}
    skill = read_template("skill.md")
    if old[SKILL].replace("\r\n", "\n") not in ("", skill) and not force:
        raise ConflictError(
            f"{SKILL} is not as orgmem writes it. Add --force to {'remove' if remove else 'replace'} it."
        )
    new = {
        SETTINGS: files.edited(SETTINGS, old[SETTINGS], files.remove_hooks if remove else _add_hooks, _MATCHERS),
        SERVERS: files.edited(
            SERVERS, old[SERVERS], files.remove_server if remove else partial(files.add_server, server=_SERVER)
        ),
        SKILL: "" if remove else skill,
    }
    if remove and server_is_shared(project, "claude"):
        del new[SERVERS]
    actions = {path: files.write(project, path, old[path], new[path]) for path in new}
    if remove:
        return Installed("claude", {path: action for path, action in actions.items() if action != "unchanged"}, [])
    notes = ["Commit these files and restart Claude Code. It asks each teammate before it starts the server."]
    if not find_spec("mcp"):
        notes.append(f"The server needs an extra. {how_to_install('mcp')}")
    return Installed("claude", actions, notes)


def claude_status(project: Path) -> dict[str, bool]:
    """Return which of the three are installed."""
    settings, servers = (files.parse(path, files.read(project, path), _MATCHERS) for path in (SETTINGS, SERVERS))
    return {
        "hooks": files.has_hooks(settings),
        "MCP server": files.has_server(servers),
        "skill": (project / SKILL).exists(),
    }


def _add_hooks(text: str) -> str:
    for event in _MATCHERS:
        text = _upgraded(text, event)
    return files.add_hooks(text, files.grouped(_HOOK, **_MATCHERS))


def _upgraded(text: str, event: str) -> str:
    for place in reversed(files.our_hooks(json_text.loads(text), [event])):
        if "hooks" not in place[1:]:
            continue  # outside a group, so not written by orgmem
        path, position, inner = place[:3], place[2], place[4]
        group = json_text.loads(text)["hooks"][event][position]
        handler = group["hooks"][inner]
        if handler.get("command") == _FORMER_COMMAND:
            handler["command"] = HOOK_COMMAND
            text = json_text.replace(text, [*path, "hooks", inner, "command"], HOOK_COMMAND)
        if event not in _FORMER_MATCHERS or group.get("matcher") != _FORMER_MATCHERS[event]:
            continue
        if len(group["hooks"]) == 1:
            text = json_text.replace(text, [*path, "matcher"], _MATCHERS[event])
        else:  # the user's handlers keep their matcher
            text = json_text.remove(text, [*path, "hooks", inner])
            text = json_text.add(text, ["hooks", event], {"matcher": _MATCHERS[event], "hooks": [handler]})
    return text
