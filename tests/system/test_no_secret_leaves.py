"""A secret is planted in every source, and every exit is read."""

import json
import sqlite3
from contextlib import closing

import pytest
from serving import serving

from orgmem import Memory
from orgmem.store.folded import one_file

# Each piece is looked for, so that a secret which was cut in two is found too.
PIECES = ("aB3dE6gH9", "jK2mN5pQ8", "sT1vW4yZ7", "cF0iL3oR6")
TOKEN = "ghp_" + "".join(PIECES)
PASSWORD = "w0mbat-Tr33house"  # only the environment says that this is a secret
SIGNAL = "signals/2026/01/ep-outage.seen.20260105100000-k7fq2x3m.yaml"
FOLDED = "signals/2025/12/folded-0123456789abcdef.yaml"
RULE = "semantic/constraints/kn-deploy.yaml"


def assert_hidden(text, *, shows=""):
    assert shows in text
    assert not [piece for piece in (*PIECES, PASSWORD) if piece in text], text


def plant_signals(project):
    project.write(
        "episodes/2025/12/ep-outage.yaml",
        "episode: {id: ep-outage, type: failure, timestamp: 2025-12-01, event: {description: The deploy stopped}}",
    )
    project.write(
        SIGNAL,
        f"""
        signal:  # by hand
          record: ep-outage
          kind: seen
          timestamp: "2026-01-05T10:00:00Z"
          source: {{by: orgmem, command: "deploy {TOKEN}"}}
        """,
    )
    fixed = {"record": "ep-outage", "kind": "fixed", "timestamp": "2025-12-02T10:00:00Z", "commits": ["abc1234"]}
    signals = {"signals/2025/12/ep-outage.fixed.yaml": fixed | {"subjects": [f'Use "{TOKEN}"']}}
    project.write(FOLDED, one_file(signals))


@pytest.fixture
def planted(project, monkeypatch):
    plant_signals(project)
    project.write(
        RULE,
        f"""
        knowledge:  # was {TOKEN}
          id: kn-deploy
          category: constraint
          concept: Deploy with {TOKEN}
          definition: The deploy logs in with {PASSWORD}. {"Deploy slowly. " * 11}Use {TOKEN} for it.
          body: "{"Some words. " * 40}The zebra has {TOKEN}"
          tags: [deploy]
          paths: [settings.py]
          pinned: true
          related: [ep-outage, pr-deploy]
          guard: {{pattern: '{TOKEN}'}}
        """,
    )
    project.write(
        "procedural/ops/pr-deploy.yaml",
        f"procedure: {{id: pr-deploy, name: Deploy, steps: [{{action: Deploy it, run: echo {TOKEN} > ran}}]}}",
    )
    project.write("semantic/kn-broken.yaml", f"knowledge: {{concept: Broken, confidence: take {'x' * 9} {TOKEN}}}")
    project.commit(f"Deploy with {TOKEN}")
    (project.root / "settings.py").write_text(f'NAME = "RED"\nKEYS = [{"1, " * 90}"{TOKEN}"]\nKEY = "{TOKEN}"\n')
    with Memory.open(project.root) as memory:
        memory.find("kn-deploy")  # the catalog is built before the variable is set
        memory.working.add(f"The deploy is frozen until the migration has ended, so use {TOKEN}")
        memory.inbox.add(f"The deploy failed because {TOKEN} expired", origin={"by": TOKEN})
        memory.kv.set("login", {"with": TOKEN}, namespace="preferences")
        for number in range(40):
            memory.sessions.append("chat", f"We must deploy build {number} {'and wait ' * 21} with {TOKEN}")
    monkeypatch.setenv("DEPLOY_PASSWORD", PASSWORD)
    return project


