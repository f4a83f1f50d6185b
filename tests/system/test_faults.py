"""The main commands on a machine where something is wrong. Every path here has a space and Chinese in it."""

import ctypes
import errno
import hashlib
import json
import os
import shlex
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from traceback import walk_stack
from types import SimpleNamespace

import numpy as np
import pytest
from project import Project

from orgmem import Memory
from orgmem.cli.main import main
from orgmem.embedding.passage_cache import Embeddings
from orgmem.store.user_folders import data_folder

pytestmark = [
    pytest.mark.process,
    pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's own means"),
]

# Each command, and what it prints once it has worked.
COMMANDS = {
    "add": ("add episode 部署失败", "Added"),
    "update": ("update kn-token --set definition=一小时", "Updated"),
    "query": ("query 令牌", "kn-token"),
    "import": ("import '设计 文档.md'", "1 added"),
    "capture": ("capture -- /bin/sh -c 'echo Error: 坏了; exit 3'", "坏了"),
    "hook": ("hook", "令牌过期"),
    "inbox": ("inbox add 笔记", "inbox"),
    "session": ("session append 会话 你好", "会话"),
    "kv": ("kv set 键 值", "键"),
    "private": ("add knowledge 私人笔记 --private", "用户 目录"),
    "reindex": ("reindex", "Indexed"),
    "doctor": ("doctor --json", "我的 项目"),
}
WORKED = dict.fromkeys(COMMANDS, 0) | {"capture": 3}
IN_DATA_FOLDER = ("inbox", "session", "kv", "private")


