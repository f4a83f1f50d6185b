"""Running the real Codex, Gemini CLI and gitlab-ci-local with an empty home, where there is no network.

`TEST_CLIENTS` names the folder in which npm installed them. Run as a program, this file is what goes on inside the
network namespace: it plays the model from a script, starts the client, and keeps the requests.
"""

import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ISOLATED = ["unshare", "--map-root-user", "--net"]
PORT = 8123  # the namespace has no other program
FOLDER = os.environ.get("TEST_CLIENTS", "")

CODEX_SETTINGS = """
model = "gpt-5.5"
model_provider = "script"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", metrics_exporter = "none" }}
model_providers.script = {{ name = "script", base_url = "http://127.0.0.1:{port}/v1", wire_api = "responses" }}
projects."{project}".trust_level = "trusted"
"""
GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


def what_is_missing(name):
    """Why a client cannot run here, or nothing."""
    if not (FOLDER and Path(program(name)).exists() and shutil.which("node")):
        return f"needs Node.js, and {name} installed by npm in the folder that TEST_CLIENTS names"
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        return "needs `unshare`, to keep the client off the network"
    return ""


def program(name):
    return str(Path(FOLDER, "node_modules", ".bin", name))


def environment(home):
    """All the variables that a client gets."""
    folders = [Path(sys.executable).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
    path = os.pathsep.join(map(str, folders))
    home.mkdir(exist_ok=True)
    (home / ".profile").write_text(f"PATH={path}\n")  # a login shell would lose it
    ours = {name: value for name, value in os.environ.items() if name.startswith(("ORGMEM_", "GIT_CONFIG_"))}
    return ours | {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "ORGMEM_HOOK_SECONDS": "9"}


def converse(name, project, home, prompt, calls):
    """Run a client while the model makes these tool calls, one in each turn. Return the requests that it got."""
    env = environment(home)
    (home / f".{name}").mkdir()
    if name == "codex":
        (home / ".codex/config.toml").write_text(CODEX_SETTINGS.format(port=PORT, project=project))
        options = ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        options += ["-c", "mcp_servers.orgmem.required=true"]
    else:
        (home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
        env |= {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{PORT}"}
        options = ["--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt"]
    job = json.dumps({"command": [program(name), *options, prompt], "calls": calls})
    inside = [*ISOLATED, sys.executable, "-I", __file__]
    done = subprocess.run(inside, input=job, cwd=project, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class ScriptedModel(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply("application/json", '{"models": []}')

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if not self.path.endswith(("/responses", "alt=sse")):
            return self.reply("application/json", '{"totalTokens": 1}')
        self.server.requests.append(request)
        call = self.server.calls.pop(0) if self.server.calls else None
        events = self.codex_events(call, request) if self.path.endswith("/responses") else self.gemini_events(call)
        return self.reply("text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events))

    def codex_events(self, call, request):
        id = f"turn{len(self.server.requests)}"
        if not call:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]}
        elif "input" in call:
            item = call | {"type": "custom_tool_call", "call_id": id}
        else:
            arguments = call.pop("args")
            if call["name"] == "write_stdin":
                arguments["session_id"] = int(re.findall(r"session ID (\d+)", request)[-1])
            item = call | {"type": "function_call", "call_id": id, "arguments": json.dumps(arguments)}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        yield {"type": "response.created", "response": {"id": id}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": id, "usage": usage}}

    def gemini_events(self, call):
        part = {"functionCall": call} if call else {"text": "Done"}
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def switch_loopback_on():
    import fcntl

    set_interface_flags, is_up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_interface_flags, struct.pack("16sH22x", b"lo", is_up))


def main():
    job = json.load(sys.stdin)
    switch_loopback_on()
    with ThreadingHTTPServer(("127.0.0.1", PORT), ScriptedModel) as server:
        server.calls, server.requests = job["calls"], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        subprocess.run(job["command"], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=200, check=True)
        print(json.dumps(server.requests))


if __name__ == "__main__":
    main()