def test_no_command_prints_a_secret(planted, tmp_path):
    with Memory.open(planted.root) as memory:
        [item] = memory.inbox.list()
    commands = [
        ("query", "deploy"),
        ("query", "zebra"),
        ("list",),
        ("show", "kn-deploy"),
        ("show", "ep-outage"),
        ("show", "kn-broken"),
        ("related", "ep-outage"),
        ("history", "kn-deploy"),
        ("graph",),
        ("check",),
        ("advise",),
        ("context", "deploy", "--session", "chat"),
        ("run", "pr-deploy", "--dry-run"),
        ("working", "list"),
        ("inbox", "list"),
        ("inbox", "show", item.id),
    ]
    for command in commands:
        for form in ((), ("--json",)):
            done = planted.run(*command, *form, code=None)
            assert done.returncode in (0, 1), done.stderr
            assert_hidden(done.stdout + done.stderr)
    for format in ("jsonl", "csv", "markdown"):
        assert_hidden(planted.run("export", "--format", format).stdout, shows="REDACTED")
    assert_hidden(planted.run("advise", "--markdown").stdout, shows="REDACTED")

    summary, report = tmp_path / "summary", tmp_path / "report"
    job = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    done = planted.run("advise", "--comment", "--annotate", "--code-quality", report, env=job)
    for text in (done.stderr, summary.read_text(encoding="utf-8"), report.read_text(encoding="utf-8")):
        assert_hidden(text, shows="settings")


@pytest.mark.process
def test_the_hook_tells_no_secret(planted):
    event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(planted.root)}
    done = planted.run("hook", input=json.dumps(event), env={"ORGMEM_HOOK_SECONDS": "120"})
    assert_hidden(done.stdout, shows="kn-deploy")


def test_the_web_api_serves_no_secret_and_an_edit_still_saves(planted):
    for package in ("fastapi", "uvicorn", "httpx"):
        pytest.importorskip(package)
    routes = ["/memories?q=deploy", "/graph", "/inbox", "/memories/kn-broken/file"]
    routes += [f"/memories/kn-deploy{part}" for part in ("", "/file", "/history", "/markdown")]
    with serving(planted.root) as server:
        client = server.client()
        for route in routes:
            assert_hidden(client.get(route).text, shows="REDACTED")
        base = client.get("/memories/kn-deploy/file").json()["text"]
        saved = client.post("/memories/kn-deploy/edits", json={"base": base, "edit": {"tags+": ["ci"]}}).json()
        assert (saved["merged"], saved["conflicts"]) == (False, [])
        assert client.get("/memories/kn-deploy").json()["tags"] == ["deploy", "ci"]


def test_the_mcp_tools_give_no_secret(planted):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    from orgmem.mcp_server.server import create_server
    from orgmem.mcp_server.session import Session

    calls = {"search": {"query": "deploy"}, "get": {"id": "kn-deploy"}, "advise": {"paths": ["settings.py"]}}

    async def call_each():
        session = Session(str(planted.root))
        with session.memory:
            async with mcp.Client(create_server(session)) as client:
                return [await client.call_tool(tool, arguments) for tool, arguments in calls.items()]

    for result in anyio.run(call_each):
        assert not result.is_error, result.content
        assert_hidden(result.content[0].text, shows="kn-deploy")


def test_langgraph_gets_records_redacted_and_its_own_items_whole(planted):
    pytest.importorskip("langgraph.checkpoint.sqlite")
    from orgmem.integrations.langgraph import OrgmemStore

    with OrgmemStore(Memory.open(planted.root)) as store:
        assert_hidden(json.dumps(store.get(("orgmem", "records"), "kn-deploy").value), shows="REDACTED")
        store.put(("mine",), "login", {"token": TOKEN})
        assert store.get(("mine",), "login").value == {"token": TOKEN}


def test_a_programs_own_state_reads_back_unchanged(planted):
    with Memory.open(planted.root) as memory:
        assert memory.kv.get("login", namespace="preferences").value == {"with": TOKEN}
        assert all(turn.text.endswith(TOKEN) for turn in memory.sessions.get("chat", all_turns=True).turns)
        memory.sessions.checkpoint("chat", state={"token": TOKEN})
        assert memory.sessions.get("chat").state == {"token": TOKEN}


