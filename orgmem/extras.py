"""Optional dependencies, and the line that installs them for this copy of orgmem."""

import json
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec

from orgmem.errors import OrgmemError


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the line that installs `extra` unless its `modules` (by default, its namesake) are there."""
    missing = [module for module in modules or (extra,) if not find_spec(module)]
    if missing:
        raise OrgmemError(f"This command needs {', '.join(missing)}. {how_to_install(extra)}")


def how_to_install(extra: str) -> str:
    """Return the command that installs an extra.

    It names where this copy came from, since the bare name could fetch somebody else's package.
    """
    with suppress(PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(distribution("orgmem").read_text("direct_url.json") or "")
        vcs = origin.get("vcs_info")
        if vcs:
            return f'Run: pip install "orgmem[{extra}] @ {vcs["vcs"]}+{origin["url"]}@{vcs["commit_id"]}"'
        if "archive_info" in origin:
            return f'Run: pip install "orgmem[{extra}] @ {origin["url"]}"'
    return f'In orgmem\'s source folder, run: pip install ".[{extra}]"'
