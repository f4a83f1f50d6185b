"""`orgmem install codex`, `gemini`, `cursor` and `copilot`: hooks and the MCP server, from one table."""

from __future__ import annotations

import tomllib
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orgmem.errors import InvalidRecordError, Problem
from orgmem.extras import how_to_install
from orgmem.install import agent_files as files
from orgmem.install.agent_files import Json
from orgmem.install.edits.marked_sections import Section
from orgmem.install.targets import Installed

if TYPE_CHECKING:
    from orgmem.services import Services


class Agent(NamedTuple):
    title: str
    hooks_file: str
    hooks: dict[str, Json]
    servers_file: str
    server: Json
    note: str
    blank: str = "{}\n"


def _posix(agent: str) -> str:
    return f"orgmem hook --agent {agent} 2>/dev/null || true"


def _portable(agent: str) -> str:
    """Return a hook command that sh, PowerShell and cmd read alike, since git runs an alias in a shell of its own."""
    return f'git -c "alias.orgmem-hook=!unset GIT_DIR; {_posix(agent)}" orgmem-hook'


def _listed(handler: Json, events: tuple[str, ...]) -> dict[str, Json]:
    return dict.fromkeys(events, handler)


_SERVER = {"command": "orgmem", "args": ["mcp"]}
# Codex hands a server only the variables that are named here. A line has those of one purpose.
_TOML_SERVER = Section(
    "orgmem",
    """[mcp_servers.orgmem]
command = "orgmem"
args = ["mcp"]
env_vars = [
  "ORGMEM_ROOT", "ORGMEM_MODEL", "ORGMEM_DATABASE_URL",
  "ORGMEM_CACHE_DIR", "ORGMEM_CONFIG_DIR", "ORGMEM_DATA_DIR", "ORGMEM_STATE_FILE",
  "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
  "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN", "HF_TOKEN_PATH",
  "HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT",
  "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
  "SSL_CERT_FILE", "SSL_CERT_DIR",
  "PGPASSWORD", "PGPASSFILE", "PGSERVICEFILE", "PGSSLMODE", "PGSSLROOTCERT",
]""",
)
_VERSIONED = '{\n  "version": 1\n}\n'

# No hook runs before a command or an edit, where a fault could deny it. Timeouts are above the hook's own deadline.
AGENTS = {
    "codex": Agent(
        "Codex",
        ".codex/hooks.json",
        files.grouped(
            {"type": "command", "command": _posix("codex"), "commandWindows": _portable("codex"), "timeout": 10},
            SessionStart="",
            UserPromptSubmit="",
            PostToolUse="Bash|apply_patch",
        ),
        ".codex/config.toml",
        _SERVER,
        "Each teammate must trust the project, and approve the hooks in /hooks.",
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        files.grouped(
            {"name": "orgmem", "type": "command", "command": _portable("gemini"), "timeout": 10_000},
            SessionStart="",
            BeforeAgent="",
            BeforeTool="invoke_agent",
            AfterTool="read_file|write_file|replace|run_shell_command|invoke_agent",
        ),
        ".gemini/settings.json",
        _SERVER,
        "Each teammate must trust the folder, and start Gemini in it: in a subfolder it does not read these settings.",
    ),
    "cursor": Agent(
        "Cursor",
        ".cursor/hooks.json",
        _listed(
            {"command": _portable("cursor"), "timeout": 10},
            ("sessionStart", "beforeSubmitPrompt", "afterFileEdit", "postToolUse", "postToolUseFailure", "preCompact"),
        ),
        ".cursor/mcp.json",
        {"command": "orgmem", "args": ["mcp", "--root", "${workspaceFolder}"]},
        "Each teammate must trust the workspace.",
        _VERSIONED,
    ),
    "copilot": Agent(
        "Copilot",
        ".github/hooks/orgmem.json",
        _listed(
            {"type": "command", "bash": _posix("copilot"), "powershell": _portable("copilot"), "timeoutSec": 10},
            (
                "sessionStart",
                "userPromptSubmitted",
                "userPromptTransformed",
                "postToolUse",
                "postToolUseFailure",
                "preCompact",
            ),
        ),
        ".mcp.json",
        {"type": "stdio", **_SERVER},
        "The cloud agent needs orgmem in its set-up steps, and the server in the repository's settings.",
        _VERSIONED,
    ),
}
# These two read the same server from .mcp.json, so it stays until both are removed.
_SHARING = {"claude": AGENTS["copilot"].hooks_file, "copilot": ".claude/settings.json"}


