"""Commands that serve the memory to other programs."""

import gc
from typing import Annotated

import typer

from orgmem.cli.extras import require_extra
from orgmem.cli.options import Root, option


def mcp(
    context: typer.Context,
    private: Annotated[bool, option("--private", help="Also serve your private records and preferences.")] = False,
    root: Root = None,
) -> None:
    """Serve the memory to a coding agent over MCP, until stdin closes.

    Example: orgmem mcp --root path/to/project
    """
    require_extra("mcp")
    from orgmem.mcp_server.server import serve

    gc.set_threshold(2_000, 10, 10)  # short commands hardly collect; this one may run for days
    serve(root or context.find_root().params.get("root"), private=private)
