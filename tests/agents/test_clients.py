"""Each agent's installed command, run through a shell on events in the shape that the agent documents."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from orgmem.agents.clients import cursor
from orgmem.install.agents import AGENTS
from orgmem.store.error_log import last_error

pytestmark = [pytest.mark.process, pytest.mark.skipif(os.name == "nt", reason="the stand-in for orgmem is a script")]

OLD, NEW = "    return round(price * 100)", "    return int(price * 100)"
ERROR = 'ERROR: could not obtain lock on relation "orders"'


def nested(name, text):
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


class Client:
    """Each step gives the context that reached the model."""

    key = "command"

    def __init__(self, project):
        self.project, self.cwd = project, str(project.root)

    def run(self, event, fields, command=None):
        entry = json.loads((self.project.root / AGENTS[self.name].hooks_file).read_text())["hooks"][event][0]
        command = command or entry.get("hooks", [entry])[0][self.key]
        done = subprocess.run(
            ["sh", "-c", command], input=json.dumps(fields), cwd=self.cwd, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr, last_error()) == (0, "", None)
        return json.loads(done.stdout or "{}")

    def send(self, event, **fields):
        reply = self.run(event, {"hook_event_name": event, "session_id": "s", "cwd": self.cwd} | fields)
        text = reply["hookSpecificOutput"]["additionalContext"] if reply else ""
        assert reply in ({}, nested(event, text))
        return text

    def start(self):
        return self.send("SessionStart", source="startup")


class Codex(Client):
    name, has_exit_codes = "codex", False

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def edit(self):
        update = f"*** Update File: cart.py\n@@ def cents\n-{OLD}\n+{NEW}"
        patch = f"*** Begin Patch\n*** Add File: a.txt\n+a\n{update}\n*** End Patch"
        return self.send("PostToolUse", tool_name="apply_patch", tool_input={"command": patch}, tool_response="Done")

    def shell(self, output, code):
        return self.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=output)


class Gemini(Client):
    name, has_exit_codes = "gemini", True

    def prompt(self, text):
        return self.send("BeforeAgent", prompt=text)

    def edit(self):
        given = {"file_path": "cart.py", "old_string": OLD, "new_string": NEW}
        return self.send("AfterTool", tool_name="replace", tool_input=given, tool_response={"llmContent": "Done"})

    def shell(self, output, code):
        response = {
            "llmContent": f"Output: {output}\n" + (f"Exit Code: {code}\n" if code else "") + "Process Group PGID: 7"
        }
        return self.send(
            "AfterTool", tool_name="run_shell_command", tool_input={"command": "make"}, tool_response=response
        )


class Cursor(Client):
    name, has_exit_codes = "cursor", True

    def send(self, event, command=None, **fields):
        common = {"hook_event_name": event, "conversation_id": "s", "workspace_roots": [self.cwd]}
        reply = self.run(event, common | fields, command)
        assert set(reply) <= (set() if event in ("beforeSubmitPrompt", "afterFileEdit") else {"additional_context"})
        return reply.get("additional_context", "")

    def start(self, command=None):
        return self.send("sessionStart", command)

    def prompt(self, text):
        self.send("beforeSubmitPrompt", prompt=text)
        return self.send("postToolUse", tool_name="Grep", tool_input={}, tool_output="{}")

    def edit(self):
        self.send("afterFileEdit", file_path=f"{self.cwd}/cart.py", edits=[{"old_string": OLD, "new_string": NEW}])
        return self.send("postToolUse", tool_name="Write", tool_input={"file_path": "cart.py"}, tool_output="{}")

    def shell(self, output, code):
        tool = {"tool_name": "Shell", "tool_input": {"command": "make"}}
        if code > 1:
            return self.send("postToolUseFailure", **tool, error_message=output, failure_type="error")
        return self.send("postToolUse", **tool, tool_output=json.dumps({"exitCode": code, "stdout": output}))


class Copilot(Client):
    name, key, has_exit_codes = "copilot", "bash", True

    def raw(self, event, **fields):
        return self.run(event, {"sessionId": "s", "timestamp": 1, "cwd": self.cwd} | fields)

    def send(self, event, **fields):
        reply = self.raw(event, **fields)
        assert set(reply) <= {"additionalContext"}
        return reply.get("additionalContext", "")

    def tool(self, name, given, text=""):
        result = {"resultType": "success", "textResultForLlm": text}
        return self.send("postToolUse", toolName=name, toolArgs=json.dumps(given), toolResult=result)

    def start(self):
        return self.send("sessionStart", source="new")

    def prompt(self, text):
        assert self.raw("userPromptSubmitted", prompt=text) == {}
        reply = self.raw("userPromptTransformed", prompt=text, transformedPrompt=f"<p>{text}")
        kept, _, added = reply.get("modifiedTransformedPrompt", f"<p>{text}").partition("\n\n")
        assert kept == f"<p>{text}"
        return added

    def edit(self):
        return self.tool("edit", {"path": "cart.py", "old_str": OLD, "new_str": NEW})

    def shell(self, output, code):
        if code > 1:
            assert self.raw("postToolUseFailure", toolName="bash", toolArgs={"command": "make"}, error=output) == {}
            return self.tool("glob", {})
        return self.tool("bash", {"command": "make"}, f"{output}\n<exited with exit code {code}>")


class VsCode(Client):
    name, key, has_exit_codes = "copilot", "bash", False

    def send(self, event, name, command=None, **fields):
        common = {"hook_event_name": name, "session_id": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": self.cwd}
        reply = self.run(event, common | fields, command)
        text = reply.pop("additionalContext", "")
        assert reply == (nested(name, text) if text else {})
        return text

    def tool(self, name, given, text=""):
        return self.send("postToolUse", "PostToolUse", tool_name=name, tool_input=given, tool_response=text)

    def start(self, command=None):
        return self.send("sessionStart", "SessionStart", command, source="new")

    def prompt(self, text):
        assert self.send("userPromptSubmitted", "UserPromptSubmit", prompt=text) == ""
        return self.tool("list_dir", {})

    def edit(self):
        return self.tool("replace_string_in_file", {"filePath": "cart.py", "oldString": OLD, "newString": NEW})

    def shell(self, output, code):
        return self.tool("run_in_terminal", {"command": "make"}, output)


@pytest.fixture
def script(isolated, tmp_path, monkeypatch):
    """The only `orgmem` on PATH."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    (folder / "orgmem").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m orgmem "$@"\n')
    (folder / "orgmem").chmod(0o755)
    others = [other for other in os.get_exec_path() if not shutil.which("orgmem", path=other)]
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *others]))
    monkeypatch.setenv("ORGMEM_HOOK_SECONDS", "120")
    return folder / "orgmem"


