"""Codex's hook events, tool names and replies."""

from __future__ import annotations

from orgmem.agents.clients.fields import Fields, mapping_in, text_in
from orgmem.agents.clients.patches import read_patch
from orgmem.agents.events import Action, AgentEvent, CommandEnded, Prompted, SessionStarted


def event_of(fields: Fields) -> AgentEvent | None:
    action = _action(fields)
    if action is None:
        return None
    return AgentEvent(action, text_in(fields, "session_id"), text_in(fields, "agent_id"), (text_in(fields, "cwd"),))


def reply(fields: Fields, text: str) -> Fields:
    """Return the reply that gives Codex this text. Codex rejects a reply with any key that it does not know."""
    return {"hookSpecificOutput": {"hookEventName": fields["hook_event_name"], "additionalContext": text}}


def warning(text: str) -> Fields:
    return {"systemMessage": text}


def _action(fields: Fields) -> Action | None:
    command = text_in(mapping_in(fields, "tool_input"), "command")
    match text_in(fields, "hook_event_name"), text_in(fields, "tool_name"):
        case "SessionStart", _:
            return SessionStarted(text_in(fields, "source"))
        case "UserPromptSubmit", _:
            return Prompted(text_in(fields, "prompt"))
        case "PostToolUse", "apply_patch":
            return read_patch(command)
        case "PostToolUse", "Bash":
            # The response is the bare output, whatever the exit code was.
            return CommandEnded(command, None, text_in(fields, "tool_response"))
    return None