def install_agent(services: Services, name: str, *, remove: bool, force: bool) -> Installed:
    """Write or remove an agent's settings.

    Every file is worked out before any is written, so a fault in one changes none.
    """
    project, agent = services.store.project, AGENTS[name]
    hooks, servers = agent.hooks_file, agent.servers_file
    old = {path: files.read(project, path) for path in (hooks, servers)}
    change = files.remove_hooks if remove else partial(files.add_hooks, entries=agent.hooks)
    new = old | {hooks: files.edited(hooks, old[hooks], change, agent.hooks, agent.blank)}
    if servers.endswith(".toml"):
        new[servers] = _edited_toml(project, servers, old[servers], remove)
    elif not (remove and server_is_shared(project, name)):
        change = files.remove_server if remove else partial(files.add_server, server=agent.server)
        new[servers] = files.edited(servers, new[servers], change)
    actions = {path: files.write(project, path, old[path], new[path]) for path in new}
    if remove:
        return Installed(name, {path: action for path, action in actions.items() if action != "unchanged"}, [])
    notes = [f"Commit these files and restart {agent.title}. {agent.note}"]
    if not find_spec("mcp"):
        notes.append(f"The server needs an extra. {how_to_install('mcp')}")
    return Installed(name, actions, notes)


def agent_status(project: Path, name: str) -> dict[str, bool]:
    """Return which of the two are installed. Files that do not mention orgmem are not judged."""
    agent = AGENTS[name]
    hooks, servers = (_if_ours(project, path) for path in (agent.hooks_file, agent.servers_file))
    hooked = files.has_hooks(files.parse(agent.hooks_file, hooks))
    if agent.servers_file.endswith(".toml"):
        return {"hooks": hooked, "MCP server": _has_toml_server(agent.servers_file, servers)}
    served = (hooked or name not in _SHARING) and files.has_server(files.parse(agent.servers_file, servers))
    return {"hooks": hooked, "MCP server": served}


def server_is_shared(project: Path, name: str) -> bool:
    return name in _SHARING and "orgmem hook" in _if_ours(project, _SHARING[name])


def _if_ours(project: Path, path: str) -> str:
    file = project / path
    return files.read(project, path) if file.is_file() and b"orgmem" in file.read_bytes() else ""


def _edited_toml(project: Path, path: str, text: str, remove: bool) -> str:
    """Return Codex's settings with our section put in, renewed or taken out. A table of the user's own stays."""
    has_server = _has_toml_server(path, text)
    if not _TOML_SERVER.is_in(project / path) and (has_server or remove):
        return text
    edit = _TOML_SERVER.take_out(project / path) if remove else _TOML_SERVER.put(project / path)
    new = (edit.new or b"").decode() if edit else text
    try:
        tomllib.loads(new)
    except tomllib.TOMLDecodeError:
        problem = Problem("its `mcp_servers` cannot be extended; write each server as a table first", path)
        raise InvalidRecordError([problem]) from None
    return new


def _has_toml_server(path: str, text: str) -> bool:
    try:
        servers = tomllib.loads(text).get("mcp_servers")
    except tomllib.TOMLDecodeError as error:
        raise InvalidRecordError([Problem(f"invalid TOML: {error}; mend it first", path)]) from None
    return isinstance(servers, dict) and "orgmem" in servers
