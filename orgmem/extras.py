"""Optional dependencies, and the line that installs them for this copy of orgmem."""

import json
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from orgmem.errors import OrgmemError

# The module by which each extra is known to be there.
_EXTRAS = {
    "langgraph": "langgraph",
    "mcp": "mcp",
    "postgres": "psycopg",
    "sentence-transformers": "sentence_transformers",
    "web": "fastapi",
}
# The file that a tool installer leaves in the environment, and its command for installing anew.
_TOOL_INSTALLERS = {"uv-receipt.toml": "uv tool install --force", "pipx_metadata.json": "pipx install --force"}


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the line that installs `extra` unless its `modules` (by default, its namesake) are there."""
    missing = [module for module in modules or (extra,) if not find_spec(module)]
    if missing:
        raise OrgmemError(f"This command needs {', '.join(missing)}. {how_to_install(extra)}")


def how_to_install(extra: str) -> str:
    """Return the command that installs an extra, in the way that orgmem itself was installed.

    It names where this copy came from, since the bare name could fetch somebody else's package.
    """
    command, extras = "pip install", {extra}
    if _metadata("INSTALLER").strip() == "uv":
        command = "uv pip install"
    for marker, tool_command in _TOOL_INSTALLERS.items():
        if Path(sys.prefix, marker).exists():
            # A tool's environment is made anew, and would lose the extras that are not named.
            command = tool_command
            extras |= {name for name, module in _EXTRAS.items() if find_spec(module)}
    names = ",".join(sorted(extras))
    origin = _origin()
    if origin:
        return f'Run: {command} "orgmem[{names}] @ {origin}"'
    return f'In orgmem\'s source folder, run: {command} ".[{names}]"'


def _origin() -> str:
    """Return the address of the repository or archive that this copy was installed from, if it was."""
    with suppress(ValueError, KeyError):
        origin = json.loads(_metadata("direct_url.json"))
        if "vcs_info" in origin:
            return f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
        if "archive_info" in origin:
            return str(origin["url"])
    return ""


def _metadata(file: str) -> str:
    from importlib.metadata import PackageNotFoundError, distribution  # it takes as long as a tenth of a query

    try:
        return distribution("orgmem").read_text(file) or ""
    except PackageNotFoundError:
        return ""
