"""Commands that serve the memory: to agents over MCP, and as a web page and REST API."""

import gc
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from orgmem import Memory
from orgmem.cli.options import Root, given_root, option
from orgmem.cli.output import terminal
from orgmem.extras import require_extra
from orgmem.web.notices import Notices

if TYPE_CHECKING:
    from orgmem.web.server import Listening

_COLLECT_OFTEN = (2_000, 10, 10)  # short commands hardly collect garbage; these may run for days


def mcp(
    context: typer.Context,
    private: Annotated[bool, option("--private", help="Also serve your private records and preferences.")] = False,
    root: Root = None,
) -> None:
    """Serve the memory to a coding agent over MCP, until stdin closes.

    Example: orgmem mcp --root path/to/project
    """
    require_extra("mcp")
    from orgmem.mcp_server import server

    gc.set_threshold(*_COLLECT_OFTEN)
    server.serve(given_root(context), private=private)


def serve(
    context: typer.Context,
    port: Annotated[
        int, typer.Option("--port", metavar="PORT", min=0, max=65_535, help="The port; 0 takes any free one.")
    ] = 8765,
    host: Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allowed_hosts: Annotated[
        list[str] | None, option("--allow-host", metavar="NAME", help="Also answer to this name, such as a proxy's.")
    ] = None,
    private: Annotated[bool, option("--private", help="Show your private records, to the printed link only.")] = False,
    root: Root = None,
) -> None:
    """Serve the web page and the REST API, until Ctrl-C.

    Example: orgmem serve --port 8765
    """
    require_extra("web", "fastapi", "uvicorn")
    from orgmem.web import server

    gc.set_threshold(*_COLLECT_OFTEN)
    root, reporter = given_root(context), terminal.TerminalReporter()
    context.call_on_close(reporter.finish)
    # Not closed here: that would wait for a download or an embedding under way, and the process ends anyway.
    team = Memory.open(root, search_parents=not root, private=False, reporter=Notices(reporter))
    own = Memory.open(team.root, search_parents=False, reporter=Notices(reporter)) if private else None
    server.serve(team, own, host=host, port=port, allowed_hosts=allowed_hosts or (), on_listening=_announce)


def _announce(listening: "Listening") -> None:
    for warning in listening.warnings:
        terminal.warn(warning)
    terminal.say(listening.link)
    sys.stdout.flush()
    how = "Open the link above" if "#" in listening.link else "Open the link above and give it ORGMEM_TOKEN"
    terminal.note(f"{how}. The API is described at /openapi.json. Ctrl-C stops the server.")
