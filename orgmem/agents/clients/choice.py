"""Which adapter reads an event. Only that one is imported."""

from __future__ import annotations

from importlib import import_module
from typing import Protocol, cast

from orgmem.agents.clients.fields import Fields, text_in
from orgmem.agents.events import AgentEvent
from orgmem.errors import InvalidQueryError

AGENTS = ("claude", "codex", "gemini", "cursor", "copilot")


class Adapter(Protocol):
    def event_of(self, fields: Fields) -> AgentEvent | None: ...

    def reply(self, fields: Fields, text: str) -> Fields: ...

    def warning(self, text: str) -> Fields: ...


def adapter_for(agent: str | None, fields: Fields) -> Adapter:
    """Return the adapter of the agent that sent an event. Raises InvalidQueryError."""
    if agent and agent not in AGENTS:
        raise InvalidQueryError(f"--agent must be one of {', '.join(AGENTS)}, but is {agent!r}.")
    return cast(Adapter, import_module(f"orgmem.agents.clients.{agent or _sender_of(fields)}"))


def _sender_of(fields: Fields) -> str:
    """Tell by an event's fields which agent sent it.

    Cursor and Copilot also run the hooks in Claude Code's settings, with events of their own shape.
    """
    if "cursor_version" in fields or "workspace_roots" in fields:
        return "cursor"
    is_claude = "permission_mode" in fields or ".claude" in text_in(fields, "transcript_path")
    return "copilot" if "timestamp" in fields and not is_claude else "claude"