@pytest.mark.parametrize("kind", [Codex, Gemini, Cursor, Copilot, VsCode])
def test_an_agent_is_reminded_at_each_event(kind, project, memory, script):
    for line, subject in ((NEW, "Add cents"), (OLD, "Fix truncated prices")):
        (project.root / "cart.py").write_text(f"def cents(price):\n{line}\n")
        fix = project.commit(subject)
    for id, text in {
        "kn-pin": "周五不要上线",
        "kn-money": "Store money as integer cents, never as floats",
        "kn-lock": 'Stop the old worker\nIt shows as: could not obtain lock on relation "orders"',
    }.items():
        memory.add_words("knowledge", text, {"id": id, "category": "pattern", "pinned": id == "kn-pin"})
    memory.install(kind.name)
    client = kind(project)
    assert "周五不要上线" in client.start()
    if kind in (Cursor, VsCode):
        assert client.start("orgmem hook") == ""  # as Claude Code's settings run it
    assert "kn-money" in client.prompt("store money as integer cents, not floats")
    assert client.prompt("make the button blue") == ""
    assert "Stop the old worker" in client.shell(ERROR, 2)
    client.shell("error: the flux capacitor is not charged", 1)
    client.shell("error: the flux capacitor is not charged", 1)
    assert not memory.inbox.list()
    client.shell("done", 0)
    assert len(memory.inbox.list()) == kind.has_exit_codes
    (project.root / "cart.py").write_text(f"def cents(price):\n{NEW}\n")
    assert f"puts back what {fix[:7]} fixed" in client.edit()


@pytest.mark.parametrize("kind", [Cursor, Copilot])
def test_reminders_start_afresh_after_compacting(kind, project, memory, script):
    memory.add_words("knowledge", "Never deploy on a Friday", {"category": "constraint"})
    memory.add_words("knowledge", "Store money as integer cents, never as floats", {"category": "pattern"})
    memory.install(kind.name)
    client, prompt = kind(project), "store money as integer cents, not floats"
    assert "Friday" in client.start()
    assert ["integer cents" in client.prompt(prompt) for _ in range(2)] == [True, False]
    assert client.send("preCompact", trigger="auto") == ""
    told = client.prompt(prompt)
    assert ("Friday" in told, "integer cents" in told) == (True, True)


def test_cursors_windows_paths_lose_their_first_slash():
    fields = {"hook_event_name": "afterFileEdit", "workspace_roots": ["/c:/shop"], "file_path": "/c:/shop/a.py"}
    event = cursor.event_of(fields | {"edits": []})
    assert (event.folders[0], event.action.file) == ("c:/shop", "c:/shop/a.py")


SHELLS = [[path, "-c"] for path in map(shutil.which, ("sh", "bash", "pwsh")) if path]


@pytest.mark.parametrize("name", AGENTS)
def test_the_command_passes_the_event_on_and_is_silent_if_orgmem_is_broken_or_missing(name, project, script):
    entry = AGENTS[name].hooks[next(iter(AGENTS[name].hooks))]
    commands = [str(value) for value in entry.get("hooks", [entry])[0].values() if "orgmem hook" in str(value)]
    for body, said in (("cat", b"{}"), ("echo Traceback >&2; exit 2", b""), (None, b"")):
        script.write_text(f"#!/bin/sh\n{body}\n") if body else script.unlink()
        for shell in SHELLS:
            for command in commands[-1:] if "pwsh" in shell[0] else commands:
                done = subprocess.run([*shell, command], input=b"{}", cwd=project.root, capture_output=True)
                assert (done.returncode, done.stdout.strip(), done.stderr) == (0, said, b"")
