"""Gemini CLI's hook events, tool names and replies."""

from __future__ import annotations

import re

from orgmem.agents.clients.fields import Fields, mapping_in, text_in
from orgmem.agents.events import (
    Action,
    AgentChanged,
    AgentEvent,
    CommandEnded,
    Edit,
    FileTouched,
    Prompted,
    SessionStarted,
)

# Under `gemini -p`, what the hooks said when the session started stands in front of the prompt.
_EARLIER_CONTEXT = re.compile(r"\A(?:\s*<hook_context>.*?</hook_context>)+\s*", re.DOTALL)
_OUTPUT = re.compile(r"^Output: ", re.MULTILINE)
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]\d*\s*$", re.MULTILINE)
_UNFINISHED = re.compile(r"^(?:Signal: (?!\(none\))|Command was .*cancelled)", re.MULTILINE)


def event_of(fields: Fields) -> AgentEvent | None:
    action = _action(fields)
    if action is None:
        return None
    return AgentEvent(action, text_in(fields, "session_id"), "", (text_in(fields, "cwd"),))


def reply(fields: Fields, text: str) -> Fields:
    return {"hookSpecificOutput": {"hookEventName": fields["hook_event_name"], "additionalContext": text}}


def warning(text: str) -> Fields:
    return {"systemMessage": text}


def _action(fields: Fields) -> Action | None:
    given, response = mapping_in(fields, "tool_input"), mapping_in(fields, "tool_response")
    file = text_in(given, "file_path")
    match text_in(fields, "hook_event_name"), text_in(fields, "tool_name"):
        case "SessionStart", _:
            return SessionStarted(text_in(fields, "source"))
        case "BeforeAgent", _:
            return Prompted(_EARLIER_CONTEXT.sub("", text_in(fields, "prompt")))
        case "BeforeTool" | "AfterTool", "invoke_agent":
            return AgentChanged()
        case "AfterTool", "run_shell_command" if not given.get("is_background"):
            return _command(text_in(given, "command"), response)
        case _ if response.get("error"):
            return None
        case "AfterTool", "read_file":
            return FileTouched(file)
        case "AfterTool", "write_file":
            old = text_in(mapping_in(response, "returnDisplay"), "originalContent")
            return FileTouched(file, (Edit(old, text_in(given, "content"), "file"),))
        case "AfterTool", "replace":
            return FileTouched(file, (Edit(text_in(given, "old_string"), text_in(given, "new_string"), "part"),))
    return None


def _command(command: str, response: Fields) -> CommandEnded:
    """Return a shell command's event. The exit code follows the output, and is left out if it is 0."""
    report = text_in(response, "llmContent")
    *heading, output = _OUTPUT.split(report, maxsplit=1)
    codes = list(_EXIT_CODE.finditer(output))
    if codes:
        return CommandEnded(command, True, output[: codes[-1].start()])
    passed = heading and not response.get("error") and not _UNFINISHED.search(report)
    return CommandEnded(command, False if passed else None, output)
