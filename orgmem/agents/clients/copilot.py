"""GitHub Copilot's hook events, tool names and replies: the CLI's and the cloud agent's, and VS Code's."""

from __future__ import annotations

import re

from orgmem.agents.clients.fields import Fields, decoded_in, text_in
from orgmem.agents.clients.patches import read_patch
from orgmem.agents.events import Action, AgentEvent, CommandEnded, Edit, FileTouched, Patched, Prompted, SessionStarted

# The CLI's own events have no name, so each is known by a field.
_MARKS = {
    "transformedPrompt": "UserPromptTransformed",
    "prompt": "UserPromptSubmit",
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "source": "SessionStart",
    "trigger": "PreCompact",
}
# A failure takes context only with exit code 2, and the hook always exits with 0.
_TAKE_CONTEXT = ("SessionStart", "UserPromptTransformed", "PostToolUse")
_SHELLS = ("bash", "powershell", "Bash", "run_in_terminal")
_EXIT_CODE = re.compile(r"<[^<>\n]{0,80} with exit code (-?\d{1,10})>\s*\Z")


def event_of(fields: Fields) -> AgentEvent | None:
    name, session = _name_of(fields), _text(fields, "sessionId", "session_id")
    folders = (text_in(fields, "cwd"),)
    return AgentEvent(_action(name, fields), session, "", folders, "with held" if name in _TAKE_CONTEXT else "hold")


def reply(fields: Fields, text: str) -> Fields:
    if "transformedPrompt" in fields:
        return {"modifiedTransformedPrompt": f"{fields['transformedPrompt']}\n\n{text}"}
    context = {"additionalContext": text}
    # A named event may come from either: the CLI reads the outer key, and VS Code the inner one.
    name = _text(fields, "hook_event_name", "hookEventName")
    return {**context, "hookSpecificOutput": {"hookEventName": name, **context}} if name else context


def warning(text: str) -> Fields:
    return {"systemMessage": text}


def _name_of(fields: Fields) -> str:
    marked = (name for field, name in _MARKS.items() if field in fields)
    return _text(fields, "hook_event_name", "hookEventName") or next(marked, "")


def _action(name: str, fields: Fields) -> Action | None:
    tool, key = _text(fields, "toolName", "tool_name"), "toolArgs" if "toolArgs" in fields else "tool_input"
    given = decoded_in(fields, key)
    match name:
        case "SessionStart":
            return SessionStarted(text_in(fields, "source"))
        case "PreCompact":
            return SessionStarted("compact")
        case "UserPromptSubmit":
            return Prompted(text_in(fields, "prompt"))
        case "PostToolUseFailure" if tool in _SHELLS:
            return CommandEnded(text_in(given, "command"), True, _EXIT_CODE.sub("", text_in(fields, "error")))
        case "PostToolUse" if tool in _SHELLS:
            result = decoded_in(fields, "toolResult") or decoded_in(fields, "tool_result")
            output = _text(result, "textResultForLlm", "text_result_for_llm") or text_in(fields, "tool_response")
            code = _EXIT_CODE.search(output)
            # The tool's "success" says only that the command ran.
            failed = int(code[1]) != 0 if code else None
            return CommandEnded(text_in(given, "command"), failed, _EXIT_CODE.sub("", output))
        case "PostToolUse":
            return _files(tool, given, _text(given, "input", "patch") if given else text_in(fields, key))
    return None


def _files(tool: str, given: Fields, patch: str) -> Action | None:
    match tool:
        case "view" | "Read" | "read_file":
            return FileTouched(_file_in(given))
        case "create" | "Write" | "create_file":
            return FileTouched(_file_in(given), (Edit("", _text(given, "file_text", "content"), "file"),))
        case "apply_patch" | "Edit" if patch:
            return read_patch(patch)
        case "edit" | "Edit" | "str_replace_editor" | "replace_string_in_file":
            return _replacement(given)
        case "multi_replace_string_in_file" if isinstance(given.get("replacements"), list):
            return Patched(
                tuple(
                    _replacement(replacement) for replacement in given["replacements"] if isinstance(replacement, dict)
                )
            )
    return None


def _replacement(given: Fields) -> FileTouched:
    old, new = (_text(given, f"{side}_str", f"{side}_string", f"{side}String") for side in ("old", "new"))
    return FileTouched(_file_in(given), (Edit(old, new, "part"),) if old or new else None)


def _file_in(given: Fields) -> str:
    return _text(given, "path", "file_path", "filePath")


def _text(fields: Fields, *spellings: str) -> str:
    return next(filter(None, (text_in(fields, name) for name in spellings)), "")
