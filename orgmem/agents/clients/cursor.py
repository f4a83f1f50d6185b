"""Cursor's hook events, tool names and replies."""

from __future__ import annotations

import re

from orgmem.agents.clients.fields import Fields, decoded_in, text_in
from orgmem.agents.events import Action, AgentEvent, CommandEnded, Edit, FileTouched, Prompted, SessionStarted

_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:[/\\])")
_TAKE_CONTEXT = ("sessionStart", "postToolUse", "postToolUseFailure")


def event_of(fields: Fields) -> AgentEvent | None:
    name = text_in(fields, "hook_event_name")
    roots = fields.get("workspace_roots")
    named = [text_in(fields, "cwd"), *(roots if isinstance(roots, list) else ())]
    folders = [_native(folder) for folder in named if folder and isinstance(folder, str)]
    return AgentEvent(
        action=_action(name, fields),
        session=text_in(fields, "conversation_id") or text_in(fields, "session_id"),
        subagent="",
        folders=(*folders, "."),
        delivery="with held" if name in _TAKE_CONTEXT else "hold",
    )


def _native(path: str) -> str:
    """Return a path as the system reads it. On Windows, Cursor writes `/c:/Users` for `c:/Users`."""
    return _SLASH_BEFORE_DRIVE.sub("", path)


def reply(fields: Fields, text: str) -> Fields:
    return {"additional_context": text}


def warning(text: str) -> Fields:
    """Return a reply that warns. Cursor has no line for the person, so the agent is told."""
    return {"additional_context": text}


def _action(name: str, fields: Fields) -> Action | None:
    given = decoded_in(fields, "tool_input")
    match name, text_in(fields, "tool_name"):
        case "sessionStart", _:
            return SessionStarted()
        case "preCompact", _:
            return SessionStarted("compact")
        case "beforeSubmitPrompt", _:
            return Prompted(text_in(fields, "prompt"))
        case "afterFileEdit", _ if isinstance(fields.get("edits"), list):
            listed = (edit for edit in fields["edits"] if isinstance(edit, dict))
            edits = (Edit(text_in(item, "old_string"), text_in(item, "new_string"), "part") for item in listed)
            return FileTouched(_native(text_in(fields, "file_path")), tuple(edits))
        case "postToolUse", "Read" | "Write":
            return FileTouched(_native(text_in(given, "file_path") or text_in(given, "path")))
        case "postToolUse", "Shell":
            result = decoded_in(fields, "tool_output")
            output = "\n".join(filter(None, (text_in(result, key) for key in ("output", "stdout", "stderr"))))
            code = result.get("exitCode")
            failed = code != 0 if isinstance(code, int) else None
            return CommandEnded(text_in(given, "command"), failed, output if result else text_in(fields, "tool_output"))
        case "postToolUseFailure", "Shell" if fields.get("failure_type") == "error" and not fields.get("is_interrupt"):
            return CommandEnded(text_in(given, "command"), True, text_in(fields, "error_message"))
    return None
