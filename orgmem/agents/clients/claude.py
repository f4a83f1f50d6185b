"""Claude Code's hook events, tool names and replies."""

from __future__ import annotations

import os
import re

from orgmem.agents.clients.fields import Fields, mapping_in, text_in
from orgmem.agents.events import Action, AgentEvent, CommandEnded, Edit, FileTouched, Prompted, SessionStarted
from orgmem.errors import InvalidQueryError

_EXIT_CODE = re.compile(r"\A(?:Error: )?Exit code -?\d+\s*?(?:\n|\Z)")


def event_of(fields: Fields) -> AgentEvent | None:
    """Return the event that the fields describe, or none for an event that orgmem has no use for.

    Raises InvalidQueryError.
    """
    name = text_in(fields, "hook_event_name")
    if not name:
        raise InvalidQueryError("the event is not an object with a `hook_event_name`.")
    action = _action(name, fields)
    if action is None:
        return None
    session = text_in(fields, "session_id") or text_in(fields, "transcript_path")
    # `cwd` follows the agent into a worktree, but also out of the project.
    folders = filter(None, (text_in(fields, "cwd") or ".", os.environ.get("CLAUDE_PROJECT_DIR")))
    return AgentEvent(action, session, text_in(fields, "agent_id"), tuple(folders))


def reply(fields: Fields, text: str) -> Fields:
    """Return the reply that gives the agent this text as context."""
    return {"hookSpecificOutput": {"hookEventName": fields["hook_event_name"], "additionalContext": text}}


def with_folder(fields: Fields) -> Fields:
    """Add the agent's folder to a call of orgmem's MCP tools, since the server cannot see it.

    It grants no permission.
    """
    given, folder = mapping_in(fields, "tool_input"), text_in(fields, "cwd")
    is_ours = fields.get("hook_event_name") == "PreToolUse" and text_in(fields, "tool_name").startswith("mcp__orgmem__")
    if not (is_ours and folder) or given.get("cwd"):
        return {}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {**given, "cwd": folder}}}


def warning(text: str) -> Fields:
    """Return a line for the person."""
    return {"systemMessage": text}


def _action(name: str, fields: Fields) -> Action | None:
    given, response = mapping_in(fields, "tool_input"), mapping_in(fields, "tool_response")
    file = text_in(given, "file_path") or text_in(given, "notebook_path")
    match name, text_in(fields, "tool_name"):
        case "SessionStart", _:
            return SessionStarted(text_in(fields, "source"))
        case "UserPromptSubmit", _ if fields.get("source") != "system":
            return Prompted(text_in(fields, "prompt"))
        case "PostToolUse", "Read":
            return FileTouched(file)
        case "PostToolUse", "Write":
            return FileTouched(file, (Edit(text_in(response, "originalFile"), text_in(given, "content"), "file"),))
        case "PostToolUse", "NotebookEdit":
            source = "" if given.get("edit_mode") == "delete" else text_in(given, "new_source")
            return FileTouched(file, (Edit("", source, "cell"),))
        case "PostToolUse", "Edit" | "MultiEdit":
            return FileTouched(file, _replacements(given))
        case "PostToolUse", "Bash" | "PowerShell" if not _is_unfinished(given, response):
            output = "\n".join(filter(None, (text_in(response, "stdout"), text_in(response, "stderr"))))
            return CommandEnded(text_in(given, "command"), failed=False, output=output)
        case "PostToolUseFailure", "Bash" | "PowerShell" if fields.get("is_interrupt") is not True:
            output = _EXIT_CODE.sub("", text_in(fields, "error"))
            return CommandEnded(text_in(given, "command"), failed=True, output=output)
    return None


def _replacements(given: Fields) -> tuple[Edit, ...]:
    listed = given["edits"] if isinstance(given.get("edits"), list) else [given]
    edits = (item for item in listed if isinstance(item, dict))
    return tuple(Edit(text_in(edit, "old_string"), text_in(edit, "new_string"), "part") for edit in edits)


def _is_unfinished(given: Fields, response: Fields) -> bool:
    return bool(given.get("run_in_background") or response.get("backgroundTaskId") or response.get("interrupted"))
