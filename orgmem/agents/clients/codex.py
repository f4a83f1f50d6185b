"""Codex's hook events, tool names and replies."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from orgmem.agents.clients.fields import Fields, mapping_in, text_in
from orgmem.agents.clients.patches import read_patch
from orgmem.agents.events import Action, AgentEvent, CommandEnded, Prompted, SessionStarted

# A command's entry is among the last in the transcript, and Codex keeps at most 1 MB of its output.
_TRANSCRIPT_TAIL_BYTES = 4_000_000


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
            return _command(command, fields)
    return None


def _command(command: str, fields: Fields) -> CommandEnded:
    """Return a shell command's event.

    The event has no exit code, and of a long command only the output since the model last looked. The transcript
    has both.
    """
    entry = _entry_in_transcript(text_in(fields, "transcript_path"), text_in(fields, "tool_use_id"))
    exit_code = entry.get("exit_code")
    failed = exit_code != 0 if isinstance(exit_code, int) else None
    return CommandEnded(command, failed, text_in(entry, "aggregated_output") or text_in(fields, "tool_response"))


def _entry_in_transcript(transcript: str, call: str) -> Fields:
    """Return what the transcript says of a command that ended, or nothing. Its format is not a promise of Codex's."""
    if not (call and os.path.isfile(transcript)):
        return {}
    with suppress(OSError), open(transcript, "rb") as stream:
        stream.seek(max(0, os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES))
        for line in reversed(stream.readlines()):
            item = _item_in(line) if call.encode() in line else {}
            if item.get("type") == "CommandExecution" and item.get("id") == call:
                return item
    return {}


def _item_in(line: bytes) -> Fields:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return {}  # the line is cut, or still being written
    return mapping_in(mapping_in(entry, "payload"), "item") if isinstance(entry, dict) else {}