class Machine(Project):
    def __init__(self, top):
        super().__init__(top / "我的 项目")
        self.top, self.home = top, top / "用户 目录"
        self.event = json.dumps({"hook_event_name": "SessionStart", "session_id": "1", "cwd": str(self.root)})

    def start(self, line, *, env=None, before="", stdout=subprocess.PIPE, preexec_fn=None):
        """Run the command in a new process, after the code in `before`."""
        script = f"{before}\nfrom orgmem.cli.entry import run\nrun()"
        done = subprocess.run(
            [sys.executable, "-c", script, *shlex.split(line)],
            cwd=self.root,
            env=os.environ | (env or {}),
            input=self.event,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=preexec_fn,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def each(self, names=COMMANDS, **how):
        with ThreadPoolExecutor(4) as pool:
            return dict(zip(names, pool.map(lambda name: self.start(COMMANDS[name][0], **how), names), strict=True))

    def contents(self):
        """All that the user has stored, once the store is found sound."""
        with Memory.open(self.root) as memory:
            assert memory.check() == []
            records = [json.loads(line) for line in memory.export(private=True).splitlines()]
            assert not [*self.top.rglob("*.draft")]
            return {
                "records": len(records),
                "team": len(memory.export().splitlines()),
                "token": memory.get("kn-token").definition,
                "inbox": [item.text for item in memory.inbox.list()],
                "sessions": len(memory.sessions.list()),
                "kv": [entry.value for entry in memory.kv.list()],
            }


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A repository with one record, for a user whose folders are in their usual places."""
    machine = Machine(tmp_path.resolve() / "machine")
    for name in [name for name in os.environ if name.startswith(("XDG_", "HF_", "HUGGINGFACE_", "CLAUDE_"))]:
        monkeypatch.delenv(name)
    for purpose in ("CACHE", "DATA", "CONFIG"):
        monkeypatch.delenv(f"ORGMEM_{purpose}_DIR")
    monkeypatch.setenv("HOME", str(machine.home))
    monkeypatch.setenv("ORGMEM_HOOK_SECONDS", "120")
    machine.home.mkdir(parents=True)
    machine.root.mkdir()
    machine.git("init", "-q", "--template=")
    machine.write("semantic/best-practices/kn-token.yaml", "knowledge:\n  concept: 令牌过期\n  pinned: true\n")
    (machine.root / "设计 文档.md").write_text("# 缓存\n\n使用 Redis。\n", encoding="utf-8")
    Memory.open(machine.root, create=True).close()
    return machine


def codes(results):
    return {name: done.returncode for name, done in results.items()}


def add_private(machine):
    with Memory.open(machine.root) as memory:
        return memory.add({"type": "semantic", "id": "kn-mine", "concept": "我的令牌", "private": True})


@pytest.mark.parametrize(
    "env",
    [{"PATH": ""}, {"PYTHONIOENCODING": "cp950", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
    ids=["no git", "legacy code page"],
)
def test_every_command_works_and_its_data_is_there_afterwards(machine, env):
    results = machine.each(env=env)
    assert codes(results) == WORKED
    assert [name for name, done in results.items() if COMMANDS[name][1] not in done.stdout] == []
    stored = {"records": 5, "team": 3, "token": "一小时", "inbox": ["笔记"], "sessions": 1, "kv": ["值"]}
    assert machine.contents() == stored


def test_a_closed_pipe_is_silent_and_the_change_is_made(machine):
    reader, writer = os.pipe()
    os.close(reader)
    results = machine.each(["add", "query", "capture", "hook", "kv"], stdout=writer)
    os.close(writer)
    assert {done.stderr for done in results.values()} == {""}
    assert results["hook"].returncode == 0
    assert machine.contents().items() >= {"records": 2, "kv": ["值"]}.items()


# A full disk


def file_size_limit(size):
    # Python would leave compiled files cut short.
    return f"import resource as r, sys; sys.dont_write_bytecode = True; r.setrlimit(r.RLIMIT_FSIZE, ({size}, {size}))"


def test_a_full_disk_is_named_and_changes_nothing(machine):
    add_private(machine)
    before = machine.contents(), machine.files()
    results = machine.each(before=file_size_limit(0))
    assert codes(results) == dict.fromkeys(COMMANDS, 1) | {"capture": 3, "hook": 0}
    assert [name for name, done in results.items() if "disk full" not in done.stdout + done.stderr] == ["hook"]
    assert (machine.contents(), machine.files()) == before


def test_a_record_that_does_not_fit_leaves_the_old_one(machine):
    before = machine.files()
    (machine.root / "big.yaml").write_text(f"knowledge:\n  id: kn-token\n  concept: x\n  body: {'word ' * 100_000}\n")
    done = machine.start("import big.yaml", before=file_size_limit(400_000))
    assert (done.returncode, "Cannot write .claude/memory/semantic" in done.stderr) == (1, True)
    assert machine.files() == before


def test_a_change_that_is_saved_but_cannot_be_indexed_is_no_failure(memory, notices, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    memory.ids()
    link = os.link
    with monkeypatch.context() as patch:
        patch.setattr(
            os, "link", lambda *paths: (link(*paths), patch.setattr("orgmem.catalog.cache.synchronise", full))
        )
        id = memory.add_words("episode", "The last thing that fitted")
    assert "saved, but not yet indexed" in notices[-1]
    assert memory.ids() == [id]


def test_a_full_disk_keeps_the_vectors_that_were_made(tmp_path):
    asked = []
    encoder = SimpleNamespace(
        key="model", encode_passages=lambda texts: asked.extend(texts) or np.ones((len(texts), 4096))
    )
    embeddings = Embeddings(tmp_path, encoder)
    embeddings.of(["old"])
    embeddings._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError, match="full"):
        embeddings.of(["new"])
    Embeddings(tmp_path, encoder).of(["old"])
    assert asked == ["old", "new"]


def test_output_to_a_full_disk_is_an_error(machine):
    with open(machine.top / "export.jsonl", "w") as output:
        output.write(" " * 1_000_000)
        output.flush()
        done = machine.start("export", stdout=output, before=file_size_limit(1_000_000))
    assert (done.returncode, done.stderr.count("error:")) == (1, 1)


# A read-only home


def obey_file_modes():
    """Root gives up its right to ignore them. Other users have none, and the call fails harmlessly."""
    drop_capability, override_modes = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_modes, 0, 0, 0)


@pytest.mark.parametrize("used_before", [False, True])
def test_a_read_only_home_stops_only_what_is_kept_there(machine, used_before):
    if used_before:
        add_private(machine)
        machine.contents()
    names = ["add", "query", "private"] if used_before else COMMANDS
    subprocess.run(["chmod", "-R", "a-w", machine.home], check=True)
    try:
        results = {name: machine.start(COMMANDS[name][0], preexec_fn=obey_file_modes) for name in names}
    finally:
        subprocess.run(["chmod", "-R", "u+w", machine.home], check=True)
    refused = (*IN_DATA_FOLDER, "doctor", "update")  # `update` cannot keep a copy of the uncommitted record
    assert codes(results) == {name: 1 if name in refused else WORKED[name] for name in names}
    assert all(str(machine.home) in results[name].stderr for name in IN_DATA_FOLDER if name in names)
    assert "kn-token" in results["query"].stdout
    assert ("kn-mine" in results["query"].stdout) == used_before
    assert machine.contents()["team"] == (2 if used_before else 3)


def test_a_read_only_git_folder_is_not_written_to_and_loses_no_data(machine):
    (machine.root / ".git").chmod(0o555)
    add_private(machine)
    (machine.root / ".git").chmod(0o755)
    assert machine.git("config", "orgmem.id", check=False) == ""
    assert machine.contents()["records"] == 2
    assert data_folder(machine.root).name == machine.git("config", "orgmem.id")


# No network, and half a model


def hub_at(port):
    return {"ORGMEM_MODEL": "team/model", "HF_ENDPOINT": f"http://127.0.0.1:{port}", "no_proxy": "127.0.0.1"}


def test_without_a_network_keywords_answer(machine):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        results = machine.each(["query", "reindex"], env=hub_at(closed.getsockname()[1]))
    assert codes(results) == {"query": 0, "reindex": 0}
    assert "kn-token" in results["query"].stdout
    assert all("keywords only" in done.stderr and "HF_ENDPOINT" in done.stderr for done in results.values())


class CuttingHub(BaseHTTPRequestHandler):
    """Hangs up halfway through the weights, and then refuses them."""

    def do_GET(self):
        name, asked = self.path.partition("/resolve/main/")[2], self.server.asked
        files = {"config.json": b"{}", "tokenizer.json": b"{}", "modules.json": b"[]", "model.safetensors": bytes(9000)}
        listing = {"id": "team/model", "sha": "a" * 40, "siblings": [{"rfilename": file} for file in files]}
        body = files.get(name) or json.dumps(listing).encode()
        self.send_response(403 if ("GET", "model.safetensors") in asked else 200)
        asked.append((self.command, name))
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(name.encode()).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:4500])

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


def test_half_a_model_stops_nothing_and_only_a_search_fetches_more(machine):
    with ThreadingHTTPServer(("127.0.0.1", 0), CuttingHub) as hub:
        hub.asked, env = [], hub_at(hub.server_port)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        query = machine.start("query 令牌", env=env)
        asked = list(hub.asked)
        results = machine.each(["add", "capture", "hook", "doctor"], env=env)
        hub.shutdown()
    assert (query.returncode, "kn-token" in query.stdout, "keywords only" in query.stderr) == (0, True, True)
    assert ("GET", "model.safetensors") in asked
    assert hub.asked == asked
    assert codes(results).items() <= WORKED.items()
    assert "only partly downloaded" in results["doctor"].stdout


# Ctrl-C

AT_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def press():
    signal.raise_signal(signal.SIGINT)
def press_in_a_callback():
    type("Going", (), {{"__del__": lambda _: press()}})()
def press_in_an_extension():
    try:
        press()
    except KeyboardInterrupt:
        pass
    raise ImportError("could not load")
sys.addaudithook(lambda event, details: event == "import" and details[0] == "{module}" and {press}())
"""


@pytest.mark.parametrize(
    ("name", "module", "press", "code"),
    [
        ("add", "lazy_loader", "press", 130),
        ("add", "typer", "press", 130),
        ("kv", "orgmem.services", "press", 130),
        ("add", "pydantic", "press_in_a_callback", 130),
        ("query", "numpy", "press_in_an_extension", 130),
        ("hook", "orgmem.services", "press", 0),
    ],
)
def test_ctrl_c_during_an_import_is_quiet(machine, name, module, press, code):
    before = machine.files()
    done = machine.start(COMMANDS[name][0], before=AT_IMPORT.format(module=module, press=press))
    assert (done.returncode, done.stdout, done.stderr) == (code, "", "")
    assert machine.files() == before


def test_ctrl_c_at_a_question_is_130(machine, monkeypatch):
    def press(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("orgmem.cli.output.terminal.is_interactive", lambda: True)
    monkeypatch.setattr("sys.stdin", type("Keyboard", (), {"readline": press, "isatty": lambda _: True})())
    assert main(["--root", str(machine.root), "delete", "kn-token"]) == 130
    assert machine.contents()["records"] == 1


def run_with_fault(arguments, fault, step):
    """Run a command here, and raise `fault` at one of the places that write. None if there are not that many."""
    writes, places = {os.fsync, os.link, os.replace, os.rename}, set()
    if fault is KeyboardInterrupt:
        writes |= {os.unlink}

    def watch(frame, event, called):
        if fault is KeyboardInterrupt:
            due = event == "c_return" and (called in writes or called.__name__ in ("commit", "executemany"))
            due = due or (event == "return" and frame.f_code.co_name == "_begin")
        else:
            due = event == "c_call" and called in writes
        if due:
            places.add(tuple((caller.f_code, line) for caller, line in walk_stack(frame)))
            if len(places) > step:
                raise fault

    sys.setprofile(watch)
    try:
        code = main(arguments)
    finally:
        sys.setprofile(None)
    return code if len(places) > step else None


FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("name", "fault"),
    [(name, KeyboardInterrupt) for name in ("update", "query", "import", *IN_DATA_FOLDER, "share", "reindex")]
    + [(name, FULL) for name in ("add", "update", "private", "share")],
)
def test_a_fault_at_any_write_leaves_all_of_the_change_or_none(machine, name, fault, tmp_path, monkeypatch):
    arguments = shlex.split("share kn-mine" if name == "share" else COMMANDS[name][0])
    if name == "share":
        with Memory.open(machine.root) as memory:
            memory.add_signal(add_private(machine), "contradicted", run="1")
    before = machine.contents()
    shutil.copytree(machine.top, tmp_path / "before")
    outcomes = []
    for step in count():
        monkeypatch.chdir(machine.root)
        if (code := run_with_fault(arguments, fault, step)) is None:
            break
        outcomes.append((code, machine.contents()))
        shutil.rmtree(machine.top)
        shutil.copytree(tmp_path / "before", machine.top)
    after = machine.contents()
    allowed = [(130, before), (130, after)] if fault is KeyboardInterrupt else [(1, before), (0, after)]
    assert outcomes
    assert [(step, outcome) for step, outcome in enumerate(outcomes) if outcome not in allowed] == []