def test_reading_changes_no_file_and_check_finds_each(planted):
    planted.run("export")
    assert planted.git("status", "--porcelain") == "?? settings.py"
    with Memory.open(planted.root) as memory:
        assert TOKEN in memory.read_file("kn-deploy").text
        found = {problem.path for problem in memory.check() if "holds a secret" in problem.message}
    assert {f".claude/memory/{path}" for path in (RULE, SIGNAL, FOLDED)} <= found


def test_a_guard_runs_as_it_is_written(planted):
    violations = planted.json("advise")["violations"]
    assert [violation["line"] for violation in violations] == [2, 3]
    assert all("[REDACTED]" in violation["text"] for violation in violations)


def test_a_redacted_command_is_not_run(planted):
    done = planted.run("run", "pr-deploy", "--allow-commands", code=1)
    assert "holds a secret" in done.stdout + done.stderr
    assert not (planted.root / "ran").exists()


def test_an_allowed_line_stays_whole(project, memory):
    project.write(RULE, f"knowledge: {{id: kn-deploy, concept: Samples, definition: '{TOKEN} orgmem:allow'}}")
    assert TOKEN in memory.find("kn-deploy").data["definition"]


def test_a_variable_hides_text_only_while_it_is_set(project, memory, monkeypatch):
    plant_signals(project)
    project.write(RULE, f"knowledge: {{id: kn-deploy, concept: Log in with {PASSWORD}}}")
    monkeypatch.setenv("DEPLOY_PASSWORD", PASSWORD)
    monkeypatch.setenv("TOKEN_EXPIRY", "2026-01-05")
    assert memory.find("kn-deploy").data["concept"] == "Log in with [REDACTED]"
    assert "2026-01-05T10:00:00Z" in memory.sightings("ep-outage")
    monkeypatch.delenv("DEPLOY_PASSWORD")
    assert memory.find("kn-deploy").data["concept"] == f"Log in with {PASSWORD}"


def test_a_catalog_from_before_the_door_is_rebuilt(planted):
    with Memory.open(planted.root) as memory:
        file = memory._cache.folder / "catalog.db"
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute("UPDATE views SET view = replace(view, '[REDACTED]', ?)", (TOKEN,))
        db.execute("PRAGMA user_version = 10")
    assert_hidden(planted.run("show", "kn-deploy").stdout, shows="REDACTED")


def test_the_inbox_and_working_memory_store_no_secret(memory, notices):
    note = memory.inbox.add(f"The deploy failed because {TOKEN} expired", origin={"url": f"https://x.test/?t={TOKEN}"})
    memory.inbox.correct(note.id, f"The deploy failed because {TOKEN} was revoked")
    memory.inbox.revise(note.id, f"knowledge: {{concept: Rotate {TOKEN}}}")
    memory.inbox.propose("A lesson", {"action": "add", "record": {"type": "semantic", "concept": f"Use {TOKEN}"}})
    memory.working.add(f"The deploy is frozen until the migration has ended, so use {TOKEN}")
    with memory._services.state.reading() as db:
        assert_hidden("\n".join(db.iterdump()), shows="Rotate [REDACTED]")
    assert len([notice for notice in notices if notice.startswith("Redacted: ")]) == 5


def test_fixing_redacts_signals_and_keeps_what_they_say(project, memory):
    plant_signals(project)
    before = memory.find("ep-outage").data
    repaired = {repair.path for repair in memory.repair() if repair.action == "redact"}
    assert repaired == {f".claude/memory/{path}" for path in (SIGNAL, FOLDED)}
    assert_hidden(b"".join(project.files().values()).decode(), shows="# by hand")
    assert memory.find("ep-outage").data == before
    assert (memory.check(), memory.repair()) == ([], [])
