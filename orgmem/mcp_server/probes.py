"""Serving a client whose `server/discover` probe timed out.

Such a client sends `initialize` on the same pipe. The SDK fixes a connection's protocol at its first request, and
would refuse it. So each probe gets a connection of its own, and the next request chooses the protocol.
"""

from collections.abc import Callable, Coroutine
from typing import Any

from anyio import create_memory_object_stream, create_task_group
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

Incoming = SessionMessage | Exception
Connection = Callable[[Any, Any], Coroutine[Any, Any, None]]
"""Serves the messages of one stream, and answers into another, until the first closes."""


async def serve_stdio(connection: Connection) -> None:
    """Answer on stdio until stdin closes."""
    to_server, from_client = create_memory_object_stream[Incoming]()
    async with stdio_server() as (stdin, stdout), create_task_group() as tasks, to_server:
        tasks.start_soon(connection, from_client, stdout)
        async for message in stdin:
            if _is_probe(message):
                await stdout.send(await _answer_apart(connection, message))
            else:
                await to_server.send(message)


def _is_probe(incoming: Incoming) -> bool:
    if isinstance(incoming, Exception):
        return False
    return getattr(incoming.message, "method", "") == "server/discover" and hasattr(incoming.message, "id")


async def _answer_apart(connection: Connection, request: Incoming) -> SessionMessage:
    to_server, from_client = create_memory_object_stream[Incoming]()
    to_client, from_server = create_memory_object_stream[SessionMessage]()
    async with from_server, create_task_group() as tasks, to_server:
        tasks.start_soon(connection, from_client, to_client)
        await to_server.send(request)
        answers = [await from_server.receive()]
    return answers[0]
